// The register tile of a product.
#pragma once

#include <algorithm>

#include "compute/core/traffic.h"
#include "compute/gemm/gemm_parts_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// A tile of less depth is over too soon to fetch anything for the next.
inline constexpr int64_t kShallow = 32;

// One or two rows have too few sums to hide the latency, so the last two strips share what is left.
HWY_INLINE int64_t RowsOfStrip(int64_t left) {
  return left <= kTileRows ? left : left <= kTileRows + 2 ? 4 : kTileRows;
}

template <class D>
HWY_INLINE hn::Vec<D> LoadAny(D d, DType dtype, const std::byte* from) {
  if (dtype == DType::kFloat32) return LoadWidened<float>(d, from);
  return dtype == DType::kFloat16 ? LoadWidened<Float16>(d, from) : LoadWidened<BFloat16>(d, from);
}

// Whether the results can be made a vector at a time.
HWY_INLINE bool HasVectors(const Epilogue& epilogue) {
  const Matrix& addend = epilogue.addend;
  return epilogue.out.HasDenseRows() &&
         (addend.data == nullptr || addend.HasDenseRows() || addend.col_stride == 0);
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

  // Of its columns, those before `end`.
  HWY_INLINE void FinishColumns(const Epilogue& epilogue, bool has_vectors, int64_t row, int64_t col,
                                int64_t end) {
    constexpr int64_t kCols = kVectors * kFloatLanes;
    if (has_vectors && col + kCols <= end) return Finish(epilogue, row, col);
    alignas(64) float sums[kRows * kCols];
    Store<float>(FloatMatrix(sums, kCols));
    FinishSums(sums, kCols, kRows, std::min(kCols, end - col), epilogue.From(row, col));
  }

 private:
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
#pragma GCC unroll 8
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
#pragma GCC unroll 8
    for (int64_t row = 0; row < kRows; ++row) {
      const FloatVec value = hn::Set(d, hn::GetLane(LoadAny(OneFloat(), addend.dtype, addend.At(row, 0))));
#pragma GCC unroll 4
      for (int64_t index = row * kVectors; index < (row + 1) * kVectors; ++index)
        sums_[index] = hn::MulAdd(hn::Set(d, beta), value, sums_[index]);
    }
  }

  FloatVec sums_[kRows * kVectors];
};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
