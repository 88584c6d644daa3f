// The one class behind op::fp16_t and the other narrow float types.
#pragma once

#include <limits>
#include <type_traits>

#include "float_formats.h"
#include "half_bits.h"

namespace foothill::abi {

// The raw bits, under the name that the vendor gives them.
template <class Format>
struct NarrowBits {
  typename Format::Bits value = 0;
};

template <>
struct NarrowBits<formats::Float16> {
  uint16_t val = 0;
};

// One number of a format in float_formats.h. In an expression it acts as a float, much as a short acts as an
// int: a sum is a float, and is rounded when it is stored.
template <class NumberFormat>
class NarrowFloat : public NarrowBits<NumberFormat> {
 public:
  using Format = NumberFormat;
  using Bits = typename Format::Bits;

  constexpr NarrowFloat() = default;
  // Rounds once. An integer is a number too; see FromBits.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr NarrowFloat(T number) : NarrowBits<Format>{Encode(number)} {}
  template <class Other>
  constexpr explicit NarrowFloat(NarrowFloat<Other> other) : NarrowFloat(static_cast<float>(other)) {}

  static constexpr NarrowFloat FromBits(Bits bits) { return NarrowFloat(NarrowBits<Format>{bits}); }

  // Exact.
  constexpr operator float() const {
    const auto [bits] = static_cast<const NarrowBits<Format>&>(*this);
    return Format::Decode(bits);
  }

  template <class T>
  constexpr NarrowFloat& operator+=(T other) {
    return *this = *this + other;
  }
  template <class T>
  constexpr NarrowFloat& operator-=(T other) {
    return *this = *this - other;
  }
  template <class T>
  constexpr NarrowFloat& operator*=(T other) {
    return *this = *this * other;
  }
  template <class T>
  constexpr NarrowFloat& operator/=(T other) {
    return *this = *this / other;
  }

 private:
  constexpr explicit NarrowFloat(NarrowBits<Format> bits) : NarrowBits<Format>(bits) {}

  template <class T>
  static constexpr Bits Encode(T number) {
    if constexpr (std::is_same_v<T, float> && std::is_same_v<Format, formats::Float16>) {
      return Float16BitsOf(number);
    } else if constexpr (std::is_same_v<T, float> && std::is_same_v<Format, formats::BFloat16>) {
      return BFloat16BitsOf(number);
    } else {
      return Format::Encode(formats::StickyDouble(number));
    }
  }
};

// The largest n for which base^n <= value.
constexpr int FloorLog(double base, double value) {
  int exponent = 0;
  for (; value >= base; ++exponent) value /= base;
  for (; value < 1; --exponent) value *= base;
  return exponent;
}

}  // namespace foothill::abi

template <class Format>
class std::numeric_limits<foothill::abi::NarrowFloat<Format>> {
  using Number = foothill::abi::NarrowFloat<Format>;
  static constexpr double kMin = foothill::formats::PowerOfTwo(Format::kMinExponent);
  static constexpr double kMax = static_cast<double>(Format::Decode(Format::kLargest));
  static constexpr double kEpsilon = foothill::formats::PowerOfTwo(-Format::kMantissaBits);

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = Format::kIsSigned;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr bool is_iec559 = std::is_same_v<Format, foothill::formats::Float16>;
  static constexpr bool has_infinity = Format::kHasInfinity;
  static constexpr bool has_quiet_NaN = Format::kHasNaN;
  static constexpr bool has_signaling_NaN =
      has_infinity && !std::is_same_v<Format, foothill::formats::HiFloat8>;
  static constexpr float_denorm_style has_denorm = Format::kHasSubnormals ? denorm_present : denorm_absent;
  static constexpr bool has_denorm_loss = false;
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;
  static constexpr float_round_style round_style = round_to_nearest;
  static constexpr int radix = 2;
  static constexpr int digits = Format::kMantissaBits + 1;
  static constexpr int digits10 = foothill::abi::FloorLog(10, 1 / kEpsilon);
  static constexpr int max_digits10 = foothill::abi::FloorLog(10, 2 / kEpsilon) + 2;
  static constexpr int min_exponent = Format::kMinExponent + 1;
  static constexpr int min_exponent10 = -foothill::abi::FloorLog(10, 1 / kMin);
  static constexpr int max_exponent = foothill::abi::FloorLog(2, kMax) + 1;
  static constexpr int max_exponent10 = foothill::abi::FloorLog(10, kMax);

  static constexpr Number min() noexcept { return kMin; }
  static constexpr Number max() noexcept { return kMax; }
  static constexpr Number lowest() noexcept { return is_signed ? -kMax : kMin; }
  static constexpr Number epsilon() noexcept { return kEpsilon; }
  static constexpr Number round_error() noexcept { return 0.5; }
  static constexpr Number denorm_min() noexcept { return Number::FromBits(Format::kHasSubnormals ? 1 : 0); }
  // As with the built-in types, one that the format lacks has all bits clear.
  static constexpr Number infinity() noexcept {
    return Number::FromBits(has_infinity ? Format::kLargest + 1 : 0);
  }
  static constexpr Number quiet_NaN() noexcept { return Number::FromBits(Format::kNaN); }
  static constexpr Number signaling_NaN() noexcept {
    return Number::FromBits(has_signaling_NaN ? Format::kLargest + 2 : 0);
  }
};
