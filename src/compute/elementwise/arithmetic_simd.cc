// Element-wise arithmetic. Each operator is a functor (see loop_builder.h) and a line in kFamilies.
#include "compute/elementwise/families.h"
#include "compute/elementwise/family_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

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

constexpr DTypeSet kWords = {DType::kInt16, DType::kUInt16, DType::kInt32, DType::kUInt32};

struct OnFloats : Functor {
  static constexpr DTypeSet kTypes = kFloatTypes - DTypeSet{DType::kBFloat16};
};

struct OnWords : Functor {
  static constexpr DTypeSet kTypes = kWords;
};

struct OnBits : Functor {
  static constexpr DTypeSet kTypes = kWords | kIntegerTypes | DTypeSet{DType::kBool};
};

struct BitwiseAnd : OnBits {
  HWY_INLINE static auto Apply(auto a, auto b) { return a & b; }
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return MinOrNaN(a, b); }
};

struct BitwiseOr : OnBits {
  HWY_INLINE static auto Apply(auto a, auto b) { return a | b; }
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return MaxOrNaN(a, b); }
};

struct BitwiseXor : OnBits {
  HWY_INLINE static auto Apply(auto a, auto b) { return a ^ b; }
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return {(a.byte != 0) != (b.byte != 0)}; }
};

struct BitwiseNot : OnBits {
  HWY_INLINE static auto Apply(auto a) { return ~a; }
  HWY_INLINE static Bool Apply(Bool a) { return {a.byte == 0}; }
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

struct OnNumbers : Functor {
  static constexpr DTypeSet kTypes = OnFloats::kTypes | kIntegerTypes;
};

struct Magnitude : OnNumbers {
  HWY_INLINE static auto Apply(auto a) { return Abs(a); }
  HWY_INLINE static uint8_t Apply(uint8_t a) { return a; }
};

struct Negated : OnNumbers {
  HWY_INLINE static auto Apply(Vector auto a) { return Neg(a); }
  HWY_INLINE static auto Apply(std::integral auto a) { return Mul(a, static_cast<decltype(a)>(-1)); }
};

// 0 for NaN.
struct Signum : OnNumbers {
  HWY_INLINE static auto Apply(Vector auto a) {
    return IfThenElseZero(Gt(Abs(a), Constant(a, 0)), CopySign(Constant(a, 1), a));
  }
  HWY_INLINE static int Apply(std::integral auto a) { return a > 0 ? 1 : a != 0 ? -1 : 0; }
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
#define FOOTHILL_ROUNDING(Name, library, instruction)                          \
  struct Name : OnNumbers {                                                    \
    HWY_INLINE static auto Apply(Vector auto a) {                              \
      return HWY_TARGET == HWY_SCALAR ? EachLane(a, library) : instruction(a); \
    }                                                                          \
    HWY_INLINE static auto Apply(std::integral auto a) { return a; }           \
  }
FOOTHILL_ROUNDING(RoundedToEven, std::rint, Round);
FOOTHILL_ROUNDING(RoundedUp, std::ceil, Ceil);
FOOTHILL_ROUNDING(RoundedDown, std::floor, Floor);
FOOTHILL_ROUNDING(Truncated, std::trunc, Trunc);

struct Fraction : OnFloats {
  HWY_INLINE static auto Apply(auto a) { return Sub(a, Truncated::Apply(a)); }
};

// Finite values only.
struct ClampedToFloat16 : Functor {
  static constexpr DTypeSet kTypes = {DType::kFloat32};
  HWY_INLINE static auto Apply(auto a) {
    const auto largest = Constant(a, 65504);
    return IfThenElse(And(Gt(Abs(a), largest), Lt(Abs(a), Constant(a, HUGE_VAL))), CopySign(largest, a), a);
  }
};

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
    Family<RoundedUp, 1>("ceil"),
    Family<RoundedDown, 1>("floor"),
    Family<Truncated, 1>("trunc"),
    Family<Fraction, 1>("frac"),
    Family<Negated, 1>("negated"),
};

}  // namespace

constinit const Families kArithmeticLoops = kFamilies;

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
