// What the GEMM kernels of one instruction set share.
#pragma once

#include "compute/gemm/gemm_kernels.h"
#include "compute/simd/lanes.h"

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

// Reads a factor as the values that are multiplied.
template <class T, Rounding kRounding = Rounding::kNone>
struct FactorReader {
  static constexpr int64_t kSize = sizeof(T);

  template <class D>
  HWY_INLINE static hn::Vec<D> Read(D d, const std::byte* from) {
    const auto values = LoadWidened<T>(d, from);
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
    for (int64_t lane = 0; lane < kFloatLanes; ++lane) {
      if (lane < count) std::memcpy(padded + lane * kSize, from + lane * kSize, kSize);
    }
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
void MultiplyThin(const ThinProduct& product);

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
