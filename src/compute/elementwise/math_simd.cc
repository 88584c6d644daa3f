// Maths functions and activations. Where a family here lacks a dtype, that of scalar_loops.cc serves.
#include <hwy/contrib/math/math-inl.h>

#include <cfloat>

#include "compute/elementwise/families.h"
#include "compute/elementwise/family_simd.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// `quick` is right only where `is_in_range`. The other lanes, which are rare, go through the library.
template <Vector V, class Mask>
HWY_INLINE V Mended(V quick, Mask is_in_range, V x, double (*library)(double)) {
  if constexpr (FloatVector<V> && HWY_TARGET != HWY_SCALAR) {
    if (HWY_LIKELY(hn::AllTrue(hn::DFromV<V>(), is_in_range))) return quick;
    return hn::IfThenElse(is_in_range, quick, EachLane(x, library));
  } else {
    return EachLane(x, library);
  }
}

template <Vector V>
HWY_INLINE auto Between(V x, double low, double high) {
  return hn::And(hn::Ge(x, Constant(x, low)), hn::Le(x, Constant(x, high)));
}

struct OnFloat32 : Functor {
  static constexpr DTypeSet kTypes = {DType::kFloat32};
};

struct OnWideFloats : Functor {
  static constexpr DTypeSet kTypes = kFloatTypes - kHalfTypes;
};

// For those that models spend their time in, a half type is worth a loop of its own.
struct OnFloats : Functor {
  static constexpr DTypeSet kTypes = kFloatTypes;
};

template <int kCount>
struct WithParameters : OnWideFloats {
  static constexpr int kParameters = kCount;
};

// `formula` sees only values in the range, in `x`, and their tag, in `d`.
#define FOOTHILL_ON_RANGE(Name, low, high, library, formula)              \
  struct Name : OnFloat32 {                                               \
    template <class V>                                                    \
    HWY_INLINE static V Apply(V any) {                                    \
      if constexpr (!FloatVector<V> || HWY_TARGET == HWY_SCALAR) {        \
        return EachLane(any, library);                                    \
      } else {                                                            \
        [[maybe_unused]] const hn::DFromV<V> d;                           \
        const auto is_in_range = Between(any, low, high);                 \
        const V x = hn::IfThenElse(is_in_range, any, Constant(any, low)); \
        return Mended(formula, is_in_range, any, library);                \
      }                                                                   \
    }                                                                     \
  }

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

FOOTHILL_ON_RANGE(NaturalLog, FLT_MIN, FLT_MAX, std::log, SplitLog<V>(x).Natural());
FOOTHILL_ON_RANGE(BinaryLog, FLT_MIN, FLT_MAX, std::log2, SplitLog<V>(x).Binary());
FOOTHILL_ON_RANGE(DecimalLog, FLT_MIN, FLT_MAX, std::log10, SplitLog<V>(x).Decimal());
FOOTHILL_ON_RANGE(LogOfOnePlus, -0.999, 1e30, std::log1p, hn::Log1p(d, x));
FOOTHILL_ON_RANGE(ExpMinusOne, -87, 87, std::expm1, hn::CopySign(ModerateExpm1(x), x));
FOOTHILL_ON_RANGE(PowerOfTwo, -125, 126, std::exp2, ModerateExp2(x));
FOOTHILL_ON_RANGE(Sine, -39000, 39000, std::sin, hn::Sin(d, x));
FOOTHILL_ON_RANGE(Cosine, -39000, 39000, std::cos, hn::Cos(d, x));
FOOTHILL_ON_RANGE(Tangent, -39000, 39000, std::tan, hn::Div(hn::Sin(d, x), hn::Cos(d, x)));
FOOTHILL_ON_RANGE(ArcSine, -1, 1, std::asin, hn::Asin(d, x));
FOOTHILL_ON_RANGE(ArcCosine, -1, 1, std::acos, hn::Acos(d, x));
FOOTHILL_ON_RANGE(ArcTangent, -FLT_MAX, FLT_MAX, std::atan, hn::Atan(d, x));
FOOTHILL_ON_RANGE(HyperbolicSine, -87, 87, std::sinh, hn::Sinh(d, x));
FOOTHILL_ON_RANGE(HyperbolicCosine, -87, 87, std::cosh, ModerateCosh(x));
FOOTHILL_ON_RANGE(AreaSine, -1e18, 1e18, std::asinh, hn::Asinh(d, x));
FOOTHILL_ON_RANGE(AreaCosine, 1, 1e18, std::acosh, hn::Acosh(d, x));
FOOTHILL_ON_RANGE(AreaTangent, -0.999, 0.999, std::atanh, hn::Atanh(d, x));

