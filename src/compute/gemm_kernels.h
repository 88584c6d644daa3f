// The pieces of a matrix product that are compiled per instruction set. gemm.cc arranges them.
#pragma once

#include <cstdint>

#include "base/dtype.h"
#include "compute/gemm.h"
#include "compute/plane.h"

namespace foothill::compute {

struct Matrix : Plane {
  DType dtype;

  Matrix From(int64_t row, int64_t col) const { return {Plane::From(row, col), dtype}; }
  Matrix Transposed() const { return {Plane::Transposed(), dtype}; }
  bool HasDenseRows() const { return col_stride == SizeOf(dtype); }
};

// What becomes of the sums: out = alpha * sums + beta * addend. The addend's data may be null.
struct Epilogue {
  float alpha;
  float beta;
  Matrix addend;
  Matrix out;

  Epilogue From(int64_t row, int64_t col) const {
    return {alpha, beta, addend.data != nullptr ? addend.From(row, col) : addend, out.From(row, col)};
  }
};

// float32 values in panels of GemmKernels::panel_cols columns. With a panel stride of panel_cols this is an
// ordinary row-major matrix. Strides count floats.
struct Panels {
  float* data;
  int64_t row_stride;
  int64_t panel_stride;
};

// Rows of a source that will be needed next, to be fetched while the current ones are multiplied.
struct Lookahead {
  const std::byte* data = nullptr;
  int64_t row_stride = 0;
  int64_t row_bytes = 0;
};

// rows x depth times depth x cols. `b` can be read up to a whole vector past `cols`.
struct BlockProduct {
  const float* a;
  int64_t a_row_stride;
  Panels b;
  int64_t rows;
  int64_t cols;
  int64_t depth;
  Lookahead next_a;  // row i is fetched during row i of this product
};

// A few rows times a `b` that is read once, where it lies: sums += a @ b.
struct ThinProduct {
  const float* a;  // zero past `depth`, up to a whole vector
  int64_t a_row_stride;
  Matrix b;  // has dense rows or dense columns
  Rounding rounding;
  float* sums;
  int64_t sums_row_stride;
  int64_t rows;
  int64_t cols;
  int64_t depth;
};

// The rows of a register tile.
inline constexpr int64_t kTileRows = 6;
// No instruction set has more floats in a vector.
inline constexpr int64_t kMaxLanes = 16;

struct GemmKernels {
  int64_t lanes;
  int64_t panel_cols;
  // Widens and rounds `from`, and pads its rows with zeros to whole vectors.
  void (*pack)(const Panels& to, const Matrix& from, Rounding rounding, int64_t rows, int64_t cols);
  void (*multiply_block)(const BlockProduct& product, const Epilogue& epilogue);
  void (*multiply_thin)(const ThinProduct& product);
  void (*finish)(const float* sums, int64_t row_stride, int64_t rows, int64_t cols, const Epilogue& epilogue);
};

}  // namespace foothill::compute
