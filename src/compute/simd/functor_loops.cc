// The element-wise operators. Each is a functor (see loop_builder.h) and a line in kFamilies.
#include "compute/simd/arithmetic.h"
#include "compute/simd/loop_builder.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

struct Functor {
  static constexpr int kParameters = 0;
};

// Subtraction too, with alpha negated.
struct ScaledSum {
  static constexpr DTypeSet kTypes = kArithmeticTypes;
  static constexpr int kParameters = 1;
  HWY_INLINE static auto Apply(auto a, auto b, auto alpha) { return MulAdd(alpha, b, a); }
};

struct Product : Functor {
  static constexpr DTypeSet kTypes = kArithmeticTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return Mul(a, b); }
};

struct Quotient : Functor {
  static constexpr DTypeSet kTypes = kFloatTypes | kComplexTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return Div(a, b); }
};

struct Larger : Functor {
  static constexpr DTypeSet kTypes = kRealTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return MaxOrNaN(a, b); }
};

struct Smaller : Functor {
  static constexpr DTypeSet kTypes = kRealTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return MinOrNaN(a, b); }
};

constexpr DTypeSet kSingleAndHalf = {DType::kFloat32, DType::kFloat16};
constexpr DTypeSet kWords = {DType::kInt16, DType::kUInt16, DType::kInt32, DType::kUInt32};

struct OnFloats : Functor {
  static constexpr DTypeSet kTypes = kSingleAndHalf;
};

struct OnWords : Functor {
  static constexpr DTypeSet kTypes = kWords;
};

struct BitwiseAnd : OnWords {
  HWY_INLINE static auto Apply(auto a, auto b) { return a & b; }
};

struct BitwiseOr : OnWords {
  HWY_INLINE static auto Apply(auto a, auto b) { return a | b; }
};

struct BitwiseXor : OnWords {
  HWY_INLINE static auto Apply(auto a, auto b) { return a ^ b; }
};

struct BitwiseNot : OnWords {
  HWY_INLINE static auto Apply(auto a) { return ~a; }
};

// Both shifts take 0 to 32 bits. A signed type keeps its sign when shifted right.
struct LeftShift : OnWords {
  HWY_INLINE static auto Apply(auto a, auto bits) { return static_cast<uint64_t>(a) << bits; }
};

struct RightShift : OnWords {
  HWY_INLINE static auto Apply(auto a, auto bits) { return static_cast<int64_t>(a) >> bits; }
};

struct LeakyRelu : OnFloats {
  HWY_INLINE static auto Apply(auto a, auto slope) {
    return IfThenElse(Lt(a, Constant(a, 0)), Mul(a, slope), a);
  }
};

struct Magnitude : Functor {
  static constexpr DTypeSet kTypes = kSingleAndHalf | DTypeSet{DType::kInt16, DType::kInt32};
  HWY_INLINE static auto Apply(auto a) { return Abs(a); }
};

// 0 for NaN.
struct Signum : OnFloats {
  HWY_INLINE static auto Apply(auto a) {
    return IfThenElseZero(Gt(Abs(a), Constant(a, 0)), CopySign(Constant(a, 1), a));
  }
};

struct SquareRoot : OnFloats {
  HWY_INLINE static auto Apply(auto a) { return Sqrt(a); }
};

struct Reciprocal : OnFloats {
  HWY_INLINE static auto Apply(auto a) { return Div(Constant(a, 1), a); }
};

struct ReciprocalRoot : OnFloats {
  HWY_INLINE static auto Apply(auto a) { return Reciprocal::Apply(Sqrt(a)); }
};

// Highway's scalar rounding goes through an integer, and loses the sign of zero.
struct RoundedToEven : OnFloats {
  HWY_INLINE static auto Apply(auto a) {
    return HWY_TARGET == HWY_SCALAR ? EachLane(a, std::rint) : Round(a);
  }
};

// Finite values only.
struct ClampedToFloat16 : Functor {
  static constexpr DTypeSet kTypes = {DType::kFloat32};
  HWY_INLINE static auto Apply(auto a) {
    const auto largest = Constant(a, 65504);
    return IfThenElse(And(Gt(Abs(a), largest), Lt(Abs(a), Constant(a, HUGE_VAL))), CopySign(largest, a), a);
  }
};

// Computed in double by the C library, so within 1 ULP.
template <double (*kFunction)(double)>
struct ByLibrary : OnFloats {
  HWY_INLINE static auto Apply(auto a) { return EachLane(a, kFunction); }
};

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The tanh form, written so that it cannot overflow.
double TanhGelu(double x) {
  const double gate = Sigmoid(1.5957691216057308 * (x + 0.044715 * x * x * x));
  return gate == 0 ? -0.0 : x * gate;
}

template <class Op, int kInputs>
consteval LoopFamily Family(std::string_view name) {
  LoopFamily family = {.name = name, .uniform = {}, .wide_second = {}};
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (Op::kTypes.Has(kDTypeOf<T>) && kInputs == 1) {
      family.uniform[dtype] = kLoopOf<Op, T, T>;
    } else if constexpr (Op::kTypes.Has(kDTypeOf<T>)) {
      family.uniform[dtype] = kLoopOf<Op, T, T, T>;
      family.wide_second[dtype] = kLoopOf<Op, T, T, Widened<T>>;
    }
  });
  return family;
}

constexpr LoopFamily kFamilies[] = {
    Family<ScaledSum, 2>("scaled_sum"),
    Family<Product, 2>("product"),
    Family<Quotient, 2>("quotient"),
    Family<Larger, 2>("larger"),
    Family<Smaller, 2>("smaller"),
    Family<BitwiseAnd, 2>("and"),
    Family<BitwiseOr, 2>("or"),
    Family<BitwiseXor, 2>("xor"),
    Family<LeftShift, 2>("shift_left"),
    Family<RightShift, 2>("shift_right"),
    Family<LeakyRelu, 2>("leaky_relu"),
    Family<BitwiseNot, 1>("not"),
    Family<Magnitude, 1>("abs"),
    Family<Signum, 1>("sign"),
    Family<SquareRoot, 1>("sqrt"),
    Family<Reciprocal, 1>("reciprocal"),
    Family<ReciprocalRoot, 1>("rsqrt"),
    Family<RoundedToEven, 1>("round"),
    Family<ClampedToFloat16, 1>("clamp_to_float16"),
    Family<ByLibrary<std::ceil>, 1>("ceil"),
    Family<ByLibrary<std::exp>, 1>("exp"),
    Family<ByLibrary<std::log>, 1>("log"),
    Family<ByLibrary<std::sin>, 1>("sin"),
    Family<ByLibrary<std::cos>, 1>("cos"),
    Family<ByLibrary<std::atan>, 1>("atan"),
    Family<ByLibrary<std::tanh>, 1>("tanh"),
    Family<ByLibrary<std::erf>, 1>("erf"),
    Family<ByLibrary<Sigmoid>, 1>("sigmoid"),
    Family<ByLibrary<TanhGelu>, 1>("tanh_gelu"),
};

}  // namespace

constinit const std::span<const LoopFamily> kFunctorLoops = kFamilies;

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
