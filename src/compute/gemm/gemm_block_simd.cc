// The register tile of the blocked product, and the writing of its results.
#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/util/integer.h"
#include "compute/core/traffic.h"
#include "compute/gemm/gemm_parts_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// A tile of less depth is over too soon to fetch anything for the next.
constexpr int64_t kShallow = 32;

template <class D>
HWY_INLINE hn::Vec<D> LoadAny(D d, DType dtype, const std::byte* from) {
  if (dtype == DType::kFloat32) return LoadWidened<float>(d, from);
  return dtype == DType::kFloat16 ? LoadWidened<Float16>(d, from) : LoadWidened<BFloat16>(d, from);
}

template <class D>
HWY_INLINE hn::Vec<D> ResultOf(D d, const float* sums, const Epilogue& epilogue, int64_t row, int64_t col) {
  auto value = hn::Mul(hn::Set(d, epilogue.alpha), hn::LoadU(d, sums + col));
  const Matrix& addend = epilogue.addend;
  if (addend.data != nullptr) {
    const std::byte* from = addend.At(row, col);
    const auto old = addend.col_stride == 0 ? hn::Set(d, hn::GetLane(LoadAny(OneFloat(), addend.dtype, from)))
                                            : LoadAny(d, addend.dtype, from);
    value = hn::MulAdd(hn::Set(d, epilogue.beta), old, value);
  }
  return value;
}

template <class D>
HWY_INLINE void StoreAny(hn::Vec<D> value, D d, DType dtype, std::byte* to) {
  if (dtype == DType::kFloat32) return StoreNarrowed<float>(value, d, to);
  if (dtype == DType::kFloat16) return StoreNarrowed<Float16>(value, d, to);
  StoreNarrowed<BFloat16>(value, d, to);
}

// Whether the results can be made a vector at a time.
HWY_INLINE bool HasVectors(const Epilogue& epilogue) {
  const Matrix& addend = epilogue.addend;
  return epilogue.out.HasDenseRows() &&
         (addend.data == nullptr || addend.HasDenseRows() || addend.col_stride == 0);
}

// For rows of at least one vector. The last overlaps the one before it, and so is read before any is written.
template <class D>
HWY_INLINE void FinishRows(D d, const float* sums, int64_t row_stride, int64_t rows, int64_t cols,
                           const Epilogue& epilogue) {
  constexpr int64_t kStep = hn::MaxLanes(D());
  const Matrix& out = epilogue.out;
  for (int64_t row = 0; row < rows; ++row, sums += row_stride) {
    const auto last = ResultOf(d, sums, epilogue, row, cols - kStep);
    for (int64_t col = 0; col < cols - kStep; col += kStep)
      StoreAny(ResultOf(d, sums, epilogue, row, col), d, out.dtype, out.At(row, col));
    StoreAny(last, d, out.dtype, out.At(row, cols - kStep));
  }
}

// For float32 outputs with gaps between them, as a phase of a transposed convolution has. Only the stores are
// made one at a time.
void FinishWithGaps(const float* sums, int64_t row_stride, int64_t rows, int64_t cols,
                    const Epilogue epilogue) {
  const Floats d;
  for (int64_t row = 0; row < rows; ++row, sums += row_stride) {
    for (int64_t next = 0; next < cols; next += kFloatLanes) {
      const int64_t col = std::min(next, cols - kFloatLanes);
      float results[kFloatLanes];
      hn::StoreU(ResultOf(d, sums, epilogue, row, col), d, results);
      std::byte* to = epilogue.out.At(row, col);
#pragma GCC unroll 16
      for (int64_t lane = 0; lane < kFloatLanes; ++lane, to += epilogue.out.col_stride)
        std::memcpy(to, results + lane, sizeof(float));
    }
  }
}

// For any strides and widths. It computes exactly what a Tile does for itself.
void Finish(const float* sums, int64_t row_stride, int64_t rows, int64_t cols, const Epilogue& given) {
  const Epilogue epilogue = given;  // a local cannot be changed by the stores
  const bool has_vectors = HasVectors(epilogue);
  if (has_vectors && cols >= kFloatLanes) return FinishRows(Floats(), sums, row_stride, rows, cols, epilogue);
  if constexpr (kFloatLanes > 4) {
    if (has_vectors && cols >= 4)
      return FinishRows(hn::CappedTag<float, 4>(), sums, row_stride, rows, cols, epilogue);
  }
  if (epilogue.out.dtype == DType::kFloat32 && cols >= kFloatLanes && epilogue.out.col_stride != 0 &&
      (epilogue.addend.data == nullptr || epilogue.addend.col_stride == 0))
    return FinishWithGaps(sums, row_stride, rows, cols, epilogue);
  FinishRows(OneFloat(), sums, row_stride, rows, cols, epilogue);
}

