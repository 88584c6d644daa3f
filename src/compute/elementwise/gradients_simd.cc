// The gradients of activations, each in one pass.
#include "compute/elementwise/activation_loops.h"
#include "compute/elementwise/family_simd.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// sigmoid(x) and its derivative, which has no cancellation in this form.
template <Vector V>
HWY_INLINE Results<V, 2> SigmoidAndSlope(V x) {
  V small = Neg(Abs(x));
  if constexpr (FloatVector<V>) {
    small = ExpOfNonPositive(small);
  } else {
    small = Exp(small);
  }
  const V upper = Div(Constant(x, 1), Add(Constant(x, 1), small));
  const V lower = Mul(small, upper);
  return {{IfThenElse(Lt(x, Constant(x, 0)), lower, upper), Mul(lower, upper)}};
}

struct SigmoidBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto y) { return Mul(Mul(grad, Sub(Constant(y, 1), y)), y); }
};

struct TanhBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto y) { return Mul(grad, NegMulAdd(y, y, Constant(y, 1))); }
};

struct SiluBackwardOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto beta) {
    const auto scaled = Mul(x, beta);
    const auto gate = SigmoidAndSlope(scaled);
    return Mul(grad, MulAdd(scaled, gate.values[1], gate.values[0]));
  }
};

// Beyond this the slope of either GELU is 0 or 1 even in float64, and a power of x might overflow.
constexpr double kGeluIsLinearFrom = 40;

struct GeluBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto any) {
    const auto x = AtLeast(AtMost(any, kGeluIsLinearFrom), -kGeluIsLinearFrom);
    const auto tail = TailOfGelu(x);
    const auto density = Exp(Mul(Mul(x, Constant(x, -0.5)), x));
    return Mul(grad, MulAdd(Mul(x, Constant(x, M_2_SQRTPI * M_SQRT1_2 / 2)), density,
                            IfThenElse(Lt(x, Constant(x, 0)), tail, Sub(Constant(x, 1), tail))));
  }
};

struct GeluTanhBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto any) {
    constexpr double kScale = 1.5957691216057308;
    const auto x = AtLeast(AtMost(any, kGeluIsLinearFrom), -kGeluIsLinearFrom);
    const auto square = Mul(x, x);
    const auto gate = SigmoidAndSlope(Mul(x, Polynomial(square, 0.044715 * kScale, kScale)));
    const auto inner = Mul(x, Polynomial(square, 3 * 0.044715 * kScale, kScale));
    return Mul(grad, MulAdd(inner, gate.values[1], gate.values[0]));
  }
};

// The gate is n / (n + 2), with n = e^x * (e^x + 2). Its derivative is 4 * e^x * (e^x + 1) / (n + 2)^2.
struct MishBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto any) {
    const auto x = AtMost(any, 40);
    const auto grown = Exp(x);
    const auto n = Mul(grown, Add(grown, Constant(x, 2)));
    const auto inverse = Div(Constant(x, 1), Add(n, Constant(x, 2)));
    const auto slope = Mul(Mul(Mul(grown, Polynomial(grown, 4, 4)), inverse), inverse);
    return Mul(grad, MulAdd(x, slope, Mul(n, inverse)));
  }
};

struct SoftplusBackwardOp : On<kWideFloats, 2> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto beta, auto threshold) {
    const auto scaled = Mul(x, beta);
    return IfThenElse(Gt(scaled, threshold), grad, Mul(grad, Sigmoid(scaled)));
  }
};

template <bool kOfResult>
struct EluBackwardOp : On<kWideFloats, 3> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto alpha, auto scale, auto input_scale) {
    const auto depth = Mul(alpha, scale);
    const auto curve = kOfResult ? Add(x, depth) : Mul(depth, Exp(Mul(x, input_scale)));
    return Mul(grad, IfThenElse(Le(x, Constant(x, 0)), Mul(input_scale, curve), scale));
  }
};

struct ThresholdBackwardOp : On<kWideFloats | DTypeSet{DType::kInt64}, 1> {
  HWY_INLINE static auto Apply(Vector auto grad, auto x, auto limit) {
    return IfThenZeroElse(Le(x, limit), grad);
  }
  HWY_INLINE static int64_t Apply(int64_t grad, int64_t x, int64_t limit) { return x <= limit ? 0 : grad; }
};

struct HardtanhBackwardOp : On<kWideFloats, 3> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto low, auto high, auto slope) {
    return IfThenElseZero(And(Gt(x, low), Lt(x, high)), Mul(grad, slope));
  }
};

struct HardswishBackwardOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto end) {
    const auto curved = Mul(grad, Add(Div(x, Constant(x, 3)), Constant(x, 0.5)));
    return IfThenZeroElse(Le(x, Neg(end)), IfThenElse(Lt(x, end), curved, grad));
  }
};

struct HardshrinkBackwardOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto limit) {
    return IfThenZeroElse(Le(Abs(x), limit), grad);
  }
};

struct PreluBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto slope) {
    return IfThenElse(Gt(x, Constant(x, 0)), grad, Mul(grad, slope));
  }
};

struct PreluWeightTermsOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto x) {
    return IfThenZeroElse(Gt(x, Constant(x, 0)), Mul(grad, x));
  }
};

struct LogitGradOp : On<kWideFloats, 3> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto low, auto high, auto outside) {
    return IfThenElse(Or(Lt(x, low), Gt(x, high)), outside, Div(grad, Mul(x, Sub(Constant(x, 1), x))));
  }
};

// Narrower integers are widened on their way in.
consteval LoopFamily ThresholdBackwardFamily() {
  LoopFamily family = Family<ThresholdBackwardOp, 2>();
  for (const DType dtype : {DType::kInt8, DType::kInt16, DType::kInt32, DType::kUInt8})
    family.uniform[dtype] = family.uniform[DType::kInt64];
  return family;
}

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(SigmoidBackward, Family<SigmoidBackwardOp, 2>());
FOOTHILL_LOOPS(TanhBackward, Family<TanhBackwardOp, 2>());
FOOTHILL_LOOPS(SiluBackward, Family<SiluBackwardOp, 2>());
FOOTHILL_LOOPS(GeluBackward, Family<GeluBackwardOp, 2>());
FOOTHILL_LOOPS(GeluTanhBackward, Family<GeluTanhBackwardOp, 2>());
FOOTHILL_LOOPS(MishBackward, Family<MishBackwardOp, 2>());
FOOTHILL_LOOPS(SoftplusBackward, Family<SoftplusBackwardOp, 2>());
FOOTHILL_LOOPS(EluBackward, Family<EluBackwardOp<false>, 2>());
FOOTHILL_LOOPS(EluBackwardOfResult, Family<EluBackwardOp<true>, 2>());
FOOTHILL_LOOPS(ThresholdBackward, ThresholdBackwardFamily());
FOOTHILL_LOOPS(HardtanhBackward, Family<HardtanhBackwardOp, 2>());
FOOTHILL_LOOPS(HardswishBackward, Family<HardswishBackwardOp, 2>());
FOOTHILL_LOOPS(HardshrinkBackward, Family<HardshrinkBackwardOp, 2>());
FOOTHILL_LOOPS(PreluBackward, Family<PreluBackwardOp, 3>());
FOOTHILL_LOOPS(PreluWeightTerms, Family<PreluWeightTermsOp, 2>());
FOOTHILL_LOOPS(LogitGrad, Family<LogitGradOp, 2>());

}  // namespace foothill::compute
