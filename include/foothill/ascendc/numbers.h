// The number types of the vendor's compiler. Host code uses them too.
#pragma once

#include <stdint.h>

#include <limits>
#include <type_traits>

#include "../half_bits.h"

namespace foothill::abi {

template <class T>
struct Identity {
  using Type = T;
};

// A parameter of this type takes no part in deduction, so that Muls(floats, floats, 2, n) converts the 2.
template <class T>
using Exactly = typename Identity<T>::Type;

template <class T, class... Choices>
inline constexpr bool kIsOneOf = std::disjunction_v<std::is_same<T, Choices>...>;

// A 16-bit float that computes in float. Neither g++ nor clang has both formats built in everywhere.
template <uint16_t (*kNarrow)(float), float (*kWiden)(uint16_t)>
class ShortFloat {
  template <class... T>
  static constexpr bool kAreNumbers =
      (std::disjunction_v<std::is_arithmetic<T>, std::is_same<T, ShortFloat>> && ...);

  // As with a built-in type: the other operand's type if that is a wider float, and else this one.
  template <class A, class B>
  using Result =
      std::enable_if_t<kAreNumbers<A, B> && kIsOneOf<ShortFloat, A, B>,
                       std::conditional_t<std::is_floating_point_v<A>, A,
                                          std::conditional_t<std::is_floating_point_v<B>, B, ShortFloat>>>;

  template <class T>
  static constexpr auto Plain(T value) {
    return static_cast<std::conditional_t<std::is_floating_point_v<T>, T, float>>(value);
  }

 public:
  ShortFloat() = default;
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, float>>>
  constexpr ShortFloat(T value) : bits_(kNarrow(static_cast<float>(value))) {}
  constexpr operator float() const { return kWiden(bits_); }

  constexpr ShortFloat operator-() const { return -kWiden(bits_); }
  constexpr ShortFloat& operator++() { return *this += 1; }
  constexpr ShortFloat& operator--() { return *this -= 1; }
  constexpr ShortFloat operator++(int) {
    const ShortFloat before = *this;
    ++*this;
    return before;
  }
  constexpr ShortFloat operator--(int) {
    const ShortFloat before = *this;
    --*this;
    return before;
  }

#define FOOTHILL_ARITHMETIC(sign, assignment)             \
  template <class A, class B>                             \
  friend constexpr Result<A, B> operator sign(A a, B b) { \
    return Plain(a) sign Plain(b);                        \
  }                                                       \
  template <class T>                                      \
  constexpr ShortFloat& operator assignment(T other) {    \
    return *this = *this sign other;                      \
  }
  FOOTHILL_ARITHMETIC(+, +=)
  FOOTHILL_ARITHMETIC(-, -=)
  FOOTHILL_ARITHMETIC(*, *=)
  FOOTHILL_ARITHMETIC(/, /=)
#undef FOOTHILL_ARITHMETIC

 private:
  uint16_t bits_;
};

}  // namespace foothill::abi

using half = foothill::abi::ShortFloat<foothill::Float16BitsOf, foothill::FloatOfFloat16>;
using bfloat16_t = foothill::abi::ShortFloat<foothill::BFloat16BitsOf, foothill::FloatOfBFloat16>;

template <uint16_t (*kNarrow)(float), float (*kWiden)(uint16_t)>
class std::numeric_limits<foothill::abi::ShortFloat<kNarrow, kWiden>> {
  using T = foothill::abi::ShortFloat<kNarrow, kWiden>;
  static constexpr uint16_t kInfinity = kNarrow(__builtin_inff());

 public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int digits = __builtin_ctz(kInfinity) + 1;

  static constexpr T min() { return kWiden(1 << (digits - 1)); }
  static constexpr T max() { return kWiden(kInfinity - 1); }
  static constexpr T lowest() { return -max(); }
  static constexpr T epsilon() { return kWiden(kNarrow(1) + 1) - 1; }
  static constexpr T denorm_min() { return kWiden(1); }
  static constexpr T infinity() { return __builtin_inff(); }
  static constexpr T quiet_NaN() { return __builtin_nanf(""); }
};