// Fetches, a row at a time, the tile at (`row`, `col`) of the addend and output, and a share of the next A.
template <int64_t kVectors>
struct Fetches {
  HWY_INLINE void FetchRow(int64_t index) const {
    if (epilogue.addend.data != nullptr) FetchTileRow(epilogue.addend, index);
    if (epilogue.addend.data != epilogue.out.data) FetchTileRow(epilogue.out, index);
    for (int64_t byte = first_a_byte; byte < a.row_bytes; byte += a_step)
      __builtin_prefetch(a.data + (a_row + index) * a.row_stride + byte, 0, 2);
  }

  HWY_INLINE void FetchTileRow(const Plane& plane, int64_t index) const {
#pragma GCC unroll 4
    for (int64_t at = 0; at < kVectors * kFloatLanes; at += kFloatsPerLine)
      __builtin_prefetch(plane.At(row + index, col + at));
  }

  const Epilogue& epilogue;
  int64_t row;
  int64_t col;
  const Lookahead& a;
  int64_t a_row;
  int64_t first_a_byte;
  int64_t a_step;
};

struct FloatStep {
  HWY_INLINE static FloatVec MulAdd(FloatVec a, FloatVec b, FloatVec sum) { return hn::MulAdd(a, b, sum); }
};

// Sums in registers. Every loop over them is unrolled, or they would go to memory.
template <class Step, int64_t kRows, int64_t kVectors>
class Tile {
 public:
  // `b` is one of the product's panels. If `unpacked` is not null, it is that panel's first column in
  // `unpacked_b`.
  HWY_INLINE Tile(const BlockProduct& product, const float* a, float* b, const float* unpacked,
                  const Fetches<kVectors>& fetches) {
    const int64_t a_row_stride = product.a_row_stride;
    const int64_t depth = product.depth;
#pragma GCC unroll 24
    for (FloatVec& sum : sums_) sum = hn::Zero(Floats());
    const int64_t b_row_stride = product.b.row_stride;
    if (unpacked != nullptr) {
      const int32_t* starts = product.unpacked_b.starts;
      for (int64_t row = 0; row < kRows; ++row) fetches.FetchRow(row);
#pragma GCC unroll 1
      for (int64_t k = 0; k < depth; ++k, b += b_row_stride)
        AddOuterProduct<true>(a + k, a_row_stride, unpacked + starts[k], b);
      return;
    }
    if (depth < kShallow) {
#pragma GCC unroll 2
      for (int64_t k = 0; k < depth; ++k, b += b_row_stride) AddOuterProduct(a + k, a_row_stride, b);
      return;
    }
    // A burst of fetches would hold up the reads of B, so they are spread over the depth.
    for (int64_t row = 0, k = 0; row < kRows; ++row) {
      fetches.FetchRow(row);
      const int64_t end = row + 1 < kRows ? k + depth / (4 * kRows) * 4 : depth;
#pragma GCC unroll 4
      for (; k < end; ++k, b += b_row_stride) AddOuterProduct(a + k, a_row_stride, b);
    }
  }

  HWY_INLINE Tile(const NearProduct& product, const float* a) {
#pragma GCC unroll 24
    for (FloatVec& sum : sums_) sum = hn::Zero(Floats());
    const int64_t a_row_stride = product.a_row_stride;
    const int64_t a_depth_stride = product.a_depth_stride;
    const float* const end = product.b + product.depth * kPanelCols;
#pragma GCC unroll 2
    for (const float* b = product.b; b != end; a += a_depth_stride, b += kPanelCols)
      AddOuterProduct(a, a_row_stride, b);
  }

  HWY_INLINE void FinishInStrips(const Strips out, const Strips addend, int64_t row, int64_t col) {
    const auto at = [&](const Strips& strips, int64_t index) {
      const auto first = static_cast<uint64_t>(col + index % kVectors * kFloatLanes);
      return strips.data + (row + index / kVectors) * strips.row_stride +
             first / kFloatsPerLine * strips.strip_stride + first % kFloatsPerLine;
    };
    if (addend.data != nullptr) {
#pragma GCC unroll 24
      for (int64_t index = 0; index < kRows * kVectors; ++index)
        sums_[index] = hn::Add(sums_[index], hn::LoadU(Floats(), at(addend, index)));
    }
#pragma GCC unroll 24
    for (int64_t index = 0; index < kRows * kVectors; ++index)
      hn::StoreU(sums_[index], Floats(), at(out, index));
  }

