// NumPy's advanced indexing: several index tensors pick positions on neighbouring axes of a table.
#pragma once

#include <array>
#include <span>
#include <vector>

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

// Positions among the elements of a table in row-major order. The table is never copied, whatever its
// strides.
class FlatIndex {
 public:
  FlatIndex(const View& table, const View& index);

  AdvancedIndex ByAxis() const { return {table_, 0, indices_}; }

 private:
  View table_;
  std::vector<std::vector<int64_t>> coordinates_;
  std::vector<View> indices_;
};

void GatherAdvanced(const View& out, const AdvancedIndex& from);

// Where indices repeat, the values arrive in their row-major order.
void ScatterAdvanced(const AdvancedIndex& to, const View& in, ScatterMode mode);

// As ForEachIndexedPiece.
bool ForEachAdvancedPiece(const View& visited, const AdvancedIndex& index, int64_t limit, PieceVisit visit);

// The windows of a batch of updates, each of which goes to one entry of the first axis of a table and from
// some position on along the second. `starts` has a row with the two, or just the position, for each update.
class WindowIndex {
 public:
  // Throws a fault if a window does not fit. Neither `starts` nor a window is empty.
  WindowIndex(const View& table, const View& starts, int64_t length);

  AdvancedIndex ByAxis() const { return {table_, 0, indices_}; }

 private:
  View table_;
  std::vector<int64_t> entries_;
  std::vector<int64_t> positions_;
  std::array<View, 2> indices_;
};

}  // namespace foothill::compute
