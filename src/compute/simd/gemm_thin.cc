// Matrix-vector products and their near relatives, which are bound by reading B.
#include <algorithm>
#include <cstring>

#include "compute/simd/gemm_parts.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// B has dense rows: each adds a multiple of itself to the sums. Several go at once, which gives the memory
// several streams to fetch and touches the sums less often.
template <class Reader>
struct AlongRows {
  static void Run(const ThinProduct& product) {
    constexpr int64_t kGroup = 8;
    int64_t k = 0;
    for (; k + kGroup <= product.depth; k += kGroup) AddRows<kGroup>(product, k);
    for (; k < product.depth; ++k) AddRows<1>(product, k);
  }

  template <int64_t kGroup>
  static void AddRows(const ThinProduct product, int64_t k) {
    int64_t col = product.rows == 1 ? AddToOneRow<kGroup>(product, k) : 0;
    for (; col + kFloatLanes <= product.cols; col += kFloatLanes)
      AddColumns<kGroup>(Floats(), product, k, col);
    for (; col < product.cols; ++col) AddColumns<kGroup>(OneFloat(), product, k, col);
  }

  // The same sums with A in registers: the fewer instructions, the more reads are in flight. Returns how many
  // columns it has done.
  template <int64_t kGroup>
  HWY_INLINE static int64_t AddToOneRow(const ThinProduct& product, int64_t k) {
    const Floats d;
    FloatVec a[kGroup];
#pragma GCC unroll 8
    for (int64_t index = 0; index < kGroup; ++index) a[index] = hn::Set(d, product.a[k + index]);
    int64_t col = 0;
    for (; col + 2 * kFloatLanes <= product.cols; col += 2 * kFloatLanes) {
      FloatVec left = hn::LoadU(d, product.sums + col);
      FloatVec right = hn::LoadU(d, product.sums + col + kFloatLanes);
#pragma GCC unroll 8
      for (int64_t index = 0; index < kGroup; ++index) {
        const std::byte* b = product.b.data + (k + index) * product.b.row_stride + col * Reader::kSize;
        left = hn::MulAdd(a[index], Reader::Read(d, b), left);
        right = hn::MulAdd(a[index], Reader::Read(d, b + kFloatLanes * Reader::kSize), right);
      }
      hn::StoreU(left, d, product.sums + col);
      hn::StoreU(right, d, product.sums + col + kFloatLanes);
    }
    return col;
  }

  template <int64_t kGroup, class D>
  HWY_INLINE static void AddColumns(D d, const ThinProduct& product, int64_t k, int64_t col) {
    hn::Vec<D> b[kGroup];
#pragma GCC unroll 8
    for (int64_t index = 0; index < kGroup; ++index) {
      b[index] = Reader::Read(d, product.b.data + (k + index) * product.b.row_stride + col * Reader::kSize);
    }
    for (int64_t row = 0; row < product.rows; ++row) {
      const float* a = product.a + row * product.a_row_stride + k;
      float* sums = product.sums + row * product.sums_row_stride + col;
      auto sum = hn::LoadU(d, sums);
#pragma GCC unroll 8
      for (int64_t index = 0; index < kGroup; ++index) sum = hn::MulAdd(hn::Set(d, a[index]), b[index], sum);
      hn::StoreU(sum, d, sums);
    }
  }
};

// B has dense columns: each sum is a dot product.
template <class Reader>
struct AlongColumns {
  static constexpr int64_t kCols = 4;

  static void Run(const ThinProduct& product) {
    for (int64_t col = 0; col < product.cols; col += kCols) {
      int64_t row = 0;
      for (; row + 3 <= product.rows; row += 3) AddDots<3>(product, row, col);
      if (product.rows - row == 2) AddDots<2>(product, row, col);
      if (product.rows - row == 1) AddDots<1>(product, row, col);
    }
  }

  template <int64_t kRows, bool kIsPart>
  HWY_INLINE static void AddVector(FloatVec (&sums)[kRows][kCols], const float* a, int64_t a_row_stride,
                                   const std::byte* const (&columns)[kCols], int64_t k, int64_t count) {
    const Floats d;
#pragma GCC unroll 4
    for (int64_t col = 0; col < kCols; ++col) {
      const std::byte* from = columns[col] + k * Reader::kSize;
      const FloatVec b = kIsPart ? Reader::ReadPart(from, count) : Reader::Read(d, from);
#pragma GCC unroll 3
      for (int64_t row = 0; row < kRows; ++row) {
        sums[row][col] = hn::MulAdd(hn::LoadU(d, a + row * a_row_stride + k), b, sums[row][col]);
      }
    }
  }

  template <int64_t kRows>
  static void AddDots(const ThinProduct& product, int64_t first_row, int64_t first_col) {
    const Floats d;
    const int64_t cols = std::min(kCols, product.cols - first_col);
    const std::byte* columns[kCols];
    FloatVec sums[kRows][kCols];
#pragma GCC unroll 4
    for (int64_t col = 0; col < kCols; ++col) {
      columns[col] = product.b.At(0, first_col + std::min(col, cols - 1));  // spare ones repeat the last
#pragma GCC unroll 3
      for (int64_t row = 0; row < kRows; ++row) sums[row][col] = hn::Zero(d);
    }
    const int64_t a_row_stride = product.a_row_stride;
    const int64_t depth = product.depth;
    const float* a = product.a + first_row * a_row_stride;
    int64_t k = 0;
    for (; k + kFloatLanes <= depth; k += kFloatLanes)
      AddVector<kRows, false>(sums, a, a_row_stride, columns, k, 0);
    if (k < depth) AddVector<kRows, true>(sums, a, a_row_stride, columns, k, depth - k);
#pragma GCC unroll 3
    for (int64_t row = 0; row < kRows; ++row) {
      float* out = product.sums + (first_row + row) * product.sums_row_stride + first_col;
#pragma GCC unroll 4
      for (int64_t col = 0; col < kCols; ++col) {
        if (col < cols) out[col] += hn::GetLane(hn::SumOfLanes(d, sums[row][col]));
      }
    }
  }
};

}  // namespace

void MultiplyThin(const ThinProduct& product) {
  // A single row or column of B has both layouts.
  if (!product.b.HasDenseRows() || (product.b.Transposed().HasDenseRows() && product.depth > 1)) {
    WithFactorReader<AlongColumns>(product.b.dtype, product.rounding, product);
  } else {
    WithFactorReader<AlongRows>(product.b.dtype, product.rounding, product);
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