  // The epilogue HasVectors.
  HWY_INLINE void Finish(const Epilogue& epilogue, int64_t row, int64_t col) {
    const FloatVec alpha = hn::Set(Floats(), epilogue.alpha);
#pragma GCC unroll 24
    for (FloatVec& sum : sums_) sum = hn::Mul(alpha, sum);
    if (epilogue.addend.data != nullptr) {
      const Matrix addend = epilogue.addend.From(row, col);
      if (addend.col_stride == 0) {
        AddColumn(addend, epilogue.beta);
      } else if (addend.dtype == DType::kFloat32) {
        Add<float>(addend, epilogue.beta);
      } else if (addend.dtype == DType::kFloat16) {
        Add<Float16>(addend, epilogue.beta);
      } else {
        Add<BFloat16>(addend, epilogue.beta);
      }
    }
    const Matrix out = epilogue.out.From(row, col);
    if (out.dtype == DType::kFloat32) return Store<float>(out);
    if (out.dtype == DType::kFloat16) return Store<Float16>(out);
    Store<BFloat16>(out);
  }

  template <class T>
  HWY_INLINE void Store(Plane to) const {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (std::is_same_v<T, BFloat16> && kVectors % 2 == 0 && kFloatLanes == 16) {
#pragma GCC unroll 12
      for (int64_t index = 0; index < kRows * kVectors; index += 2)
        StoreTwoBFloat16<false>(sums_[index], sums_[index + 1], Floats(), At<T>(to, index));
      return;
    }
#endif
#pragma GCC unroll 24
    for (int64_t index = 0; index < kRows * kVectors; ++index)
      StoreNarrowed<T>(sums_[index], Floats(), At<T>(to, index));
  }

 private:
  template <bool kCopiesB = false>
  HWY_INLINE void AddOuterProduct(const float* a, int64_t a_row_stride, const float* b,
                                  float* copy = nullptr) {
    const Floats d;
    FloatVec b_row[kVectors];
#pragma GCC unroll 4
    for (int64_t vector = 0; vector < kVectors; ++vector) {
      b_row[vector] = hn::LoadU(d, b + vector * kFloatLanes);
      if constexpr (kCopiesB) hn::StoreU(b_row[vector], d, copy + vector * kFloatLanes);
    }
#pragma GCC unroll 6
    for (int64_t row = 0; row < kRows; ++row) {
      const FloatVec factor = hn::Set(d, a[row * a_row_stride]);
#pragma GCC unroll 4
      for (int64_t vector = 0; vector < kVectors; ++vector) {
        sums_[row * kVectors + vector] = Step::MulAdd(factor, b_row[vector], sums_[row * kVectors + vector]);
      }
    }
  }

  template <class T>
  HWY_INLINE static std::byte* At(const Plane& plane, int64_t index) {
    return plane.data + index / kVectors * plane.row_stride + index % kVectors * kFloatLanes * sizeof(T);
  }

  template <class T>
  HWY_INLINE void Add(const Plane& addend, float beta) {
    const Floats d;
#pragma GCC unroll 24
    for (int64_t index = 0; index < kRows * kVectors; ++index) {
      sums_[index] = hn::MulAdd(hn::Set(d, beta), LoadWidened<T>(d, At<T>(addend, index)), sums_[index]);
    }
  }

  // Adds one value to each row, such as a convolution's bias.
  HWY_INLINE void AddColumn(const Matrix& addend, float beta) {
    const Floats d;
#pragma GCC unroll 6
    for (int64_t row = 0; row < kRows; ++row) {
      const FloatVec value = hn::Set(d, hn::GetLane(LoadAny(OneFloat(), addend.dtype, addend.At(row, 0))));
#pragma GCC unroll 4
      for (int64_t index = row * kVectors; index < (row + 1) * kVectors; ++index)
        sums_[index] = hn::MulAdd(hn::Set(d, beta), value, sums_[index]);
    }
  }

  FloatVec sums_[kRows * kVectors];
};