#define FOOTHILL_CALLS(Name, Base, function)                     \
  struct Name : Base {                                           \
    HWY_INLINE static auto Apply(auto x) { return function(x); } \
  }
FOOTHILL_CALLS(Exponential, OnFloats, Exp);
FOOTHILL_CALLS(HyperbolicTangent, OnFloats, Tanh);
FOOTHILL_CALLS(Logistic, OnFloats, Sigmoid);
FOOTHILL_CALLS(Swish, OnFloats, Silu);
FOOTHILL_CALLS(GeluByErf, OnFloats, ErfGelu);
FOOTHILL_CALLS(GeluByTanh, OnFloats, TanhGelu);
FOOTHILL_CALLS(ErrorFunction, OnWideFloats, Erf);

// tanh(log(1 + e^x)) is n / (n + 2), with n = e^x * (e^x + 2).
struct Mish : OnWideFloats {
  HWY_INLINE static auto Apply(auto x) {
    const auto two = Constant(x, 2);
    const auto grown = Exp(AtMost(x, 40));
    const auto n = Mul(grown, Add(grown, two));
    return Mul(x, Div(n, Add(n, two)));
  }
};

struct HardSigmoid : OnWideFloats {
  HWY_INLINE static auto Apply(auto x) {
    return Div(AtMost(AtLeast(Add(x, Constant(x, 3)), 0), 6), Constant(x, 6));
  }
};

struct HardSwish : OnWideFloats {
  HWY_INLINE static auto Apply(auto x) { return Mul(x, HardSigmoid::Apply(x)); }
};

struct Elu : WithParameters<3> {
  HWY_INLINE static auto Apply(auto x, auto alpha, auto scale, auto input_scale) {
    // A zero stays on the linear side, where an infinite alpha cannot make it NaN.
    const auto is_linear = Ge(x, Constant(x, 0));
    const auto below = ExpMinusOne::Apply(AtLeast(IfThenZeroElse(is_linear, Mul(x, input_scale)), -80));
    return IfThenElse(is_linear, Mul(x, scale), Mul(below, Mul(alpha, scale)));
  }
};

// log(1 + e^y) is max(y, 0) + log(1 + e^-|y|), in which nothing overflows.
struct Softplus : WithParameters<2> {
  HWY_INLINE static auto Apply(auto x, auto beta, auto threshold) {
    const auto y = Mul(x, beta);
    return IfThenElse(Gt(y, threshold), x,
                      Div(Add(AtLeast(y, 0), LogOfOnePlus::Apply(Exp(Neg(Abs(y))))), beta));
  }
};

struct LogOfExpSum : OnWideFloats {
  HWY_INLINE static auto Apply(auto a, auto b) {
    const auto gap = IfThenZeroElse(Eq(a, b), Abs(Sub(a, b)));  // equal infinities have no difference
    return Add(MaxOrNaN(a, b), LogOfOnePlus::Apply(Exp(Neg(gap))));
  }
};

struct TimesLog : OnWideFloats {
  HWY_INLINE static auto Apply(auto a, auto b) {
    return IfThenZeroElse(AndNot(IsNaN(b), Eq(a, Constant(a, 0))), Mul(a, NaturalLog::Apply(b)));
  }
};

struct HardShrink : WithParameters<1> {
  HWY_INLINE static auto Apply(auto x, auto limit) { return IfThenZeroElse(Le(Abs(x), limit), x); }
};

