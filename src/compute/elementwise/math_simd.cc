// Maths functions and activations. docs/operators/elementwise.md has their error bounds.
#include <hwy/contrib/math/math-inl.h>

#include <cfloat>

#include "compute/elementwise/activation_loops.h"
#include "compute/elementwise/binary_loops.h"
#include "compute/elementwise/family_simd.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

template <class V>
HWY_INLINE V ModerateExp2(V x) {
  const V whole = hn::Round(x);
  const hn::RebindToSigned<hn::DFromV<V>> di;
  const V scale =
      hn::BitCast(hn::DFromV<V>(), hn::ShiftLeft<23>(hn::Add(hn::NearestInt(whole), hn::Set(di, 127))));
  return hn::MulAdd(ModerateExpm1(hn::Mul(hn::Sub(x, whole), Constant(x, M_LN2))), scale, scale);
}

template <class V>
HWY_INLINE V ModerateCosh(V x) {
  const V grown = Exp(hn::Abs(x));
  return hn::Mul(hn::Add(grown, hn::Div(Constant(x, 1), grown)), Constant(x, 0.5));
}

FOOTHILL_ON_RANGE(LogOp, FLT_MIN, FLT_MAX, std::log, SplitLog<V>(x).Natural());
FOOTHILL_ON_RANGE(Log2Op, FLT_MIN, FLT_MAX, std::log2, SplitLog<V>(x).Binary());
FOOTHILL_ON_RANGE(Log10Op, FLT_MIN, FLT_MAX, std::log10, SplitLog<V>(x).Decimal());
FOOTHILL_ON_RANGE(Log1pOp, -0.999, 1e30, std::log1p, hn::Log1p(d, x));
FOOTHILL_ON_RANGE(Expm1Op, -87, 87, std::expm1, hn::CopySign(ModerateExpm1(x), x));
FOOTHILL_ON_RANGE(Exp2Op, -125, 126, std::exp2, ModerateExp2(x));
FOOTHILL_ON_RANGE(SinOp, -39000, 39000, std::sin, KeepingZeros(x, hn::Sin(d, x)));
FOOTHILL_ON_RANGE(CosOp, -39000, 39000, std::cos, hn::Cos(d, x));
FOOTHILL_ON_RANGE(TanOp, -39000, 39000, std::tan, KeepingZeros(x, hn::Div(hn::Sin(d, x), hn::Cos(d, x))));
FOOTHILL_ON_RANGE(AsinOp, -1, 1, std::asin, hn::Asin(d, x));
FOOTHILL_ON_RANGE(AcosOp, -1, 1, std::acos, hn::Acos(d, x));
FOOTHILL_ON_RANGE(AtanOp, -FLT_MAX, FLT_MAX, std::atan, hn::Atan(d, x));
FOOTHILL_ON_RANGE(SinhOp, -87, 87, std::sinh, hn::Sinh(d, x));
FOOTHILL_ON_RANGE(CoshOp, -87, 87, std::cosh, ModerateCosh(x));
FOOTHILL_ON_RANGE(AsinhOp, -1e18, 1e18, std::asinh, hn::Asinh(d, x));
FOOTHILL_ON_RANGE(AcoshOp, 1, 1e18, std::acosh, hn::Acosh(d, x));
FOOTHILL_ON_RANGE(AtanhOp, -0.999, 0.999, std::atanh, hn::Atanh(d, x));

// Models spend their time in most of these, so a half type is worth a loop of its own.
#define FOOTHILL_CALLS(Name, Base, function)                     \
  struct Name : Base {                                           \
    HWY_INLINE static auto Apply(auto x) { return function(x); } \
  }
FOOTHILL_CALLS(ExpOp, On<kFloatTypes>, Exp);
FOOTHILL_CALLS(TanhOp, On<kFloatTypes>, Tanh);
FOOTHILL_CALLS(SigmoidOp, On<kFloatTypes>, Sigmoid);
FOOTHILL_CALLS(SiluOp, On<kFloatTypes>, Silu);
FOOTHILL_CALLS(GeluOp, On<kFloatTypes>, ErfGelu);
FOOTHILL_CALLS(GeluTanhOp, On<kFloatTypes>, TanhGelu);
FOOTHILL_CALLS(ErfOp, On<kWideFloats>, Erf);