// Multiplies kRows rows from `row` on with the panels that hold the columns from `begin` to `end`.
template <class Step, int64_t kRows, int64_t kVectors>
void MultiplyStrip(const BlockProduct& product, const Epilogue& epilogue, int64_t row, int64_t begin,
                   int64_t end) {
  const bool has_vectors = HasVectors(epilogue);
  const float* a = product.a + row * product.a_row_stride;
  const bool packs_b = row == 0 && product.unpacked_b.data != nullptr;
  float* b = product.b.data + begin / kPanelCols * product.b.panel_stride;
  const int64_t a_step = CeilDiv(product.cols, kPanelCols) * kCacheLine;
  for (int64_t col = begin; col < end; col += kPanelCols, b += product.b.panel_stride) {
    const bool ends_strip = col + kPanelCols >= product.cols;
    const Fetches<kVectors> fetches = {.epilogue = epilogue,
                                       .row = ends_strip ? row + kRows : row,
                                       .col = ends_strip ? 0 : col + kPanelCols,
                                       .a = product.next_a,
                                       .a_row = row,
                                       .first_a_byte = col / kPanelCols * kCacheLine,
                                       .a_step = a_step};
    Tile<Step, kRows, kVectors> tile(product, a, b, packs_b ? product.unpacked_b.data + col : nullptr,
                                     fetches);
    if (has_vectors && col + kVectors * kFloatLanes <= end) {
      tile.Finish(epilogue, row, col);
    } else {
      constexpr int64_t kCols = kVectors * kFloatLanes;
      alignas(64) float sums[kRows * kCols];
      tile.template Store<float>(FloatMatrix(sums, kCols));
      Finish(sums, kCols, kRows, std::min(kCols, end - col), epilogue.From(row, col));
    }
  }
}

using StripKernel = void (*)(const BlockProduct&, const Epilogue&, int64_t, int64_t, int64_t);

template <class Step>
constexpr auto kStripKernels = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array<StripKernel, sizeof...(kIndex)>{
      &MultiplyStrip<Step, kIndex / kTileVectors + 1, kIndex % kTileVectors + 1>...};
}(std::make_index_sequence<kTileRows * kTileVectors>());

// One or two rows have too few sums to hide the latency, so the last two strips share what is left.
HWY_INLINE int64_t RowsOfStrip(int64_t left) {
  return left <= kTileRows ? left : left <= kTileRows + 2 ? 4 : kTileRows;
}

template <class Step>
void MultiplyBlock(const BlockProduct& product, const Epilogue& epilogue) {
  const int64_t whole_cols = RoundDown(product.cols, kPanelCols);
  const int64_t last_vectors = CeilDiv(product.cols - whole_cols, kFloatLanes);
  for (int64_t row = 0, rows = 0; row < product.rows; row += rows) {
    rows = RowsOfStrip(product.rows - row);
    const StripKernel* kernels = &kStripKernels<Step>[(rows - 1) * kTileVectors];
    if (whole_cols > 0) kernels[kTileVectors - 1](product, epilogue, row, 0, whole_cols);
    if (last_vectors > 0) kernels[last_vectors - 1](product, epilogue, row, whole_cols, product.cols);
  }
}

// From `row` on, as long as strips of kRows rows are due. Returns the row after the last.
template <int64_t kRows, int64_t kVectors>
int64_t MultiplyNear(const NearProduct& product, int64_t row, int64_t col, const Strips& out,
                     const Strips& addend) {
  for (; RowsOfStrip(product.rows - row) == kRows; row += kRows)
    Tile<FloatStep, kRows, kVectors>(product, product.a + row * product.a_row_stride)
        .FinishInStrips(out, addend, row, col);
  return row;
}

void MultiplyIntoStrips(const NearProduct& product, int64_t col, const Strips& out, const Strips& addend) {
  static constexpr auto kKernels = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{&MultiplyNear<kIndex / kTileVectors + 1, kIndex % kTileVectors + 1>...};
  }(std::make_index_sequence<kTileRows * kTileVectors>());
  for (int64_t row = 0; row < product.rows;) {
    const int64_t kernel =
        (RowsOfStrip(product.rows - row) - 1) * kTileVectors + product.cols / kFloatLanes - 1;
    row = kKernels[kernel](product, row, col, out, addend);
  }
}

#if FOOTHILL_HAS_PAIRS
struct PairStep {
  // The intrinsic would need every function around it compiled for one more instruction set.
  HWY_INLINE static FloatVec MulAdd(FloatVec a, FloatVec b, FloatVec sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};

constexpr PairKernels kPairKernels = {&PackPairsOfA, &PackPairsOfB, &MultiplyBlock<PairStep>};
constexpr const PairKernels* kPairs = &kPairKernels;
#else
constexpr const PairKernels* kPairs = nullptr;
#endif

}  // namespace

constinit const GemmKernels kGemmKernels = {
    kFloatLanes,         kPanelCols,    kBlockDepth, &Pack, &MultiplyBlock<FloatStep>,
    &MultiplyIntoStrips, &MultiplyThin, &Finish,     kPairs};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