struct SoftShrink : WithParameters<1> {
  HWY_INLINE static auto Apply(auto x, auto limit) {
    return IfThenZeroElse(Le(Abs(x), limit), Sub(x, CopySign(limit, x)));
  }
};

struct Prelu : OnWideFloats {
  HWY_INLINE static auto Apply(auto x, auto slope) {
    return IfThenElse(Gt(x, Constant(x, 0)), x, Mul(x, slope));
  }
};

struct NanToNumber : WithParameters<3> {
  HWY_INLINE static auto Apply(auto x, auto for_nan, auto for_high, auto for_low) {
    const auto finite = IfThenElse(Eq(x, Constant(x, HUGE_VAL)), for_high,
                                   IfThenElse(Eq(x, Constant(x, -HUGE_VAL)), for_low, x));
    return IfThenElse(IsNaN(x), for_nan, finite);
  }
};

// From the nearer end, so that weights of 0 and 1 give the ends exactly.
struct Interpolated : OnWideFloats {
  HWY_INLINE static auto Apply(auto start, auto end, auto weight) {
    const auto is_near = Lt(Abs(weight), Constant(weight, 0.5));
    return MulAdd(IfThenElse(is_near, weight, Sub(weight, Constant(weight, 1))), Sub(end, start),
                  IfThenElse(is_near, start, end));
  }
};

struct PlusProduct {
  static constexpr DTypeSet kTypes = (kFloatTypes - kHalfTypes) | kIntegerTypes;
  static constexpr int kParameters = 1;
  HWY_INLINE static auto Apply(auto a, auto b, auto c, auto factor) { return MulAdd(Mul(factor, b), c, a); }
};

struct PlusQuotient : WithParameters<1> {
  HWY_INLINE static auto Apply(auto a, auto b, auto c, auto factor) { return Add(a, Div(Mul(factor, b), c)); }
};

constexpr LoopFamily kFamilies[] = {
    Family<Exponential, 1>("exp"),
    Family<HyperbolicTangent, 1>("tanh"),
    Family<Logistic, 1>("sigmoid"),
    Family<Swish, 1>("silu"),
    Family<GeluByErf, 1>("erf_gelu"),
    Family<GeluByTanh, 1>("tanh_gelu"),
    Family<ErrorFunction, 1>("erf"),
    Family<NaturalLog, 1>("log"),
    Family<BinaryLog, 1>("log2"),
    Family<DecimalLog, 1>("log10"),
    Family<LogOfOnePlus, 1>("log1p"),
    Family<ExpMinusOne, 1>("expm1"),
    Family<PowerOfTwo, 1>("exp2"),
    Family<Sine, 1>("sin"),
    Family<Cosine, 1>("cos"),
    Family<Tangent, 1>("tan"),
    Family<ArcSine, 1>("asin"),
    Family<ArcCosine, 1>("acos"),
    Family<ArcTangent, 1>("atan"),
    Family<HyperbolicSine, 1>("sinh"),
    Family<HyperbolicCosine, 1>("cosh"),
    Family<AreaSine, 1>("asinh"),
    Family<AreaCosine, 1>("acosh"),
    Family<AreaTangent, 1>("atanh"),
    Family<Mish, 1>("mish"),
    Family<HardSigmoid, 1>("hard_sigmoid"),
    Family<HardSwish, 1>("hard_swish"),
    Family<Elu, 1>("elu"),
    Family<Softplus, 1>("softplus"),
    Family<HardShrink, 1>("hard_shrink"),
    Family<SoftShrink, 1>("soft_shrink"),
    Family<NanToNumber, 1>("nan_to_number"),
    Family<Prelu, 2>("prelu"),
    Family<LogOfExpSum, 2>("log_add_exp"),
    Family<TimesLog, 2>("times_log"),
    Family<Interpolated, 3>("lerp"),
    Family<PlusProduct, 3>("plus_product"),
    Family<PlusQuotient, 3>("plus_quotient"),
};

}  // namespace

constinit const Families kMathLoops = kFamilies;

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
