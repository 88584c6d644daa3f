// The functions of Ascend C's instructions, which promise 1 ULP in float32. They are computed in float64 to
// about 32 bits, so that nearly every result is the nearest float.
#include <hwy/contrib/math/math-inl.h>

#include <cfloat>

#include "compute/elementwise/family_simd.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Gives `function` each half of `x` as doubles.
template <FloatVector V, class Function>
HWY_INLINE V InDoubles(V x, const Function& function) {
  const hn::ScalableTag<double> wide;
#if HWY_TARGET == HWY_SCALAR
  // This target's DemoteTo would not overflow to infinity.
  return Constant(x, hn::GetLane(function(hn::Set(wide, hn::GetLane(x)))));
#else
  const hn::Rebind<float, decltype(wide)> half;
  const auto of = [&](auto part) HWY_ATTR { return hn::DemoteTo(half, function(hn::PromoteTo(wide, part))); };
  return hn::Combine(hn::DFromV<V>(), of(hn::UpperHalf(half, x)), of(hn::LowerHalf(half, x)));
#endif
}

// 2^(x * factor) + addend, for a power of magnitude up to 1000. An addend of -1 cancels nothing.
template <Vector V>
HWY_INLINE V PowerOfTwoPlus(V x, V factor, double addend) {
  const hn::RebindToUnsigned<hn::DFromV<V>> bits;
  // Adding this leaves the nearest whole number in the low bits, with the bias of a double's exponent.
  const V shifter = Constant(x, 0x1.8p52 + 1023);
  const V shifted = hn::MulAdd(x, factor, shifter);
  const V rest = hn::MulAdd(x, factor, hn::Sub(shifter, shifted));
  const V scale = hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<52>(hn::BitCast(bits, shifted)));
  // (2^rest - 1) / rest on |rest| <= 0.5
  const V ratio = Polynomial(rest, 1.52527167182199e-05, 0.000154613298731978, 0.00133336694640752,
                             0.0096180570370766, 0.0555041072758389, 0.240226509200513, 0.693147180581572);
  return hn::MulAdd(ratio, hn::Mul(rest, scale), addend == 0 ? scale : hn::Add(scale, Constant(x, addend)));
}

template <Vector V>
HWY_INLINE V Within(V x, double limit) {
  return AtLeast(AtMost(x, limit), -limit);
}

using OnFloat = On<DTypeSet{DType::kFloat32}>;

struct ExactExpOp : OnFloat {
  HWY_INLINE static auto Apply(auto any) {
    return InDoubles(Within(any, 110),
                     [](auto x) HWY_ATTR { return PowerOfTwoPlus(x, Constant(x, M_LOG2E), 0); });
  }
};

struct ExactSigmoidOp : OnFloat {
  HWY_INLINE static auto Apply(auto any) {
    return InDoubles(Within(any, 110), [](auto x) HWY_ATTR {
      return hn::Div(Constant(x, 1), PowerOfTwoPlus(x, Constant(x, -M_LOG2E), 1));
    });
  }
};

// The tanh form. Beyond the limit it is x, or rounds to -0.
struct ExactGeluTanhOp : OnFloat {
  HWY_INLINE static auto Apply(auto any) {
    constexpr double kLimit = 15;
    constexpr double kScale = -1.5957691216057308 * M_LOG2E;
    const auto within = InDoubles(Within(any, kLimit), [](auto x) HWY_ATTR {
      return hn::Div(x, PowerOfTwoPlus(x, Polynomial(hn::Mul(x, x), 0.044715 * kScale, kScale), 1));
    });
    return hn::IfThenElse(hn::Gt(any, Constant(any, kLimit)), any, within);
  }
};

struct ExactTanhOp : OnFloat {
  HWY_INLINE static auto Apply(auto any) {
    const auto magnitude = InDoubles(AtMost(hn::Abs(any), 10), [](auto x) HWY_ATTR {
      const auto grown = PowerOfTwoPlus(x, Constant(x, 2 * M_LOG2E), -1);
      return hn::Div(grown, hn::Add(grown, Constant(x, 2)));
    });
    return hn::CopySignToAbs(magnitude, any);
  }
};

struct ExactErfOp : OnFloat {
  HWY_INLINE static auto Apply(auto any) {
    return InDoubles(Within(any, 4), [](auto x) HWY_ATTR {
      // erf(x) / x, of x^2 / 8 - 1 from -1 to 1
      return hn::Mul(
          x, Polynomial(Polynomial(hn::Mul(x, x), 0.125, -1), 8.803185322522e-05, -0.00024381790273235,
                        0.00019944251690556, -0.00033636013928026, 0.0013626774755459, -0.0028911816446216,
                        0.0048210897350825, -0.0084007981257766, 0.014355054818169, -0.022553966153793,
                        0.033061823746785, -0.045746800044023, 0.059886270327722, -0.074730107280803,
                        0.09020908240706, -0.10771031868279, 0.13167511293802, -0.17657623529409,
                        0.35353099567015));
    });
  }
};

FOOTHILL_ON_RANGE(ExactLogOp, FLT_TRUE_MIN, FLT_MAX, std::log, InDoubles(x, [](auto wide) HWY_ATTR {
                    return hn::Log(hn::DFromV<decltype(wide)>(), wide);
                  }));
FOOTHILL_ON_RANGE(ExactSinOp, -39000, 39000, std::sin, InDoubles(x, [](auto wide) HWY_ATTR {
                    return KeepingZeros(wide, hn::Sin(hn::DFromV<decltype(wide)>(), wide));
                  }));
FOOTHILL_ON_RANGE(ExactCosOp, -39000, 39000, std::cos, InDoubles(x, [](auto wide) HWY_ATTR {
                    return hn::Cos(hn::DFromV<decltype(wide)>(), wide);
                  }));
FOOTHILL_ON_RANGE(ExactAtanOp, -FLT_MAX, FLT_MAX, std::atan, InDoubles(x, [](auto wide) HWY_ATTR {
                    return hn::Atan(hn::DFromV<decltype(wide)>(), wide);
                  }));

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(ExactExp, Family<ExactExpOp, 1>());
FOOTHILL_LOOPS(ExactLog, Family<ExactLogOp, 1>());
FOOTHILL_LOOPS(ExactSin, Family<ExactSinOp, 1>());
FOOTHILL_LOOPS(ExactCos, Family<ExactCosOp, 1>());
FOOTHILL_LOOPS(ExactAtan, Family<ExactAtanOp, 1>());
FOOTHILL_LOOPS(ExactTanh, Family<ExactTanhOp, 1>());
FOOTHILL_LOOPS(ExactErf, Family<ExactErfOp, 1>());
FOOTHILL_LOOPS(ExactSigmoid, Family<ExactSigmoidOp, 1>());
FOOTHILL_LOOPS(ExactGeluTanh, Family<ExactGeluTanhOp, 1>());

}  // namespace foothill::compute
