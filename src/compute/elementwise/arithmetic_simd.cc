// Element-wise arithmetic. Each operator is a functor (see loop_builder.h) and a line at the end.
#include "compute/elementwise/family_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// a + alpha * b, rounded once where the instruction set has a fused multiply-add.
struct AddOp : On<kArithmeticTypes, 1> {
  HWY_INLINE static auto Apply(auto a, auto b, auto alpha) { return MulAdd(alpha, b, a); }
};

struct MulOp : On<kArithmeticTypes> {
  HWY_INLINE static auto Apply(auto a, auto b) { return Mul(a, b); }
};

struct DivOp : On<kFloatTypes | kComplexTypes> {
  HWY_INLINE static auto Apply(auto a, auto b) { return Div(a, b); }
};

// NaN if either is, as for the minimum.
struct MaximumOp : On<kRealTypes> {
  HWY_INLINE static auto Apply(auto a, auto b) { return MaxOrNaN(a, b); }
};

struct MinimumOp : On<kRealTypes> {
  HWY_INLINE static auto Apply(auto a, auto b) { return MinOrNaN(a, b); }
};

constexpr DTypeSet kWords = {DType::kInt16, DType::kUInt16, DType::kInt32, DType::kUInt32};

constexpr DTypeSet kBits = kWords | kIntegerTypes | DTypeSet{DType::kBool};
// Kernels call these on float16 itself.
constexpr DTypeSet kKernelFloats = kFloatTypes - DTypeSet{DType::kBFloat16};
constexpr DTypeSet kKernelNumbers = kKernelFloats | kIntegerTypes;

struct BitwiseAndOp : On<kBits> {
  HWY_INLINE static auto Apply(auto a, auto b) { return a & b; }
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return MinOrNaN(a, b); }
};

struct BitwiseOrOp : On<kBits> {
  HWY_INLINE static auto Apply(auto a, auto b) { return a | b; }
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return MaxOrNaN(a, b); }
};

struct BitwiseXorOp : On<kBits> {
  HWY_INLINE static auto Apply(auto a, auto b) { return a ^ b; }
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return {(a.byte != 0) != (b.byte != 0)}; }
};

struct BitwiseNotOp : On<kBits> {
  HWY_INLINE static auto Apply(auto a) { return ~a; }
  HWY_INLINE static Bool Apply(Bool a) { return {a.byte == 0}; }
};

// Both shifts take 0 to 32 bits. A signed type keeps its sign when shifted right.
struct ShiftLeftOp : On<kWords> {
  HWY_INLINE static auto Apply(auto a, auto bits) { return static_cast<uint64_t>(a) << bits; }
};

struct ShiftRightOp : On<kWords> {
  HWY_INLINE static auto Apply(auto a, auto bits) { return static_cast<int64_t>(a) >> bits; }
};

struct LeakyReluOp : On<kKernelFloats> {
  HWY_INLINE static auto Apply(auto a, auto slope) {
    return IfThenElse(Lt(a, Constant(a, 0)), Mul(a, slope), a);
  }
};

struct AbsOp : On<kKernelNumbers> {
  HWY_INLINE static auto Apply(auto a) { return Abs(a); }
  HWY_INLINE static uint8_t Apply(uint8_t a) { return a; }
};

struct NegOp : On<kKernelNumbers> {
  HWY_INLINE static auto Apply(Vector auto a) { return Neg(a); }
  HWY_INLINE static auto Apply(std::integral auto a) { return Mul(a, static_cast<decltype(a)>(-1)); }
};

// 0 for NaN.
struct SignOp : On<kKernelNumbers> {
  HWY_INLINE static auto Apply(Vector auto a) {
    return IfThenElseZero(Gt(Abs(a), Constant(a, 0)), CopySign(Constant(a, 1), a));
  }
  HWY_INLINE static int Apply(std::integral auto a) { return a > 0 ? 1 : a != 0 ? -1 : 0; }
};

struct SqrtOp : On<kKernelFloats> {
  HWY_INLINE static auto Apply(auto a) { return Sqrt(a); }
};

