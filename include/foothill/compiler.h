// The oldest compilers for kernels and operators, and what those lack.
#pragma once

#if defined(__clang__) ? __clang_major__ < 11 : __GNUC__ < 9
#error "Foothill needs GCC 9 or Clang 11, or a later version, for kernels and operators"
#endif

// std::bit_cast between a float or a double and the unsigned integer of its size.
#if defined(__clang__) || __GNUC__ >= 11
#define FOOTHILL_BIT_CAST(To, value) __builtin_bit_cast(To, value)
#else
#define FOOTHILL_BIT_CAST(To, value) ::foothill::BitCast<To>(value)

#include <limits>
#include <type_traits>

namespace foothill {

// A constant expression cannot copy bytes, so it does arithmetic, in which a NaN loses its payload.
template <class To, class From>
constexpr To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  if (!__builtin_is_constant_evaluated()) {
    To to = 0;
    __builtin_memcpy(&to, &from, sizeof(to));
    return to;
  }
  constexpr bool kToBits = std::is_integral_v<To>;
  using Bits = std::conditional_t<kToBits, To, From>;
  using Limits = std::numeric_limits<std::conditional_t<kToBits, From, To> >;
  constexpr int kFractionBits = Limits::digits - 1;
  constexpr int kLeastExponent = Limits::min_exponent - 1;
  constexpr Bits kUnit = Bits{1} << kFractionBits;
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr Bits kInfinity = kSign - kUnit;
  if constexpr (kToBits) {
    const Bits sign = __builtin_signbit(from) ? kSign : 0;
    if (__builtin_isnan(from)) return sign | kInfinity | kUnit / 2;
    if (__builtin_isinf(from)) return sign | kInfinity;
    const long double size = sign != 0 ? -from : from;
    const int exponent = size < Limits::min() ? kLeastExponent : __builtin_ilogbl(size);
    const auto digits = static_cast<Bits>(__builtin_ldexpl(size, kFractionBits - exponent));
    return sign | (static_cast<Bits>(exponent - kLeastExponent) * kUnit + digits);
  } else {
    const Bits size = from & ~kSign;
    const int steps = size < kUnit ? 0 : static_cast<int>(size / kUnit) - 1;
    const To value =
        size > kInfinity ? Limits::quiet_NaN()
        : size == kInfinity
            ? Limits::infinity()
            : static_cast<To>(__builtin_ldexpl(size - steps * kUnit, kLeastExponent + steps - kFractionBits));
    return size == from ? value : -value;
  }
}

}  // namespace foothill
#endif
