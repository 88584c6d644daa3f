// Matrix-vector products and their near relatives, which are bound by reading B.
#include <algorithm>
#include <cstring>

#include "compute/core/traffic.h"
#include "compute/gemm/gemm_parts_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// In bytes, for each of several streams.
constexpr int64_t kThinFetchDistance = 1024;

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
        FetchStreamAhead<2 * kFloatLanes * Reader::kSize>(b, kGroup * product.b.row_stride);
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

// B has dense columns: each sum is a dot product. The columns that go together are far apart, so that each is
// followed in memory by the next of its own stream. Neighbours would be read as a jumble within a page, which
// the hardware does not fetch ahead.
template <class Reader>
struct AlongColumns {
  static constexpr int64_t kTermsPerLine = kCacheLine / Reader::kSize;

  // More streams keep more reads in flight. Eight would often share one set of the cache, and fill it.
  static void Run(const ThinProduct& given) {
    const ThinProduct product = given;
    const int64_t ahead = FetchOffset(product);
    if (product.rows == 1 && product.cols > 4) {
      const int64_t spacing = CeilDiv(product.cols, 6);
      for (int64_t col = 0; col < spacing; ++col) AddDots<1, 6>(product, 0, col, spacing, ahead);
      return;
    }
    const int64_t spacing = CeilDiv(product.cols, 4);
    for (int64_t col = 0; col < spacing; ++col) {
      int64_t row = 0;
      if constexpr (kTileVectors == 4) {  // there are 32 registers
        for (; row + 4 <= product.rows; row += 4) AddDots<4, 4>(product, row, col, spacing, ahead);
      }
      for (; row + 3 <= product.rows; row += 3) AddDots<3, 4>(product, row, col, spacing, ahead);
      if (product.rows - row == 2) AddDots<2, 4>(product, row, col, spacing, ahead);
      if (product.rows - row == 1) AddDots<1, 4>(product, row, col, spacing, ahead);
    }
  }

  // From an element of B to the one to fetch as it is read. Short columns may have gaps between them.
  static int64_t FetchOffset(const ThinProduct& product) {
    const int64_t bytes = product.depth * Reader::kSize;
    return bytes > 2 * kThinFetchDistance ? kThinFetchDistance
                                          : CeilDiv(kThinFetchDistance, bytes) * product.b.col_stride;
  }

  // Adds one vector of terms from `k` on.
  template <int64_t kRows, int64_t kStreams, class ReadA, class ReadB>
  HWY_INLINE static void AddVector(FloatVec (&sums)[kRows][kStreams], const float* a, int64_t a_row_stride,
                                   const std::byte* const (&columns)[kStreams], int64_t k,
                                   const ReadA& read_a, const ReadB& read_b) {
#pragma GCC unroll 8
    for (int64_t stream = 0; stream < kStreams; ++stream) {
      const FloatVec b = read_b(columns[stream] + k * Reader::kSize);
#pragma GCC unroll 4
      for (int64_t row = 0; row < kRows; ++row)
        sums[row][stream] = hn::MulAdd(read_a(a + row * a_row_stride + k), b, sums[row][stream]);
    }
  }

  template <int64_t kRows, int64_t kStreams>
  HWY_INLINE static void AddDots(const ThinProduct& product, int64_t first_row, int64_t first_col,
                                 int64_t spacing, int64_t ahead) {
    const Floats d;
    const std::byte* columns[kStreams];
    FloatVec sums[kRows][kStreams];
#pragma GCC unroll 8
    for (int64_t stream = 0; stream < kStreams; ++stream) {
      // Spare ones repeat the last.
      columns[stream] = product.b.At(0, std::min(first_col + stream * spacing, product.cols - 1));
#pragma GCC unroll 4
      for (int64_t row = 0; row < kRows; ++row) sums[row][stream] = hn::Zero(d);
    }
    const int64_t a_row_stride = product.a_row_stride;
    const int64_t depth = product.depth;
    const float* a = product.a + first_row * a_row_stride;
    const auto read_a = [&](const float* from) HWY_ATTR { return hn::LoadU(d, from); };
    const auto read_b = [&](const std::byte* from) HWY_ATTR { return Reader::Read(d, from); };
    const auto fetch = [&](int64_t k) HWY_ATTR {
#pragma GCC unroll 8
      for (const std::byte* column : columns) FetchAhead(column + k * Reader::kSize, ahead);
    };
    int64_t k = 0;
    for (; k + kTermsPerLine <= depth; k += kTermsPerLine) {
      fetch(k);
#pragma GCC unroll 4
      for (int64_t step = 0; step < kTermsPerLine; step += kFloatLanes)
        AddVector(sums, a, a_row_stride, columns, k + step, read_a, read_b);
    }
    if (k < depth) fetch(k);
    for (; k + kFloatLanes <= depth; k += kFloatLanes)
      AddVector(sums, a, a_row_stride, columns, k, read_a, read_b);
    if (depth < kFloatLanes) {
      AddVector(sums, a, a_row_stride, columns, 0, read_a,
                [&](const std::byte* from) HWY_ATTR { return Reader::ReadPart(from, depth); });
    } else if (k < depth) {
      // The last vector overlaps the one before it. Both factors are cleared there, as either may be
      // infinite.
      const auto taken = hn::FirstN(d, k + kFloatLanes - depth);
      AddVector(
          sums, a, a_row_stride, columns, depth - kFloatLanes,
          [&](const float* from) HWY_ATTR { return hn::IfThenZeroElse(taken, read_a(from)); },
          [&](const std::byte* from) HWY_ATTR { return hn::IfThenZeroElse(taken, read_b(from)); });
    }
#pragma GCC unroll 4
    for (int64_t row = 0; row < kRows; ++row) {
      float* out = product.sums + (first_row + row) * product.sums_row_stride;
#pragma GCC unroll 8
      for (int64_t stream = 0; stream < kStreams; ++stream) {
        const int64_t col = first_col + stream * spacing;
        if (col < product.cols) out[col] += hn::GetLane(hn::SumOfLanes(d, sums[row][stream]));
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
