// Maths functions on vectors of float or double, right for every input: NaN, infinities and subnormals too.
// docs/operators/elementwise.md has the error bounds. Doubles go through the C library, a lane at a time.
//
// Polynomials are minimax fits on the ranges that their comments give, highest power first.
#pragma once

#include <cmath>

#include "compute/simd/arithmetic.h"
#include "compute/simd/normal_tail_table.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

template <Vector V, class... Coefficients>
HWY_INLINE V Polynomial(V x, double highest, Coefficients... rest) {
  V sum = Constant(x, highest);
  ((sum = hn::MulAdd(sum, x, Constant(x, rest))), ...);
  return sum;
}

// Unlike hn::Min and hn::Max, these keep a NaN on every target.
template <Vector V>
HWY_INLINE V AtMost(V x, double limit) {
  if constexpr (kExtremesKeepSecondNaN) return hn::Min(Constant(x, limit), x);
  return hn::IfThenElse(hn::Gt(x, Constant(x, limit)), Constant(x, limit), x);
}
template <Vector V>
HWY_INLINE V AtLeast(V x, double limit) {
  if constexpr (kExtremesKeepSecondNaN) return hn::Max(Constant(x, limit), x);
  return hn::IfThenElse(hn::Lt(x, Constant(x, limit)), Constant(x, limit), x);
}

// For an odd function whose formula gives +0 at -0.
template <Vector V>
HWY_INLINE V KeepingZeros(V x, V result) {
  return hn::IfThenElse(hn::Eq(x, Constant(x, 0)), x, result);
}

// e^x as 2^whole * (1 + fraction), for |x| up to 150.
template <FloatVector V>
class SplitExp {
  using Floats = hn::DFromV<V>;
  using Bits = hn::RebindToUnsigned<Floats>;

 public:
  HWY_INLINE explicit SplitExp(V x) {
    // Adding this leaves the nearest whole number in the low bits, with the bias of a float's exponent.
    const V shifter = Constant(x, 0x1.8p23 + 127);
    shifted_ = hn::MulAdd(x, Constant(x, 1.4426950408889634), shifter);
    whole_ = hn::Sub(shifted_, shifter);
    // The first part of ln 2 has so few bits that its product is exact.
    const V r = hn::MulAdd(whole_, Constant(x, 2.1219444005469057e-4),
                           hn::MulAdd(whole_, Constant(x, -0.693359375), x));
    // (e^r - 1 - r) / r^2 on |r| <= 0.347
    fraction_ = hn::MulAdd(hn::Mul(r, r),
                           Polynomial(r, 0.00139465788, 0.00836665928, 0.0416662805, 0.16666542, 0.5), r);
  }

  HWY_INLINE V fraction() const { return fraction_; }

  // 2^whole, for a power from -126 to 127.
  HWY_INLINE V Scale() const {
    return hn::BitCast(Floats(), hn::ShiftLeft<23>(hn::BitCast(Bits(), shifted_)));
  }

  // e^x, which may overflow or underflow.
  HWY_INLINE V Joined() const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    if constexpr (sizeof(V) == 64)
      return V{_mm512_maskz_scalef_ps(0xFFFF, hn::Add(fraction_, Constant(whole_, 1)).raw, whole_.raw)};
#endif
    // In two steps, whose biased powers add up to whole + 2 * 127.
    const auto both = hn::Add(hn::BitCast(Bits(), shifted_), hn::Set(Bits(), 127));
    const auto half = hn::ShiftRight<1>(both);
    const V scale = hn::BitCast(Floats(), hn::ShiftLeft<23>(half));
    return hn::Mul(hn::MulAdd(fraction_, scale, scale),
                   hn::BitCast(Floats(), hn::ShiftLeft<23>(hn::Sub(both, half))));
  }

 private:
  V shifted_;
  V whole_;
  V fraction_;
};

template <Vector V>
HWY_INLINE V Exp(V x) {
  if constexpr (FloatVector<V>) {
    return SplitExp<V>(AtLeast(AtMost(x, 89), -104)).Joined();
  } else {
    return EachLane(x, std::exp);
  }
}

// Quicker, for x <= 0 or NaN, as in a softmax. A result below 2^-125 becomes 0.
template <FloatVector V>
HWY_INLINE V ExpOfNonPositive(V x) {
  const SplitExp<V> split(x);
  const V scale = split.Scale();
  return hn::IfThenZeroElse(hn::Lt(x, Constant(x, -86.6)), hn::MulAdd(split.fraction(), scale, scale));
}

// For |x| up to 87, or NaN.
template <FloatVector V>
HWY_INLINE V ModerateExpm1(V x) {
  const SplitExp<V> split(x);
  const V scale = split.Scale();
  return hn::MulAdd(split.fraction(), scale, hn::Sub(scale, Constant(x, 1)));
}

// The logarithms of a positive normal x, taken as 2^whole * (1 + f) with 1 + f within a factor of sqrt(2)
// of 1.
template <FloatVector V>
class SplitLog {
  using Floats = hn::DFromV<V>;
  using Bits = hn::RebindToSigned<Floats>;

