// What the GEMM kernels of one instruction set share.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "compute/gemm/gemm_kernels.h"
#include "compute/simd/lanes.h"
#include "compute/simd/transpose.h"

#define FOOTHILL_HAS_PAIRS (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

using Floats = hn::ScalableTag<float>;
using OneFloat = hn::CappedTag<float, 1>;
using FloatVec = hn::Vec<Floats>;

inline constexpr int64_t kFloatLanes = kLanes<float>;
static_assert(kFloatLanes <= kMaxLanes);

// A tile's sums, a row of B and one value of A must fit in the vector registers, of which there are 16 or 32.
inline constexpr int64_t kTileVectors = HWY_ARCH_ARM || kFloatLanes == 16 ? 4 : 2;
inline constexpr int64_t kPanelCols = kTileVectors * kFloatLanes;

// With 64 bytes to a panel's row, a strip of A and a panel fit in the first-level cache together. The widest
// panels come from the second level at any useful depth, and more depth spares passes over the output.
inline constexpr int64_t kBlockDepth = kFloatLanes == 16 ? 384 : 256;

HWY_INLINE float* VectorAt(const Panels& panels, int64_t row, uint64_t col) {
  return panels.data + row * panels.row_stride + col / kPanelCols * panels.panel_stride + col % kPanelCols;
}

// Packs `rows` x `cols` values whose columns are dense, a square at a time. `Reader` is a FactorReader, and
// finish(values) gives what is stored of a row's.
template <class Reader, class Finish>
HWY_INLINE void PackColumns(const Panels to, const Plane from, int64_t rows, int64_t cols,
                            const Finish& finish) {
  for (int64_t col = 0; col < cols; col += kFloatLanes) {
    for (int64_t next = 0; next < rows; next += kFloatLanes) {
      // The last square overlaps the one before it.
      const int64_t row = std::max<int64_t>(std::min(next, rows - kFloatLanes), 0);
      const std::byte* source = from.data + col * from.col_stride + row * Reader::kSize;
      float* target = VectorAt(to, row, col);
      const auto store = [&](int64_t /*index*/, FloatVec values) HWY_ATTR {
        hn::StoreU(finish(values), Floats(), target);
        target += to.row_stride;
      };
      const auto load = [&](int64_t count) HWY_ATTR {
        // The columns are too short for the hardware to learn them.
        __builtin_prefetch(source + kFloatLanes * from.col_stride, 0, 2);
        const std::byte* column = std::exchange(source, source + from.col_stride);
        return count == kFloatLanes ? Reader::Read(Floats(), column) : Reader::ReadPart(column, count);
      };
      if (rows >= kFloatLanes && col + kFloatLanes <= cols) {
        TransposeSquare(kFloatLanes, [&](int64_t /*index*/) HWY_ATTR { return load(kFloatLanes); }, store);
      } else {
        const int64_t count = std::min(rows, kFloatLanes);
        TransposeSquare(
            count,
            [&](int64_t index) HWY_ATTR { return col + index < cols ? load(count) : hn::Zero(Floats()); },
            store);
      }
    }
  }
}

// Reads a factor as the values that are multiplied.
template <class T, Rounding kRounding = Rounding::kNone>
struct FactorReader {
  static constexpr int64_t kSize = sizeof(T);

  using Unrounded = FactorReader<T>;

  template <class D>
  HWY_INLINE static hn::Vec<D> Read(D d, const std::byte* from) {
    return Rounded(d, LoadWidened<T>(d, from));
  }

  template <class D>
  HWY_INLINE static hn::Vec<D> Rounded([[maybe_unused]] D d, hn::Vec<D> values) {
    if constexpr (kRounding == Rounding::kFloat16) {
      return WidenFloat16(d, NarrowToFloat16(d, values));
    } else if constexpr (kRounding == Rounding::kHFloat32) {
      return hn::BitCast(d,
                         hn::And(RoundMantissa<12>(d, values), hn::Set(hn::RebindToUnsigned<D>(), ~0xFFFU)));
    } else {
      return values;
    }
  }

  // Fewer elements than a vector holds; the other lanes are 0.
  HWY_INLINE static FloatVec ReadPart(const std::byte* from, int64_t count) {
    std::byte padded[kFloatLanes * kSize] = {};
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3  // a masked load touches no other memory
    const hn::Rebind<hwy::UnsignedFromSize<kSize>, Floats> d;
    using Bits = hn::TFromD<decltype(d)>;
    hn::StoreU(hn::MaskedLoad(hn::FirstN(d, count), d, reinterpret_cast<const Bits*>(from)), d,
               reinterpret_cast<Bits*>(padded));
#else
    for (int64_t lane = 0; lane < kFloatLanes; ++lane) {
      if (lane < count) std::memcpy(padded + lane * kSize, from + lane * kSize, kSize);
    }
#endif
    return Read(Floats(), padded);
  }
};

// Calls Kernel<the right FactorReader>::Run(args...).
template <template <class> class Kernel, class... Args>
HWY_INLINE void WithFactorReader(DType dtype, Rounding rounding, const Args&... args) {
  if (dtype == DType::kFloat16) return Kernel<FactorReader<Float16>>::Run(args...);
  if (dtype == DType::kBFloat16) return Kernel<FactorReader<BFloat16>>::Run(args...);
  if (rounding == Rounding::kFloat16) return Kernel<FactorReader<float, Rounding::kFloat16>>::Run(args...);
  if (rounding == Rounding::kHFloat32) return Kernel<FactorReader<float, Rounding::kHFloat32>>::Run(args...);
  Kernel<FactorReader<float>>::Run(args...);
}

void Pack(const Panels& to, const Matrix& from, Rounding rounding, int64_t rows, int64_t cols);
int PackPairsOfA(float* to, int64_t row_stride, const Matrix& from, int64_t rows, int64_t depth);
int PackPairsOfB(const Panels& to, const Matrix& from, int64_t depth, int64_t cols);
void MultiplyIntoStrips(const NearProduct& product, int64_t col, const Strips& out, const Strips& addend);
void MultiplySmall(const SmallProducts& given, int64_t begin, int64_t end);
void MultiplyThin(const ThinProduct& product);
void FinishSums(const float* sums, int64_t row_stride, int64_t rows, int64_t cols, const Epilogue& given);

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
