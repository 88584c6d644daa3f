// Forward substitution by halves: once the first half of the unknowns is known, a product removes it from the
// other equations, so nearly all the work is the GEMM's. An upper triangle is a lower one read backwards.
#include "compute/linalg/triangular_solve.h"

#include <algorithm>
#include <cstring>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/elementwise/elementwise.h"
#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {
namespace {

constexpr int64_t kDirectRows = 12;
// Of the right side; columns are independent, so a task takes no more than this many.
constexpr int64_t kTaskCols = 256;
// Multiply-adds; fewer are not worth handing to another thread.
constexpr int64_t kSmallestSolveTask = 64 * kKiB;

View ViewOf(const Matrix& matrix, int64_t rows, int64_t cols) {
  return {matrix.data,
          matrix.dtype,
          {Shape::Of({rows, cols}),
           {rows > 1 ? matrix.row_stride / kFloatSize : 0, cols > 1 ? matrix.col_stride / kFloatSize : 0}}};
}

float ValueAt(const Matrix& matrix, int64_t row, int64_t col) {
  float value = 0;
  std::memcpy(&value, matrix.At(row, col), sizeof(value));
  return value;
}

// `x` is dense, and starts as the right side.
void Substitute(const Matrix& a, float* x, int64_t rows, int64_t cols, bool has_unit_diagonal) {
  if (rows > kDirectRows) {
    const int64_t known = RoundUp(rows / 2, kTileRows);
    float* rest = x + known * cols;
    Substitute(a, x, known, cols, has_unit_diagonal);
    const View others = ViewOf(FloatMatrix(rest, cols), rows - known, cols);
    Gemm(others, ViewOf(a.From(known, 0), rows - known, known), ViewOf(FloatMatrix(x, cols), known, cols),
         &others, {.alpha = -1, .beta = 1});
    return Substitute(a.From(known, known), rest, rows - known, cols, has_unit_diagonal);
  }
  for (int64_t row = 0; row < rows; ++row) {
    float* unknowns = x + row * cols;
    for (int64_t known = 0; known < row; ++known) {
      const float factor = ValueAt(a, row, known);
      for (int64_t col = 0; col < cols; ++col) unknowns[col] -= factor * x[known * cols + col];
    }
    if (has_unit_diagonal) continue;
    const float diagonal = ValueAt(a, row, row);
    for (int64_t col = 0; col < cols; ++col) unknowns[col] /= diagonal;
  }
}

}  // namespace

void SolveTriangular(const View& x, const View& a, const View& b, Triangle triangle) {
  const int batch_axes = x.layout.shape.rank - 2;
  const int64_t rows = x.layout.shape[batch_axes];
  const int64_t all_cols = x.layout.shape[batch_axes + 1];
  const int64_t parts = CeilDiv(all_cols, kTaskCols);
  const int64_t task_cols = std::min(all_cols, kTaskCols);
  const auto matrix_of = [&](const View& view, int64_t batch) {
    Matrix matrix = Matrix::Of(view);
    matrix.data += BatchOffset(view, batch_axes, batch);
    if (triangle.is_upper)
      matrix = {{matrix.At(rows - 1, 0), -matrix.row_stride, matrix.col_stride}, matrix.dtype};
    return matrix;
  };
  const int64_t tasks = x.layout.shape.ElementCount() / (rows * all_cols) * parts;
  ParallelFor(tasks, std::max<int64_t>(kSmallestSolveTask / rows / rows / task_cols, 1),
              [&](int64_t begin, int64_t end) {
                const Buffer buffer = AllocateBuffer(rows * task_cols * kFloatSize);
                auto* unknowns = reinterpret_cast<float*>(buffer.get());
                for (int64_t task = begin; task < end; ++task) {
                  const int64_t batch = task / parts;
                  const int64_t col = task % parts * kTaskCols;
                  const int64_t cols = std::min(kTaskCols, all_cols - col);
                  Matrix lower = matrix_of(a, batch);
                  if (triangle.is_upper)
                    lower = {{lower.At(0, rows - 1), lower.row_stride, -lower.col_stride}, lower.dtype};
                  const View dense = ViewOf(FloatMatrix(unknowns, cols), rows, cols);
                  Copy(dense, ViewOf(matrix_of(b, batch).From(0, col), rows, cols));
                  Substitute(lower, unknowns, rows, cols, triangle.has_unit_diagonal);
                  Copy(ViewOf(matrix_of(x, batch).From(0, col), rows, cols), dense);
                }
              });
}

}  // namespace foothill::compute