 public:
  HWY_INLINE explicit SplitLog(V x) {
    const auto bits = hn::BitCast(Bits(), x);
    const auto whole = hn::ShiftRight<23>(hn::Sub(bits, hn::BitCast(Bits(), Constant(x, M_SQRT1_2))));
    const V f = hn::Sub(hn::BitCast(Floats(), hn::Sub(bits, hn::ShiftLeft<23>(whole))), Constant(x, 1));
    whole_ = hn::ConvertTo(Floats(), whole);
    // (ln(1 + f) - f) / f^2 on -0.293 <= f <= 0.415
    rest_ = hn::MulAdd(hn::Mul(f, f),
                       Polynomial(f, 0.0873484491, -0.14307527, 0.149179753, -0.165705076, 0.199620719,
                                  -0.250017553, 0.333339502, -0.499999916),
                       f);
  }

  HWY_INLINE V Natural() const { return hn::MulAdd(whole_, Constant(whole_, M_LN2), rest_); }
  HWY_INLINE V Binary() const { return hn::MulAdd(rest_, Constant(whole_, M_LOG2E), whole_); }

  // With log10(2) in two parts, a power of ten gives a whole number.
  HWY_INLINE V Decimal() const {
    constexpr double kHigh = 0.30078125;
    const V low = hn::Mul(whole_, Constant(whole_, M_LN2 / M_LN10 - kHigh));
    return hn::MulAdd(whole_, Constant(whole_, kHigh), hn::MulAdd(rest_, Constant(whole_, M_LOG10E), low));
  }

 private:
  V whole_;
  V rest_;  // ln(1 + f)
};

template <Vector V>
HWY_INLINE V Tanh(V x) {
  if constexpr (FloatVector<V>) {
    const V magnitude = AtMost(hn::Abs(x), 10);
    const V grown = ModerateExpm1(hn::Add(magnitude, magnitude));
    return hn::CopySignToAbs(hn::Div(grown, hn::Add(grown, Constant(x, 2))), x);
  } else {
    return EachLane(x, std::tanh);
  }
}

// A float result below 2^-125 becomes 0.
template <Vector V>
HWY_INLINE V Sigmoid(V x) {
  V small = hn::Neg(hn::Abs(x));
  if constexpr (FloatVector<V>) {
    small = ExpOfNonPositive(small);
  } else {
    small = Exp(small);
  }
  const V one = Constant(x, 1);
  return hn::Div(hn::IfThenElse(hn::Lt(x, Constant(x, 0)), small, one), hn::Add(one, small));
}

template <Vector V>
HWY_INLINE V Silu(V x) {
  return hn::Mul(x, Sigmoid(x));
}

// The chance that a standard normal value exceeds `magnitude`, which is not negative.
template <Vector V>
HWY_INLINE V NormalTail(V magnitude) {
  if constexpr (FloatVector<V>) {
    const V one = Constant(magnitude, 1);
    const V t = hn::Div(one, hn::MulAdd(magnitude, Constant(one, 0.3), one));
    // The tail, divided by t and by e^(-magnitude^2 / 2), for magnitudes up to 14.5
    const V ratio = Polynomial(t, 0.03542386, -0.156158939, 0.204557568, -0.0520346835, 0.127692088,
                               0.100175858, 0.120712146, 0.119632006);
    return hn::Mul(hn::Mul(ratio, t),
                   ExpOfNonPositive(hn::Mul(hn::Mul(magnitude, Constant(one, -0.5)), magnitude)));
  } else {
    return hn::Mul(EachLane(hn::Mul(magnitude, Constant(magnitude, M_SQRT1_2)), std::erfc),
                   Constant(magnitude, 0.5));
  }
}

// NormalTail(|x|), but for a positive x only as exact as 1 - tail needs.
template <Vector V>
HWY_INLINE V TailOfGelu(V x) {
#if FOOTHILL_HAS_TAIL_TABLE
  if constexpr (std::is_same_v<V, hn::Vec512<float>>) {
    const V tail = TabledNormalTail(hn::Abs(x));
    const auto is_beyond = hn::Lt(x, Constant(x, -kTailTableEnd));
    if (HWY_LIKELY(hn::AllFalse(hn::DFromV<V>(), is_beyond))) return tail;
    return hn::IfThenElse(is_beyond, NormalTail(hn::Abs(x)), tail);
  }
#endif
  return NormalTail(hn::Abs(x));
}

template <Vector V>
HWY_INLINE V ErfGelu(V x) {
  const V tail = TailOfGelu(x);
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, Constant(x, 0)), tail, hn::Sub(Constant(x, 1), tail)));
}

// By way of the sigmoid, in which nothing overflows to NaN.
template <Vector V>
HWY_INLINE V TanhGelu(V x) {
  constexpr double kScale = 1.5957691216057308;
  return hn::Mul(x, Sigmoid(hn::Mul(x, Polynomial(hn::Mul(x, x), 0.044715 * kScale, kScale))));
}

template <Vector V>
HWY_INLINE V Erf(V x) {
  if constexpr (FloatVector<V>) {
    const V magnitude = hn::Abs(x);
    // erf(x) / x - 1 on x^2 <= 1
    const V excess = Polynomial(hn::Mul(x, x), 7.8891193e-05, -0.000802084105, 0.00518953521, -0.0268544443,
                                0.112836003, -0.37612626, 0.128379166);
    const V large =
        hn::MulAdd(NormalTail(hn::Mul(magnitude, Constant(x, M_SQRT2))), Constant(x, -2), Constant(x, 1));
    return hn::IfThenElse(hn::Lt(magnitude, Constant(x, 1)), hn::MulAdd(x, excess, x),
                          hn::CopySignToAbs(large, x));
  } else {
    return EachLane(x, std::erf);
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
