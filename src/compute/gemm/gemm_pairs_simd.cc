// Brings blocks of bfloat16 factors into pairs, and finds the smallest exponent on the way.
#include <algorithm>

#include "compute/core/traffic.h"
#include "compute/gemm/gemm_parts_simd.h"

#if FOOTHILL_HAS_PAIRS

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

using Halves = hn::Repartition<uint16_t, Floats>;
using Pairs = hn::RebindToUnsigned<Floats>;

constexpr int64_t kHalfSize = sizeof(BFloat16);
// In bytes. With short rows, this reaches the next matrices of a batch.
constexpr int64_t kPairFetchDistance = 2048;

class SmallestExponent {
 public:
  HWY_INLINE SmallestExponent() : smallest_(hn::Set(Halves(), 0xFFFF)) {}

  // Doubling drops the sign, and taking 1 away makes a zero the largest of all.
  HWY_INLINE void Take(hn::Vec<Pairs> pairs) {
    const auto halves = hn::BitCast(Halves(), pairs);
    smallest_ = hn::Min(smallest_, hn::Sub(hn::Add(halves, halves), hn::Set(Halves(), 1)));
  }

  HWY_INLINE int Result() const {
    const hn::Half<Halves> d256;
    const hn::Half<hn::Half<Halves>> d128;
    const auto half = hn::Min(hn::LowerHalf(d256, smallest_), hn::UpperHalf(d256, smallest_));
    const auto quarter = hn::Min(hn::LowerHalf(d128, half), hn::UpperHalf(d128, half));
    return (_mm_extract_epi16(_mm_minpos_epu16(quarter.raw), 0) + 1) >> 8;
  }

 private:
  hn::Vec<Halves> smallest_;
};

template <class D>
HWY_INLINE hn::Vec<D> Load(D d, const std::byte* from) {
  return hn::LoadU(d, reinterpret_cast<const uint16_t*>(from));
}

// The other lanes are 0, and their memory is not touched.
template <class D>
HWY_INLINE hn::Vec<D> Load(D d, const std::byte* from, hn::Mask<D> lanes) {
  return hn::MaskedLoad(lanes, d, reinterpret_cast<const uint16_t*>(from));
}

HWY_INLINE void Store(hn::Vec<Pairs> pairs, float* to, SmallestExponent& exponent) {
  exponent.Take(pairs);
  hn::StoreU(hn::BitCast(Floats(), pairs), Floats(), to);
}

HWY_INLINE hn::Vec<Pairs> Paired(Bits16<Floats> first, Bits16<Floats> second) {
  return hn::Or(hn::ShiftLeft<16>(hn::PromoteTo(Pairs(), first)), hn::PromoteTo(Pairs(), second));
}

// `from` has dense rows.
HWY_INLINE void PairRows(const Panels to, const Plane from, int64_t rows, int64_t cols,
                         SmallestExponent& exponent) {
  const hn::Rebind<uint16_t, Floats> d;
  const int64_t ahead = std::max(6 * from.row_stride, kPairFetchDistance);
  const int64_t whole_rows = RoundDown(rows, 2);
  const int64_t whole_cols = RoundDown(cols, kPanelCols);
  // Whole panels go a row at a time, as the source lies in memory.
  for (int64_t row = 0; whole_cols > 0 && row < whole_rows; row += 2) {
    const std::byte* first = from.At(row, 0);
    float* panel = to.data + row / 2 * to.row_stride;
    for (int64_t col = 0; col < whole_cols; col += kPanelCols, panel += to.panel_stride) {
      FetchLinesAhead<kPanelCols * kHalfSize>(first, ahead);
      FetchLinesAhead<kPanelCols * kHalfSize>(first + from.row_stride, ahead);
#pragma GCC unroll 4
      for (int64_t at = 0; at < kPanelCols; at += kFloatLanes, first += kFloatLanes * kHalfSize)
        Store(Paired(Load(d, first), Load(d, first + from.row_stride)), panel + at, exponent);
    }
  }
  // The rest goes a vector's width at a time.
  for (int64_t col = whole_rows < rows ? 0 : whole_cols; col < cols; col += kFloatLanes) {
    const auto lanes = hn::FirstN(d, std::min(cols - col, kFloatLanes));
    int64_t row = col < whole_cols ? whole_rows : 0;
    const std::byte* first = from.At(row, 0) + col * kHalfSize;
    float* pairs = to.data + col / kPanelCols * to.panel_stride + col % kPanelCols + row / 2 * to.row_stride;
    for (; row < whole_rows; row += 2, first += 2 * from.row_stride, pairs += to.row_stride) {
      FetchAhead(first, ahead);
      Store(Paired(Load(d, first, lanes), Load(d, first + from.row_stride, lanes)), pairs, exponent);
    }
    if (row < rows) Store(Paired(Load(d, first, lanes), hn::Zero(d)), pairs, exponent);
  }
}