struct FastGeluOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto x, auto beta) { return Mul(x, Sigmoid(Mul(x, beta))); }
};

// As in PyTorch, the lower limit wins.
struct LogitOp : On<kWideFloats, 2> {
  HWY_INLINE static auto Apply(auto any, auto low, auto high) {
    const auto x = IfThenElse(Lt(any, low), low, IfThenElse(Gt(any, high), high, any));
    return LogOp::Apply(Div(x, Sub(Constant(x, 1), x)));
  }
};

// tanh(log(1 + e^x)) is n / (n + 2), with n = e^x * (e^x + 2).
struct MishOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto x) {
    const auto two = Constant(x, 2);
    const auto grown = Exp(AtMost(x, 40));
    const auto n = Mul(grown, Add(grown, two));
    return Mul(x, Div(n, Add(n, two)));
  }
};

struct HardsigmoidOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto x) {
    return Div(AtMost(AtLeast(Add(x, Constant(x, 3)), 0), 6), Constant(x, 6));
  }
};

struct HardswishOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto x) { return Mul(x, HardsigmoidOp::Apply(x)); }
};

struct EluOp : On<kWideFloats, 3> {
  HWY_INLINE static auto Apply(auto x, auto alpha, auto scale, auto input_scale) {
    // A zero stays on the linear side, where an infinite alpha cannot make it NaN.
    const auto is_linear = Ge(x, Constant(x, 0));
    const auto below = Expm1Op::Apply(AtLeast(IfThenZeroElse(is_linear, Mul(x, input_scale)), -80));
    return IfThenElse(is_linear, Mul(x, scale), Mul(below, Mul(alpha, scale)));
  }
};

// log(1 + e^y) is max(y, 0) + log(1 + e^-|y|), in which nothing overflows.
struct SoftplusOp : On<kWideFloats, 2> {
  HWY_INLINE static auto Apply(auto x, auto beta, auto threshold) {
    const auto y = Mul(x, beta);
    return IfThenElse(Gt(y, threshold), x, Div(Add(AtLeast(y, 0), Log1pOp::Apply(Exp(Neg(Abs(y))))), beta));
  }
};

struct LogAddExpOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto a, auto b) {
    const auto gap = IfThenZeroElse(Eq(a, b), Abs(Sub(a, b)));  // equal infinities have no difference
    return Add(MaxOrNaN(a, b), Log1pOp::Apply(Exp(Neg(gap))));
  }
};

struct LogAddExp2Op : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto a, auto b) {
    const auto gap = IfThenZeroElse(Eq(a, b), Abs(Sub(a, b)));
    return MulAdd(Log1pOp::Apply(Exp(Mul(gap, Constant(a, -M_LN2)))), Constant(a, M_LOG2E), MaxOrNaN(a, b));
  }
};

// 0 where a is 0, unless b is NaN.
struct XLogYOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto a, auto b) {
    return IfThenZeroElse(AndNot(IsNaN(b), Eq(a, Constant(a, 0))), Mul(a, LogOp::Apply(b)));
  }
};

struct HardshrinkOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto x, auto limit) { return IfThenZeroElse(Le(Abs(x), limit), x); }
};

struct SoftshrinkOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto x, auto limit) {
    return IfThenZeroElse(Le(Abs(x), limit), Sub(x, CopySign(limit, x)));
  }
};

struct PreluOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto x, auto slope) {
    return IfThenElse(Gt(x, Constant(x, 0)), x, Mul(x, slope));
  }
};

struct NanToNumOp : On<kWideFloats, 3> {
  HWY_INLINE static auto Apply(auto x, auto for_nan, auto for_high, auto for_low) {
    const auto finite = IfThenElse(Eq(x, Constant(x, HUGE_VAL)), for_high,
                                   IfThenElse(Eq(x, Constant(x, -HUGE_VAL)), for_low, x));
    return IfThenElse(IsNaN(x), for_nan, finite);
  }
};

