// Moves between a view whose elements are all visited, and a table whose position on one axis is looked up.
#pragma once

#include <cstdint>

#include "base/types/view.h"
#include "base/util/function_ref.h"

namespace foothill::compute {

// Shows the element of `origins` at each position, moved on by the int64 of `indices` at that position times
// `step` bytes. Both views have the shape of the visited one, which is not empty and shares no memory with
// them.
struct IndexedView {
  View origins;
  View indices;
  int64_t step;
};

void GatherIndexed(const View& out, const IndexedView& from);

// The last three are for ScatterReduce alone.
enum class ScatterMode : uint8_t { kAssign, kAdd, kMultiply, kMaximum, kMinimum, kMean };

// Only positions that differ on `axis` alone may meet in one element, and they do so in ascending order. Half
// types are added and multiplied in float32, and rounded once. `table` is the whole view that `to` looks
// into. The cost goes with `in`, however large the table is.
void ScatterIndexed(const View& table, const IndexedView& to, const View& in, int axis, ScatterMode mode);

// Whether ScatterIndexed would work on a float32 copy of the whole table, for which it takes `to` to be a
// lookup along `axis`. Each index stands for `slice_size` elements.
bool ScattersIntoWideCopy(const View& table, const View& in, int64_t slice_size, ScatterMode mode);

// Lists what a gather or scatter moves, as pieces that are dense on both sides. Returns false, having listed
// none, if there are more than `limit`. It reads the indices and nothing else.
using PieceVisit = FunctionRef<void(ByteRange visited, ByteRange indexed)>;
bool ForEachIndexedPiece(const View& visited, const IndexedView& indexed, int64_t limit, PieceVisit visit);

}  // namespace foothill::compute
