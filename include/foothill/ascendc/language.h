// The keywords, number types and built-in constants of the vendor's compiler.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <limits>
#include <type_traits>

#include "../half_bits.h"

#ifndef __global__
#define __global__
#endif
#ifndef __aicore__
#define __aicore__
#endif
#ifndef __gm__
#define __gm__
#endif
#define __ubuf__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

// Atlas A2, unless the build says otherwise.
#ifndef __CCE_AICORE__
#define __CCE_AICORE__ 220
#endif
#if __CCE_AICORE__ == 220 && !defined(__DAV_C220_VEC__)
#define __DAV_C220_VEC__ 1
#endif

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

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

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t : int { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using ::bfloat16_t;
using ::half;

// Only names the element type of a tensor: two to a byte, the even one in the low half.
struct int4b_t {
  int8_t storage;
};

inline constexpr int32_t ONE_BLK_SIZE = 32;
inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr int32_t ONE_REPEAT_HALF_SIZE = 128;
inline constexpr int32_t B16_BYTE_SIZE = 2;
inline constexpr int32_t B32_BYTE_SIZE = 4;
inline constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
inline constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr int32_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr float PI = 3.14159265358979323846F;

template <class A, class B>
struct IsSameType : std::is_same<A, B> {};

struct AscendCUtils {
  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
};

}  // namespace AscendC

namespace tik2 = AscendC;
