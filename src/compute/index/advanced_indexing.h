// NumPy's advanced indexing: several index tensors pick positions on neighbouring axes of a table.
#pragma once

#include <span>

#include "compute/index/indexing.h"

namespace foothill::compute {

// The indices have one shape, of rank 1 or more and not empty, and run along the axes of `table` from `axis`
// on. The visited view has their shape in place of those axes. A negative index counts from the end. Each
// function throws a fault for one that is out of range, before it moves anything, even if there is nothing to
// move.
struct AdvancedIndex {
  const View& table;
  int axis;
  std::span<const View> indices;
};

void GatherAdvanced(const View& out, const AdvancedIndex& from);

// Where indices repeat, the values arrive in their row-major order.
void ScatterAdvanced(const AdvancedIndex& to, const View& in, ScatterMode mode);

// As ForEachIndexedPiece.
bool ForEachAdvancedPiece(const View& visited, const AdvancedIndex& index, int64_t limit, PieceVisit visit);

}  // namespace foothill::compute
