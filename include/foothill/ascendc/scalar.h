// Scalar helpers, assertions and printing. Kernels often define their own helpers under these names, so each
// of ours is declared to lose overload resolution against any other that fits.
#pragma once

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cores.h"

namespace foothill::abi {

// Reaching this takes a user-defined conversion, which is worse than any built-in one.
struct AnyInteger {
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, uint64_t>>>
  constexpr AnyInteger(T number) : value(static_cast<uint64_t>(number)) {}
  uint64_t value;
};

// What stands for our own number types among variadic arguments.
template <class T>
using PrintedAs = std::conditional_t<
    kIsOneOf<T, half, bfloat16_t>, double,
    std::conditional_t<kIsOneOf<const T, decltype(block_idx), decltype(block_num)>, int64_t,
                       std::conditional_t<std::is_same_v<T, CoreType>, int32_t, T>>>;

template <class T>
PrintedAs<T> Printable(T value) {
  return value;
}

// Their result has 32 bits, so a larger one is a fault and not a wrong number. A negative input wraps.
constexpr uint32_t Narrowed(uint64_t result, AnyInteger input) {
  if (result > UINT32_MAX && input.value <= INT64_MAX)
    FailAssertion("the result of DivCeil or AlignUp fits in 32 bits", "");
  return static_cast<uint32_t>(result);
}

// The format is optional.
template <class... Values>
[[noreturn]] void Assert(const char* condition, const char* format = "", Values... values) {
  FailAssertion(condition, format, Printable(values)...);
}

}  // namespace foothill::abi

// The empty pack makes these less specialised than any other template.
template <class A, class B, class... None, class = std::enable_if_t<sizeof...(None) == 0>>
constexpr auto min(const A& a, const B& b, None... /*none*/) -> decltype(a + b) {
  using Common = decltype(a + b);
  return static_cast<Common>(b) < static_cast<Common>(a) ? static_cast<Common>(b) : static_cast<Common>(a);
}

template <class A, class B, class... None, class = std::enable_if_t<sizeof...(None) == 0>>
constexpr auto max(const A& a, const B& b, None... /*none*/) -> decltype(a + b) {
  using Common = decltype(a + b);
  return static_cast<Common>(a) < static_cast<Common>(b) ? static_cast<Common>(b) : static_cast<Common>(a);
}

constexpr uint64_t sbitset0(uint64_t bits, int64_t index) { return bits & ~(uint64_t{1} << (index & 63)); }
constexpr uint64_t sbitset1(uint64_t bits, int64_t index) { return bits | uint64_t{1} << (index & 63); }

// The C library's printf serves kernels too; this overload adds half and bfloat16_t for %f, and block_idx for
// %ld.
template <class... Values,
          class = std::enable_if_t<!(std::is_same_v<::foothill::abi::PrintedAs<Values>, Values> && ...)>>
int printf(const char* format, Values... values) {
  return printf(format, ::foothill::abi::Printable(values)...);
}

// Always on. A failure is a fault of the kernel.
#ifndef ASSERT
#define ASSERT(condition, ...) \
  (likely(condition) ? void() : ::foothill::abi::Assert(#condition, ##__VA_ARGS__))
#endif
#define ascendc_assert ASSERT
#define PRINTF printf

namespace AscendC {

using ::printf;

constexpr uint32_t DivCeil(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return ::foothill::abi::Narrowed((a.value + b.value - 1) / b.value, a);
}

constexpr uint32_t Ceil(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return DivCeil(a, b);
}

constexpr uint32_t AlignUp(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return ::foothill::abi::Narrowed(DivCeil(a, b) * b.value, a);
}

template <class Src, class Dst, RoundMode kMode>
Dst ScalarCast(Src value) {
  Dst result;
  ::foothill::abi::CastScalar(&result, ::foothill::abi::TypeOf<Dst>(), &value, ::foothill::abi::TypeOf<Src>(),
                              kMode);
  return result;
}

// The position of the lowest bit that is kBit, or -1.
template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t bits) {
  return __builtin_ffsll(static_cast<long long>(kBit != 0 ? bits : ~bits)) - 1;
}

}  // namespace AscendC