struct ReciprocalOp : On<kKernelFloats> {
  HWY_INLINE static auto Apply(auto a) { return Div(Constant(a, 1), a); }
};

struct CubeOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto a) { return Mul(Mul(a, a), a); }
};

struct RsqrtOp : On<kKernelFloats> {
  HWY_INLINE static auto Apply(auto a) { return ReciprocalOp::Apply(Sqrt(a)); }
};

// Highway's scalar rounding goes through an integer, and loses the sign of zero.
#define FOOTHILL_ROUNDING(Name, library, instruction)                          \
  struct Name : On<kKernelNumbers> {                                           \
    HWY_INLINE static auto Apply(Vector auto a) {                              \
      return HWY_TARGET == HWY_SCALAR ? EachLane(a, library) : instruction(a); \
    }                                                                          \
    HWY_INLINE static auto Apply(std::integral auto a) { return a; }           \
  }
FOOTHILL_ROUNDING(RoundOp, std::rint, Round);
FOOTHILL_ROUNDING(CeilOp, std::ceil, Ceil);
FOOTHILL_ROUNDING(FloorOp, std::floor, Floor);
FOOTHILL_ROUNDING(TruncOp, std::trunc, Trunc);

struct FracOp : On<kKernelFloats> {
  HWY_INLINE static auto Apply(auto a) { return Sub(a, TruncOp::Apply(a)); }
};

// Finite values only.
struct ClampToFloat16Op : On<DTypeSet{DType::kFloat32}> {
  HWY_INLINE static auto Apply(auto a) {
    const auto largest = Constant(a, 65504);
    return IfThenElse(And(Gt(Abs(a), largest), Lt(Abs(a), Constant(a, HUGE_VAL))), CopySign(largest, a), a);
  }
};

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(Add, Family<AddOp, 2>());
FOOTHILL_LOOPS(Mul, Family<MulOp, 2>());
FOOTHILL_LOOPS(Div, Family<DivOp, 2>());
FOOTHILL_LOOPS(Maximum, Family<MaximumOp, 2>());
FOOTHILL_LOOPS(Minimum, Family<MinimumOp, 2>());
FOOTHILL_LOOPS(BitwiseAnd, Family<BitwiseAndOp, 2>());
FOOTHILL_LOOPS(BitwiseOr, Family<BitwiseOrOp, 2>());
FOOTHILL_LOOPS(BitwiseXor, Family<BitwiseXorOp, 2>());
FOOTHILL_LOOPS(ShiftLeft, Family<ShiftLeftOp, 2>());
FOOTHILL_LOOPS(ShiftRight, Family<ShiftRightOp, 2>());
FOOTHILL_LOOPS(LeakyRelu, Family<LeakyReluOp, 2>());
FOOTHILL_LOOPS(BitwiseNot, Family<BitwiseNotOp, 1>());
FOOTHILL_LOOPS(Abs, Family<AbsOp, 1>());
FOOTHILL_LOOPS(Neg, Family<NegOp, 1>());
FOOTHILL_LOOPS(Sign, Family<SignOp, 1>());
FOOTHILL_LOOPS(Sqrt, Family<SqrtOp, 1>());
FOOTHILL_LOOPS(Cube, Family<CubeOp, 1>());
FOOTHILL_LOOPS(Rsqrt, Family<RsqrtOp, 1>());
FOOTHILL_LOOPS(Reciprocal, Family<ReciprocalOp, 1>());
FOOTHILL_LOOPS(Round, Family<RoundOp, 1>());
FOOTHILL_LOOPS(Ceil, Family<CeilOp, 1>());
FOOTHILL_LOOPS(Floor, Family<FloorOp, 1>());
FOOTHILL_LOOPS(Trunc, Family<TruncOp, 1>());
FOOTHILL_LOOPS(Frac, Family<FracOp, 1>());
FOOTHILL_LOOPS(ClampToFloat16, Family<ClampToFloat16Op, 1>());

}  // namespace foothill::compute
