// The one reduction engine: it folds each row of a matrix into a value, a block of rows at a time.
//
// Rows that are dense are folded along. Rows that are interleaved, or too short to fill a vector, are folded
// side by side, one to a lane. A long row is cut into chunks that threads may share. Blocks and chunks follow
// from the layout alone, so the number of threads changes no result.
#pragma once

#include <cstdint>

#include "base/util/function_ref.h"
#include "compute/core/row_matrix.h"
#include "compute/reduce/fold_kernels.h"

namespace foothill::compute {

class FoldBlock {
 public:
  static constexpr int64_t kMostRows = 4096;

  // Calls `body` for blocks that cover the rows of `x`, of which there is at least one. The elements are read
  // as `dtype`, which inner loops have.
  static void ForEach(const RowMatrix& x, DType dtype, FunctionRef<void(FoldBlock&)> body);

  int64_t rows() const { return window_.rows; }

  // `results` and `operands` have a value for each row: a double, or an int64_t if the dtype is int64.
  void Run(Fold fold, void* results, const void* operands = nullptr);

  // Stores a value for each row in a matrix of one column.
  template <class T>
  void Store(const RowMatrix& column, const T* values) const {
    WriteColumn(column, window_.row, window_.rows, kDTypeOf<T>, values);
  }

 private:
  // `staged` is the matrix, transposed if its rows are folded side by side.
  FoldBlock(const RowMatrix& staged, DType dtype, bool side_by_side)
      : staged_(staged), dtype_(dtype), side_by_side_(side_by_side), stage_(staged, dtype) {}

  void FoldChunks(const FoldKernel& kernel, void* states, const void* operands);
  void FoldChunk(const FoldKernel& kernel, RowStage& stage, int64_t begin, int64_t end, void* states,
                 const void* operands) const;
  // A few rows that interleave with no gaps are folded as many more, shorter ones. Returns how many elements
  // of each row that took, which is 0 for other layouts.
  int64_t FoldPacked(const FoldKernel& kernel, int64_t begin, int64_t end, void* states) const;

  const RowMatrix& staged_;
  DType dtype_;
  bool side_by_side_;
  RowWindow window_{};
  RowStage stage_;
};

}  // namespace foothill::compute
