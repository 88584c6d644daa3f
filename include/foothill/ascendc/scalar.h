// Scalar helpers. Kernels often define their own under these names, so each
// of ours is declared to lose overload resolution against any other that fits.
#pragma once

#include <math.h>
#include <stdlib.h>

#include <tuple>

#include "cores.h"

namespace foothill::abi {

// Reaching this takes a user-defined conversion, which is worse than any built-in one.
struct AnyInteger {
  template <class T, class = std::enable_if_t<std::is_convertible_v<T, uint64_t>>>
  constexpr AnyInteger(T number) : value(static_cast<uint64_t>(number)) {}
  uint64_t value;
};

// Their result has 32 bits, so a larger one is a fault and not a wrong number. A negative input wraps.
constexpr uint32_t Narrowed(uint64_t result, AnyInteger input) {
  if (result > UINT32_MAX && input.value <= INT64_MAX)
    FailAssertion("the result of DivCeil or AlignUp fits in 32 bits", "");
  return static_cast<uint32_t>(result);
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

namespace AscendC {

constexpr uint32_t DivCeil(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return ::foothill::abi::Narrowed((a.value + b.value - 1) / b.value, a);
}

constexpr uint32_t Ceil(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return DivCeil(a, b);
}

constexpr uint32_t AlignUp(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return ::foothill::abi::Narrowed(DivCeil(a, b) * b.value, a);
}

constexpr int32_t CeilDivision(::foothill::abi::AnyInteger a, ::foothill::abi::AnyInteger b) {
  return b.value != 0 ? static_cast<int32_t>(DivCeil(a, b)) : 0;
}

// The empty packs are as in min and max.
template <class... None, class = std::enable_if_t<sizeof...(None) == 0>>
constexpr float ToFloat(bfloat16_t value, None... /*none*/) {
  return value;
}
template <class... None, class = std::enable_if_t<sizeof...(None) == 0>>
constexpr bfloat16_t ToBfloat16(float value, None... /*none*/) {
  return value;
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

template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t bits) {
  return __builtin_popcountll(kBit != 0 ? bits : ~bits);
}

constexpr int64_t ScalarCountLeadingZero(uint64_t bits) { return bits != 0 ? __builtin_clzll(bits) : 64; }

// The bits below the sign that equal it, or -1 if all do.
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

// The vendor's part of the standard library.
namespace Std {

template <class A, class B>
constexpr A min(A a, B b) {
  using Both = std::common_type_t<A, B>;
  return static_cast<Both>(b) < static_cast<Both>(a) ? static_cast<A>(b) : a;
}
template <class A, class B>
constexpr A max(A a, B b) {
  using Both = std::common_type_t<A, B>;
  return static_cast<Both>(a) < static_cast<Both>(b) ? static_cast<A>(b) : a;
}

using std::bool_constant, std::false_type, std::true_type, std::integral_constant, std::conditional,
    std::conditional_t, std::enable_if, std::enable_if_t, std::is_base_of, std::is_base_of_v,
    std::is_convertible, std::is_convertible_v, std::is_same, std::is_same_v, std::is_integral,
    std::is_integral_v, std::decay, std::decay_t, std::remove_cv, std::remove_cv_t, std::remove_reference,
    std::remove_reference_t;
using std::get, std::make_tuple, std::tie, std::forward_as_tuple, std::tuple, std::tuple_element,
    std::tuple_size, std::tuple_size_v, std::declval, std::forward, std::move, std::index_sequence,
    std::make_index_sequence;

}  // namespace Std

}  // namespace AscendC
