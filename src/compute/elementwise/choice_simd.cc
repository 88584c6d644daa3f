// Element-wise operators that compare and choose. Those that give a bool, and SWhere, take single elements.
#include <bit>

#include "compute/elementwise/family_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// The half types widen on their way in.
constexpr DTypeSet kOrdered = kRealTypes - kHalfTypes;

template <class T>
HWY_INLINE T Plain(T value) {
  return value;
}
HWY_INLINE bool Plain(Bool value) { return value.byte != 0; }

template <class T>
HWY_INLINE bool AreEqual(T a, T b) {
  if constexpr (ComplexType<T>) {
    return a.real == b.real && a.imag == b.imag;
  } else {
    return Plain(a) == Plain(b);
  }
}

// Comparisons have loops for the half types, so that an operand of another dtype is rounded on its way in.
struct EqOp : On<kArithmeticTypes> {
  HWY_INLINE static Bool Apply(auto a, auto b) { return {AreEqual(a, b)}; }
};

struct NeOp : EqOp {
  HWY_INLINE static Bool Apply(auto a, auto b) { return {!AreEqual(a, b)}; }
};

struct LtOp : On<kRealTypes> {
  HWY_INLINE static Bool Apply(auto a, auto b) { return {Plain(a) < Plain(b)}; }
};

struct LeOp : LtOp {
  HWY_INLINE static Bool Apply(auto a, auto b) { return {Plain(a) <= Plain(b)}; }
};

struct SignbitOp : On<kWideFloats> {
  // g++ 12 crashes when it vectorises std::signbit here.
  HWY_INLINE static Bool Apply(auto a) { return {std::bit_cast<hwy::MakeSigned<decltype(a)>>(a) < 0}; }
};

struct IsFiniteOp : On<kWideFloats> {
  HWY_INLINE static Bool Apply(auto a) { return {std::abs(a) < INFINITY}; }
};

struct IsCloseOp : On<kFloatTypes, 3> {
  HWY_INLINE static Bool Apply(auto a, auto b, auto rtol, auto atol, auto nan_equals_nan) {
    const auto gap = std::abs(a - b);
    return {a == b || (gap < INFINITY && gap <= atol + rtol * std::abs(b)) ||
            (nan_equals_nan != 0 && std::isnan(a) && std::isnan(b))};
  }
};

template <bool kBoth, bool kOne>
struct LogicalOp : On<DTypeSet{DType::kBool}> {
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return {Plain(a) == Plain(b) ? kBoth && Plain(a) : kOne}; }
};

// The upper limit wins, and a NaN over both.
struct ClampTensorOp : On<kOrdered> {
  HWY_INLINE static auto Apply(auto a, auto low, auto high) { return MinOrNaN(MaxOrNaN(a, low), high); }
};

struct ClampOp : On<kRealTypes, 2> {
  HWY_INLINE static auto Apply(auto a, auto low, auto high) { return ClampTensorOp::Apply(a, low, high); }
};

struct ThresholdOp : On<kOrdered - DTypeSet{DType::kBool}, 2> {
  template <class T>
  HWY_INLINE static T Apply(T a, T limit, T value) {
    if constexpr (Vector<T>) {
      return IfThenElse(Le(a, limit), value, a);
    } else {
      return a <= limit ? value : a;
    }
  }
};

struct SWhereOp : On<kArithmeticTypes> {
  HWY_INLINE static auto Apply(Bool condition, auto a, auto b) { return Plain(condition) ? a : b; }
};

consteval LoopFamily SWhereFamily() {
  LoopFamily family;
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (SWhereOp::kTypes.Has(kDTypeOf<T>)) family.uniform[dtype] = kLoopOf<SWhereOp, T, Bool, T, T>;
  });
  return family;
}

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(Eq, Family<EqOp, 2, Bool>());
FOOTHILL_LOOPS(Ne, Family<NeOp, 2, Bool>());
FOOTHILL_LOOPS(Lt, Family<LtOp, 2, Bool>());
FOOTHILL_LOOPS(Le, Family<LeOp, 2, Bool>());
FOOTHILL_LOOPS(IsClose, Family<IsCloseOp, 2, Bool>());
FOOTHILL_LOOPS(Signbit, Family<SignbitOp, 1, Bool>());
FOOTHILL_LOOPS(IsFinite, Family<IsFiniteOp, 1, Bool>());
FOOTHILL_LOOPS(LogicalAnd, Family<LogicalOp<true, false>, 2, Bool>());
FOOTHILL_LOOPS(LogicalOr, Family<LogicalOp<true, true>, 2, Bool>());
FOOTHILL_LOOPS(LogicalXor, Family<LogicalOp<false, true>, 2, Bool>());
FOOTHILL_LOOPS(Clamp, Family<ClampOp, 1>());
FOOTHILL_LOOPS(Threshold, Family<ThresholdOp, 1>());
FOOTHILL_LOOPS(ClampTensor, Family<ClampTensorOp, 3>());
FOOTHILL_LOOPS(SWhere, SWhereFamily());

}  // namespace foothill::compute
