// SaturatingTruncate for a block at a time. Compilers vectorise it only without its branches.
#pragma once

#include <algorithm>
#include <bit>
#include <limits>

#include "compute/simd/loop_builder.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

inline constexpr bool kHas64BitConversions = HWY_ARCH_X86 ? HWY_TARGET <= HWY_AVX3 : true;

template <class Integer>
HWY_INLINE Integer KeepIf(bool condition, Integer value) {
  return value & -static_cast<Integer>(condition);
}

// The result has at least 32 bits, so that lanes are packed once, at the end.
template <class To, class Float>
HWY_INLINE auto TruncateLane(Float value) {
  using Limits = std::numeric_limits<To>;
  using Lane = std::conditional_t<(sizeof(To) < 4), int32_t, To>;
  constexpr auto kLowest = static_cast<Float>(Limits::min());
  constexpr To kHalfRange = Limits::max() / 2 + 1;
  constexpr Float kTooLarge = static_cast<Float>(kHalfRange) * 2;
  const bool fits = (value > kLowest) & (value < kTooLarge);
  const auto safe = std::bit_cast<Float>(KeepIf(fits, std::bit_cast<hwy::MakeSigned<Float>>(value)));
  return static_cast<Lane>(safe) | KeepIf<Lane>(value >= kTooLarge, Limits::max()) |
         KeepIf<Lane>(value <= kLowest, Limits::min());
}

template <class Float>
HWY_INLINE bool AllFitInt32(const Float (&values)[kLoopBlock]) {
  const hn::ScalableTag<Float> d;
  auto fit = hn::FirstN(d, kLanes<Float>);
  for (int64_t at = 0; at < kLoopBlock; at += kLanes<Float>) {
    fit = hn::And(fit, hn::Lt(hn::Abs(hn::LoadU(d, values + at)), hn::Set(d, Float{0x1p31})));
  }
  return hn::AllTrue(d, fit);
}

template <class To, class Float>
HWY_INLINE void TruncateBlock(To (&out)[kLoopBlock], const Float (&in)[kLoopBlock]) {
  if (AllFitInt32(in)) {
    using Limits = std::numeric_limits<std::conditional_t<(sizeof(To) < 4), To, int32_t>>;
    constexpr int32_t kLowest = std::is_signed_v<To> ? Limits::min() : 0;
    constexpr int32_t kHighest = Limits::max();
    for (int64_t at = 0; at < kLoopBlock; ++at) {
      out[at] = static_cast<To>(std::min(std::max(static_cast<int32_t>(in[at]), kLowest), kHighest));
    }
  } else if constexpr (kHas64BitConversions || (sizeof(To) < 8 && sizeof(Float) < 8)) {
    for (int64_t at = 0; at < kLoopBlock; ++at) out[at] = static_cast<To>(TruncateLane<To>(in[at]));
  } else {
    for (int64_t at = 0; at < kLoopBlock; ++at) out[at] = SaturatingTruncate<To>(in[at]);
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