// `from` has dense columns, in which a pair is 32 bits already.
HWY_FLATTEN void PairColumns(const Panels& to, const Plane& from, int64_t pairs, int64_t cols,
                             SmallestExponent& result) {
  SmallestExponent exponent = result;
  PackColumns<FactorReader<float>>(to, from, pairs, cols, [&](FloatVec values) HWY_ATTR {
    const auto swapped = hn::RotateRight<16>(hn::BitCast(Pairs(), values));
    exponent.Take(swapped);
    return hn::BitCast(Floats(), swapped);
  });
  result = exponent;
}

}  // namespace

int PackPairsOfA(float* to, int64_t row_stride, const Matrix& from, int64_t rows, int64_t depth) {
  Plane source = from;
  if (!from.HasDenseRows()) {
    source = {reinterpret_cast<std::byte*>(to), row_stride * kFloatSize, kHalfSize};
    kPlaneCopies[DType::kBFloat16](source, from, rows, depth);
  }
  SmallestExponent exponent;
  const int64_t whole = depth / (2 * kFloatLanes) * kFloatLanes;  // of pairs
  const auto last_lanes = hn::FirstN(Halves(), depth - 2 * whole);
  const auto store = [&](hn::Vec<Halves> values, float* pairs) HWY_ATTR {
    Store(hn::RotateRight<16>(hn::BitCast(Pairs(), values)), pairs, exponent);
  };
  for (int64_t row = 0; row < rows; ++row, to += row_stride, source.data += source.row_stride) {
    FetchAhead(source.data, kPairFetchDistance);
    for (int64_t pair = 0; pair < whole; pair += kFloatLanes)
      store(Load(Halves(), source.data + pair * kFloatSize), to + pair);
    if (depth > 2 * whole) store(Load(Halves(), source.data + whole * kFloatSize, last_lanes), to + whole);
  }
  return exponent.Result();
}

int PackPairsOfB(const Panels& to, const Matrix& from, int64_t depth, int64_t cols) {
  SmallestExponent exponent;
  if (from.HasDenseRows()) {
    PairRows(to, from, depth, cols, exponent);
    return exponent.Result();
  }
  if (from.Transposed().HasDenseRows() && depth % 2 == 0) {
    PairColumns(to, from, depth / 2, cols, exponent);
    return exponent.Result();
  }
  // Other layouts are first gathered into dense rows, a piece of a panel at a time.
  constexpr int64_t kPieceRows = 256;
  alignas(64) std::byte piece[kPieceRows * kPanelCols * kHalfSize];
  const Plane gathered = {piece, kPanelCols * kHalfSize, kHalfSize};
  for (int64_t col = 0; col < cols; col += kPanelCols) {
    const int64_t piece_cols = std::min(kPanelCols, cols - col);
    for (int64_t row = 0; row < depth; row += kPieceRows) {
      const int64_t piece_rows = std::min(kPieceRows, depth - row);
      kPlaneCopies[DType::kBFloat16](gathered, from.From(row, col), piece_rows, piece_cols);
      float* panel = to.data + col / kPanelCols * to.panel_stride + row / 2 * to.row_stride;
      PairRows({panel, to.row_stride, 0}, gathered, piece_rows, piece_cols, exponent);
    }
  }
  return exponent.Result();
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

#endif
