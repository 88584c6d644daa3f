// Vectors of floats, loaded from and stored to tensor memory of any float type and alignment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/types/numbers.h"
#include "compute/simd/target.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// Highway's own float16 conversions mishandle NaN, infinity or rounding on targets that lack the
// instructions, and some versions truncate to bfloat16. Only the instructions are used.
inline constexpr bool kHasFloat16Instructions =
    HWY_ARCH_X86 ? HWY_TARGET <= HWY_AVX2 : HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

template <class T>
inline constexpr int64_t kLanes = HWY_LANES(T);

template <class D>
using Bits16 = hn::Vec<hn::Rebind<uint16_t, D>>;

template <class D>
HWY_INLINE hn::Vec<D> WidenFloat16(D d, Bits16<D> bits) {
  if constexpr (kHasFloat16Instructions) {
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
  } else {
    const hn::RebindToSigned<D> di;
    const auto wide = hn::PromoteTo(di, bits);
    const auto magnitude = hn::And(wide, hn::Set(di, 0x7FFF));
    const auto bias = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7BFF)), hn::Set(di, 0x70000000),
                                     hn::Set(di, 0x38000000));
    const auto normal = hn::Add(hn::ShiftLeft<13>(magnitude), bias);
    const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(d, magnitude), hn::Set(d, 0x1p-24F)));
    const auto value = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x400)), subnormal, normal);
    return hn::BitCast(d, hn::Or(value, hn::ShiftLeft<16>(hn::Xor(wide, magnitude))));
  }
}

template <class D>
HWY_INLINE Bits16<D> NarrowToFloat16(D d, hn::Vec<D> values) {
  const hn::Rebind<uint16_t, D> d16;
  if constexpr (kHasFloat16Instructions) {
    return hn::BitCast(d16, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), values));
  } else {
    float wide[hn::MaxLanes(D())];
    uint16_t narrow[hn::MaxLanes(D())];
    hn::StoreU(values, d, wide);
    for (size_t lane = 0; lane < hn::MaxLanes(D()); ++lane) narrow[lane] = Float16::From(wide[lane]).bits;
    return hn::LoadU(d16, narrow);
  }
}

// Rounds away the low kDropped bits, to nearest even, but leaves them for the caller to clear. A NaN stays
// one.
template <int kDropped, class D>
HWY_INLINE hn::Vec<hn::RebindToUnsigned<D>> RoundMantissa(D /*d*/, hn::Vec<D> values) {
  const hn::RebindToUnsigned<D> du;
  const auto bits = hn::BitCast(du, values);
  const auto odd = hn::And(hn::ShiftRight<kDropped>(bits), hn::Set(du, 1));
  const auto rounded = hn::Add(hn::Add(bits, hn::Set(du, (1U << (kDropped - 1)) - 1)), odd);
  return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(values)), hn::Set(du, 0x7FC00000), rounded);
}

// D has lanes of Widened<T>.
template <class T, class D>
HWY_INLINE hn::Vec<D> LoadWidened(D d, const std::byte* from) {
  if constexpr (HalfType<T>) {
    const auto bits = hn::LoadU(hn::Rebind<uint16_t, D>(), reinterpret_cast<const uint16_t*>(from));
    if constexpr (std::is_same_v<T, Float16>) {
      return WidenFloat16(d, bits);
    } else {
      return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), bits)));
    }
  } else {
    return hn::LoadU(d, reinterpret_cast<const T*>(from));
  }
}

// With kBypassCache, `to` is aligned to the size of the vector.
template <bool kBypassCache, class D>
HWY_INLINE void StoreVector(hn::Vec<D> values, D d, std::byte* to) {
  if constexpr (kBypassCache && HWY_ARCH_X86 && hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) >= 16) {
    hn::Stream(values, d, reinterpret_cast<hn::TFromD<D>*>(to));
  } else {
    hn::StoreU(values, d, reinterpret_cast<hn::TFromD<D>*>(to));
  }
}

