// The element types that C++ lacks, and the rules for converting one value between any two element types.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "foothill/half_bits.h"

namespace foothill {

// IEEE binary16.
struct Float16 {
  uint16_t bits;

  static constexpr Float16 From(float value) { return {Float16BitsOf(value)}; }
  constexpr float Widen() const { return FloatOfFloat16(bits); }
};

// The upper half of a float.
struct BFloat16 {
  uint16_t bits;

  static constexpr BFloat16 From(float value) { return {BFloat16BitsOf(value)}; }
  constexpr float Widen() const { return FloatOfBFloat16(bits); }
};

// One byte of a bool tensor. Unlike a C++ bool it may hold any value; all but 0 are true.
struct Bool {
  uint8_t byte;
};

template <class T>
struct Complex {
  T real;
  T imag;
};

template <class T>
concept HalfType = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;
template <class T>
concept ComplexType = std::is_same_v<T, Complex<float>> || std::is_same_v<T, Complex<double>>;

// The type in which arithmetic on T is done.
template <class T>
using Widened = std::conditional_t<HalfType<T>, float, T>;

// Truncates, and saturates at the ends of the range. NaN becomes 0.
template <class Integer, class Float>
constexpr Integer SaturatingTruncate(Float value) {
  using Limits = std::numeric_limits<Integer>;
  constexpr Integer kHalfRange = Limits::max() / 2 + 1;
  if (value >= static_cast<Float>(kHalfRange) * 2) return Limits::max();
  if (value > static_cast<Float>(Limits::min())) return static_cast<Integer>(value);
  return value <= static_cast<Float>(Limits::min()) ? Limits::min() : Integer{0};
}

// Integers wrap, floats saturate into integers, complex values lose their imaginary part, and the half types
// convert by way of float.
template <class To, class From>
[[gnu::always_inline]] constexpr To Convert(From value) {
  if constexpr (std::is_same_v<From, Bool>) {
    return Convert<To>(static_cast<uint8_t>(value.byte != 0));
  } else if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (HalfType<From>) {
    return Convert<To>(value.Widen());
  } else if constexpr (ComplexType<From> && ComplexType<To>) {
    return {static_cast<decltype(To::real)>(value.real), static_cast<decltype(To::real)>(value.imag)};
  } else if constexpr (ComplexType<From> && std::is_same_v<To, Bool>) {
    return {value.real != 0 || value.imag != 0};
  } else if constexpr (ComplexType<From>) {
    return Convert<To>(value.real);
  } else if constexpr (ComplexType<To>) {
    return {static_cast<decltype(To::real)>(value), 0};
  } else if constexpr (std::is_same_v<To, Bool>) {
    return {value != 0};
  } else if constexpr (HalfType<To>) {
    return To::From(static_cast<float>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return SaturatingTruncate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// Tensor data may have any alignment, so single elements are moved with these.
template <class T>
[[gnu::always_inline]] inline T LoadUnaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <class T>
[[gnu::always_inline]] inline void StoreUnaligned(const T& value, void* address) {
  std::memcpy(address, &value, sizeof(T));
}

}  // namespace foothill
