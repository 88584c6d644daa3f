// Highway's arithmetic for single integer, bool and complex elements, under the same names, so that one
// functor serves every dtype. Integers wrap around, and bools add as "or" and multiply as "and".
#pragma once

#include <cmath>
#include <concepts>
#include <type_traits>

#include "base/types/numbers.h"
#include "compute/simd/target.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// Whether hn::Min and hn::Max give their second operand if either is NaN.
inline constexpr bool kExtremesKeepSecondNaN = HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128;

template <class T>
concept Vector = requires { typename hn::DFromV<T>; };

template <class V>
concept FloatVector = Vector<V> && std::is_same_v<hn::TFromV<V>, float>;

template <std::integral T>
using Wrapping = std::make_unsigned_t<decltype(T() + 0)>;

template <std::integral T>
HWY_INLINE T Mul(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}
template <std::integral T>
HWY_INLINE T MulAdd(T a, T b, T addend) {
  return static_cast<T>(static_cast<Wrapping<T>>(Mul(a, b)) + static_cast<Wrapping<T>>(addend));
}
template <std::integral T>
HWY_INLINE T MaxOrNaN(T a, T b) {
  return a > b ? a : b;
}
template <std::integral T>
HWY_INLINE T MinOrNaN(T a, T b) {
  return a < b ? a : b;
}

template <std::integral T>
HWY_INLINE T Abs(T a) {
  return a < 0 ? Mul(a, T{-1}) : a;
}

HWY_INLINE Bool MaxOrNaN(Bool a, Bool b) { return {(a.byte | b.byte) != 0}; }
HWY_INLINE Bool MinOrNaN(Bool a, Bool b) { return {MinOrNaN(a.byte, b.byte) != 0}; }
HWY_INLINE Bool Mul(Bool a, Bool b) { return MinOrNaN(a, b); }
HWY_INLINE Bool MulAdd(Bool a, Bool b, Bool addend) { return MaxOrNaN(Mul(a, b), addend); }

template <Vector V>
HWY_INLINE V Constant(V /*like*/, double value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

// For functions that have no vector form: `function` gets each lane as a double.
template <Vector V>
HWY_NOINLINE V EachLane(V values, double (*function)(double)) {
  const hn::DFromV<V> d;
  hn::TFromV<V> lanes[hn::MaxLanes(d)];
  hn::StoreU(values, d, lanes);
  for (auto& lane : lanes) lane = static_cast<hn::TFromV<V>>(function(lane));
  return hn::LoadU(d, lanes);
}

template <Vector V>
HWY_INLINE V MaxOrNaN(V a, V b) {
  if constexpr (kExtremesKeepSecondNaN) return hn::IfThenElse(hn::IsNaN(a), a, hn::Max(a, b));
  return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(a)), a, b);
}
template <Vector V>
HWY_INLINE V MinOrNaN(V a, V b) {
  if constexpr (kExtremesKeepSecondNaN) return hn::IfThenElse(hn::IsNaN(a), a, hn::Min(a, b));
  return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(a)), a, b);
}

template <class T>
HWY_INLINE Complex<T> Mul(Complex<T> a, Complex<T> b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

// A real `a` scales each part of `b` alone, so that an infinite part does not make the other a NaN.
template <class T>
HWY_INLINE Complex<T> MulAdd(Complex<T> a, Complex<T> b, Complex<T> addend) {
  const Complex<T> product = a.imag == 0 ? Complex<T>{a.real * b.real, a.real * b.imag} : Mul(a, b);
  return {addend.real + product.real, addend.imag + product.imag};
}

// Smith's method: it scales by the divisor's larger part, whose square might overflow.
template <class T>
HWY_INLINE Complex<T> Div(Complex<T> a, Complex<T> b) {
  if (b.real == 0 && b.imag == 0) return {a.real / std::abs(b.real), a.imag / std::abs(b.imag)};
  if (std::abs(b.real) < std::abs(b.imag)) {  // multiply both by -i
    a = {a.imag, -a.real};
    b = {b.imag, -b.real};
  }
  const T ratio = b.imag / b.real;
  const T scale = b.real + b.imag * ratio;
  return {(a.real + a.imag * ratio) / scale, (a.imag - a.real * ratio) / scale};
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