// From the nearer end, so that weights of 0 and 1 give the ends exactly.
struct LerpOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto start, auto end, auto weight) {
    const auto is_near = Lt(Abs(weight), Constant(weight, 0.5));
    return MulAdd(IfThenElse(is_near, weight, Sub(weight, Constant(weight, 1))), Sub(end, start),
                  IfThenElse(is_near, start, end));
  }
};

struct AddcmulOp : On<kWideFloats | kIntegerTypes, 1> {
  HWY_INLINE static auto Apply(auto a, auto b, auto c, auto factor) { return MulAdd(Mul(factor, b), c, a); }
};

struct AddcdivOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto a, auto b, auto c, auto factor) { return Add(a, Div(Mul(factor, b), c)); }
};

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(Exp, Family<ExpOp, 1>());
FOOTHILL_LOOPS(Exp2, Family<Exp2Op, 1>());
FOOTHILL_LOOPS(Expm1, Family<Expm1Op, 1>());
FOOTHILL_LOOPS(Log, Family<LogOp, 1>());
FOOTHILL_LOOPS(Log2, Family<Log2Op, 1>());
FOOTHILL_LOOPS(Log10, Family<Log10Op, 1>());
FOOTHILL_LOOPS(Log1p, Family<Log1pOp, 1>());
FOOTHILL_LOOPS(Erf, Family<ErfOp, 1>());
FOOTHILL_LOOPS(Sin, Family<SinOp, 1>());
FOOTHILL_LOOPS(Cos, Family<CosOp, 1>());
FOOTHILL_LOOPS(Tan, Family<TanOp, 1>());
FOOTHILL_LOOPS(Asin, Family<AsinOp, 1>());
FOOTHILL_LOOPS(Acos, Family<AcosOp, 1>());
FOOTHILL_LOOPS(Atan, Family<AtanOp, 1>());
FOOTHILL_LOOPS(Sinh, Family<SinhOp, 1>());
FOOTHILL_LOOPS(Cosh, Family<CoshOp, 1>());
FOOTHILL_LOOPS(Tanh, Family<TanhOp, 1>());
FOOTHILL_LOOPS(Asinh, Family<AsinhOp, 1>());
FOOTHILL_LOOPS(Acosh, Family<AcoshOp, 1>());
FOOTHILL_LOOPS(Atanh, Family<AtanhOp, 1>());
FOOTHILL_LOOPS(Sigmoid, Family<SigmoidOp, 1>());
FOOTHILL_LOOPS(Silu, Family<SiluOp, 1>());
FOOTHILL_LOOPS(Gelu, Family<GeluOp, 1>());
FOOTHILL_LOOPS(GeluTanh, Family<GeluTanhOp, 1>());
FOOTHILL_LOOPS(FastGelu, Family<FastGeluOp, 1>());
FOOTHILL_LOOPS(Logit, Family<LogitOp, 1>());
FOOTHILL_LOOPS(Mish, Family<MishOp, 1>());
FOOTHILL_LOOPS(Hardsigmoid, Family<HardsigmoidOp, 1>());
FOOTHILL_LOOPS(Hardswish, Family<HardswishOp, 1>());
FOOTHILL_LOOPS(Elu, Family<EluOp, 1>());
FOOTHILL_LOOPS(Softplus, Family<SoftplusOp, 1>());
FOOTHILL_LOOPS(Hardshrink, Family<HardshrinkOp, 1>());
FOOTHILL_LOOPS(Softshrink, Family<SoftshrinkOp, 1>());
FOOTHILL_LOOPS(NanToNum, Family<NanToNumOp, 1>());
FOOTHILL_LOOPS(Prelu, Family<PreluOp, 2>());
FOOTHILL_LOOPS(LogAddExp, Family<LogAddExpOp, 2>());
FOOTHILL_LOOPS(LogAddExp2, Family<LogAddExp2Op, 2>());
FOOTHILL_LOOPS(XLogY, Family<XLogYOp, 2>());
FOOTHILL_LOOPS(Lerp, Family<LerpOp, 3>());
FOOTHILL_LOOPS(Addcmul, Family<AddcmulOp, 3>());
FOOTHILL_LOOPS(Addcdiv, Family<AddcdivOp, 3>());

}  // namespace foothill::compute
