// The pieces of a matrix product that are compiled per instruction set. gemm_problem.h shares out the work.
#pragma once

#include <cstdint>

#include "base/types/dtype.h"
#include "base/util/integer.h"
#include "compute/core/plane.h"
#include "compute/gemm/gemm.h"

namespace foothill::compute {

struct Matrix : Plane {
  DType dtype;

  // The last two axes. A stride that is never used is made to look dense, so that it rules out no fast path.
  static Matrix Of(const View& view) {
    const int64_t size = SizeOf(view.dtype);
    const auto stride_of = [&](int axis) {
      return view.layout.shape[axis] > 1 ? view.layout.strides[axis] * size : size;
    };
    const int rank = view.layout.shape.rank;
    return {{view.data, stride_of(rank - 2), stride_of(rank - 1)}, view.dtype};
  }

  Matrix From(int64_t row, int64_t col) const { return {Plane::From(row, col), dtype}; }
  Matrix Transposed() const { return {Plane::Transposed(), dtype}; }
  bool HasDenseRows() const { return col_stride == SizeOf(dtype); }
  // Whether its rows can be read as arrays of float.
  bool IsPlainFloat() const {
    return dtype == DType::kFloat32 && HasDenseRows() &&
           reinterpret_cast<uintptr_t>(data) % alignof(float) == 0;
  }
};

struct Batch {
  Matrix first;
  int64_t stride;

  Matrix operator[](int64_t index) const {
    return {{first.data + index * stride, first.row_stride, first.col_stride}, first.dtype};
  }
};

// In bytes, of the batch with this number among those of the first `axes` axes.
inline int64_t BatchOffset(const View& view, int axes, int64_t batch) {
  int64_t offset = 0;
  for (int axis = axes - 1; axis >= 0 && batch > 0; --axis) {
    offset += batch % view.layout.shape[axis] * view.layout.strides[axis];
    batch /= view.layout.shape[axis];
  }
  return offset * SizeOf(view.dtype);
}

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

// A matrix whose rows start anywhere, and may overlap.
struct ScatteredRows {
  const float* data = nullptr;
  const int32_t* starts = nullptr;  // in floats from `data`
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
  // If given, `b` is empty and these are its values. The first strip of rows packs them as it multiplies,
  // which costs next to nothing and spares the other strips loads that straddle cache lines.
  ScatteredRows unpacked_b{};
};

// Likewise, with operands that are all in a near cache. `b` is at most one panel, of whole vectors.
struct NearProduct {
  const float* a;
  int64_t a_row_stride;
  int64_t a_depth_stride;
  const float* b;
  int64_t rows;
  int64_t cols;
  int64_t depth;
};

// float32 values in strips of kFloatsPerLine columns. Strides count floats.
struct Strips {
  float* data;
  int64_t row_stride;
  int64_t strip_stride;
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

inline constexpr int64_t kMaxSmallSide = 32;

// Whole products of at most so many rows and so much depth, and of one vector of columns.
struct SmallProducts {
  Batch a;
  Batch b;
  Batch addend;
  Batch out;
  GemmOptions options;
  int64_t rows;
  int64_t cols;
  int64_t depth;
};

// The rows of a register tile.
inline constexpr int64_t kTileRows = 6;
// No instruction set has more floats in a vector.
inline constexpr int64_t kMaxLanes = 16;

inline constexpr int64_t kMaxPanelCols = 4 * kMaxLanes;

inline constexpr int64_t kFloatSize = sizeof(float);
inline constexpr int64_t kFloatsPerLine = 16;

// Rows this far apart do not compete for the same sets of a cache.
inline int64_t PaddedStride(int64_t floats) { return RoundUp(floats, 2 * kFloatsPerLine) + kFloatsPerLine; }

// `row_stride` counts floats.
inline Matrix FloatMatrix(float* data, int64_t row_stride) {
  return {{reinterpret_cast<std::byte*>(data), row_stride * kFloatSize, kFloatSize}, DType::kFloat32};
}

// Products of bfloat16 factors, two steps of the depth at a time. A pair takes the place of a float, with its
// first value in the upper half, so depths and strides of a BlockProduct count pairs. The packers take the
// depth in values, and return the smallest biased exponent among those that are not zero.
struct PairKernels {
  // The instruction takes subnormal factors and sums as zero. Where there can be none, it gives the very sums
  // that floats give: the last bit of every product is worth at least 2^-126.
  static bool AreExact(int a_exponent, int b_exponent) {
    return a_exponent > 0 && b_exponent > 0 && a_exponent + b_exponent - 2 * (127 + 7) >= -126;
  }

  int (*pack_a)(float* to, int64_t row_stride, const Matrix& from, int64_t rows, int64_t depth);
  int (*pack_b)(const Panels& to, const Matrix& from, int64_t depth, int64_t cols);
  void (*multiply_block)(const BlockProduct& product, const Epilogue& epilogue);
};

struct GemmKernels {
  int64_t lanes;
  int64_t panel_cols;
  int64_t block_depth;  // at most; not from the cache's size, since it decides the order of a sum
  // Widens and rounds `from`, and pads its rows with zeros to whole vectors.
  void (*pack)(const Panels& to, const Matrix& from, Rounding rounding, int64_t rows, int64_t cols);
  void (*multiply_block)(const BlockProduct& product, const Epilogue& epilogue);
  // out = a @ b + addend, from column `col` of both on. The addend's data may be null.
  void (*multiply_into_strips)(const NearProduct& product, int64_t col, const Strips& out,
                               const Strips& addend);
  void (*multiply_small)(const SmallProducts& products, int64_t first_batch, int64_t end);
  void (*multiply_thin)(const ThinProduct& product);
  void (*finish)(const float* sums, int64_t row_stride, int64_t rows, int64_t cols, const Epilogue& epilogue);
  const PairKernels* pairs;  // may be null; for a CPU that HasQuickBFloat16Pairs
};

}  // namespace foothill::compute