template <class T, bool kBypassCache = false, class D>
HWY_INLINE void StoreNarrowed(hn::Vec<D> values, D d, std::byte* to) {
  if constexpr (std::is_same_v<T, Float16>) {
    StoreVector<kBypassCache>(NarrowToFloat16(d, values), hn::Rebind<uint16_t, D>(), to);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const hn::Rebind<uint16_t, D> d16;
    const auto upper = hn::BitCast(hn::RebindToSigned<D>(), hn::ShiftRight<16>(RoundMantissa<16>(d, values)));
    StoreVector<kBypassCache>(hn::DemoteTo(d16, upper), d16, to);
  } else {
    StoreVector<kBypassCache>(values, d, to);
  }
}

#if HWY_TARGET != HWY_SCALAR

// Two vectors of bfloat16 results interleave into one with no shuffle, if one has the even elements and the
// other the odd ones. T is float or BFloat16.
template <class T, bool kOdd, class D>
HWY_INLINE hn::Vec<D> LoadAlternate(D d, const std::byte* from) {
  if constexpr (std::is_same_v<T, float>) {
    const auto lower = LoadWidened<T>(d, from);
    const auto upper = LoadWidened<T>(d, from + kLanes<float> * sizeof(T));
    return kOdd ? hn::ConcatOdd(d, upper, lower) : hn::ConcatEven(d, upper, lower);
  } else {
    const hn::RebindToUnsigned<D> du;
    const auto pairs = hn::LoadU(du, reinterpret_cast<const uint32_t*>(from));
    return hn::BitCast(d, kOdd ? hn::And(pairs, hn::Set(du, 0xFFFF0000)) : hn::ShiftLeft<16>(pairs));
  }
}

// Leaves no NaN that rounding could turn into something else. They are rare, so one test serves both vectors.
template <class D>
HWY_INLINE void SimplifyNaNs(D d, hn::Vec<D>& first, hn::Vec<D>& second) {
  if (HWY_LIKELY(hn::AllFalse(d, hn::IsNaN(hn::Add(first, second))))) return;
  const auto quiet = hn::BitCast(d, hn::Set(hn::RebindToUnsigned<D>(), 0x7FC00000));
  first = hn::IfThenElse(hn::IsNaN(first), quiet, first);
  second = hn::IfThenElse(hn::IsNaN(second), quiet, second);
}

// From the halves of floats, to nearest even. The average's top bit is the carry out of lower + 0x7FFF + odd.
template <class D>
HWY_INLINE hn::Vec<D> RoundHalves(D d, hn::Vec<D> upper, hn::Vec<D> lower) {
  const auto average = hn::AverageRound(lower, hn::OrAnd(hn::Set(d, 0x7FFE), upper, hn::Set(d, 1)));
  return hn::Add(upper, hn::ShiftRight<15>(average));
}

template <bool kBypassCache, class D>
HWY_INLINE void StoreAlternateBFloat16(hn::Vec<D> even, hn::Vec<D> odd, D d, std::byte* to) {
  const hn::Repartition<uint16_t, D> d16;
  const hn::RebindToUnsigned<D> du;
  SimplifyNaNs(d, even, odd);
  const auto upper =
      hn::OddEven(hn::BitCast(d16, odd), hn::BitCast(d16, hn::ShiftRight<16>(hn::BitCast(du, even))));
  const auto lower =
      hn::OddEven(hn::BitCast(d16, hn::ShiftLeft<16>(hn::BitCast(du, odd))), hn::BitCast(d16, even));
  StoreVector<kBypassCache>(RoundHalves(d16, upper, lower), d16, to);
}

// One vector after the other. It is quick where one shuffle gathers the halves of both, as with 16 lanes.
template <bool kBypassCache, class D>
HWY_INLINE void StoreTwoBFloat16(hn::Vec<D> first, hn::Vec<D> second, D d, std::byte* to) {
  const hn::Repartition<uint16_t, D> d16;
  SimplifyNaNs(d, first, second);
  const auto upper = hn::ConcatOdd(d16, hn::BitCast(d16, second), hn::BitCast(d16, first));
  const auto lower = hn::ConcatEven(d16, hn::BitCast(d16, second), hn::BitCast(d16, first));
  StoreVector<kBypassCache>(RoundHalves(d16, upper, lower), d16, to);
}

#endif

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
