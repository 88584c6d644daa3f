// Operators whose result is true or false.
#include <cmath>
#include <cstring>

#include "base/system/buffer.h"
#include "compute/elementwise/elementwise.h"
#include "ops/core/pointwise.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

enum class Order : uint8_t { kAsGiven, kSwapped };

// As in PyTorch, both sides are first converted to their promoted dtype.
void PlanComparison(Planner& planner, Pointwise loops, Order order, const Tensor& self, Term other,
                    const Tensor& out) {
  // A number outside an integer's range is beyond every element, like an infinity, and must not wrap.
  const Range range =
      other.number != nullptr ? RangeOf(*other.number, ResultType({self, other})) : Range::kWithin;
  const Scalar infinity = Scalar::Of(range == Range::kBelow ? -INFINITY : INFINITY);
  if (range != Range::kWithin) other = infinity;
  loops.RoundingEveryTerm();
  order == Order::kAsGiven ? loops.Plan(planner, {self, other}, out)
                           : loops.Plan(planner, {other, self}, out);
}

void PlanIsInfinity(Planner& planner, const Tensor& self, float infinity, const Tensor& out) {
  FOOTHILL_LOOPS("equal").Plan(planner, {self, Scalar::Of(infinity)}, out);
}

void PlanIsClose(Planner& planner, Terms terms, double rtol, double atol, bool nan_equals_nan,
                 const Tensor& out) {
  if (!(rtol >= 0 && atol >= 0)) Refuse("rtol is {} and atol is {}, but neither may be negative", rtol, atol);
  if (KindOf(ResultType(terms)) < NumberKind::kFloat) {
    return FOOTHILL_LOOPS("close_integers")
        .In(DType::kInt64)
        .WithUnconverted({Scalar::Of(rtol), Scalar::Of(atol)})
        .Plan(planner, terms, out);
  }
  FOOTHILL_LOOPS("close")
      .RoundingEveryTerm()
      .With({Scalar::Of(rtol), Scalar::Of(atol), Scalar::Of(nan_equals_nan ? 1 : 0)})
      .Plan(planner, terms, out);
}

bool AreAllEqual(const compute::Loop& equal, std::span<const View> pair) {
  const Shape& shape = pair[0].layout.shape;
  if (shape.IsEmpty()) return true;
  const Buffer verdicts = AllocateBuffer(shape.ElementCount());
  compute::Map(equal, {verdicts.get(), DType::kBool, Layout::Dense(shape)}, pair, {});
  return std::memchr(verdicts.get(), 0, shape.ElementCount()) == nullptr;
}

}  // namespace

#define FOOTHILL_COMPARISON(Name, name, types, sign, loops, order)                                      \
  FOOTHILL_PREDICATE_WITH_IN_PLACE(                                                                     \
      Name##Tensor, name "_tensor", types, "self " sign " other",                                       \
      (PlanComparison(planner, FOOTHILL_LOOPS(loops), Order::order, self, other, out)), (Input, other)) \
  FOOTHILL_PREDICATE_WITH_IN_PLACE(                                                                     \
      Name##Scalar, name "_scalar", types, "self " sign " other",                                       \
      (PlanComparison(planner, FOOTHILL_LOOPS(loops), Order::order, self, other, out)), (Number, other))

FOOTHILL_COMPARISON(Eq, "eq", kArithmeticTypes, "==", "equal", kAsGiven)
FOOTHILL_COMPARISON(Ne, "ne", kArithmeticTypes, "!=", "unequal", kAsGiven)
FOOTHILL_COMPARISON(Lt, "lt", kRealTypes, "<", "less", kAsGiven)
FOOTHILL_COMPARISON(Le, "le", kRealTypes, "<=", "not_above", kAsGiven)
FOOTHILL_COMPARISON(Gt, "gt", kRealTypes, ">", "less", kSwapped)
FOOTHILL_COMPARISON(Ge, "ge", kRealTypes, ">=", "not_above", kSwapped)

#define FOOTHILL_LOGIC(Define, Name, name, formula) \
  Define(Name, name, kArithmeticTypes, formula,     \
         (FOOTHILL_LOOPS(name).In(DType::kBool).Plan(planner, {self, other}, out)), (Input, other))

FOOTHILL_LOGIC(FOOTHILL_PREDICATE_WITH_IN_PLACE, LogicalAnd, "logical_and", "self != 0 and other != 0")
FOOTHILL_LOGIC(FOOTHILL_PREDICATE_WITH_IN_PLACE, LogicalOr, "logical_or", "self != 0 or other != 0")
FOOTHILL_LOGIC(FOOTHILL_PREDICATE, LogicalXor, "logical_xor", "(self != 0) != (other != 0)")
FOOTHILL_PREDICATE_WITH_IN_PLACE(LogicalNot, "logical_not", kArithmeticTypes, "self == 0",
                                 (FOOTHILL_LOOPS("not").In(DType::kBool).Plan(planner, {self}, out)))

FOOTHILL_PREDICATE(Signbit, "signbit", kRealTypes, "whether the sign bit of self is set",
                   (FOOTHILL_LOOPS("sign_bit").Plan(planner, {self}, out)))
FOOTHILL_PREDICATE(IsFinite, "is_finite", kRealTypes, "whether self is neither NaN nor infinite",
                   (FOOTHILL_LOOPS("finite").Plan(planner, {self}, out)))
FOOTHILL_PREDICATE(IsPosInf, "is_pos_inf", kRealTypes, "self == infinity",
                   (PlanIsInfinity(planner, self, INFINITY, out)))
FOOTHILL_PREDICATE(IsNegInf, "is_neg_inf", kRealTypes, "self == -infinity",
                   (PlanIsInfinity(planner, self, -INFINITY, out)))
FOOTHILL_PREDICATE(IsClose, "is_close", kRealTypes, "|self - other| <= atol + rtol * |other|",
                   (PlanIsClose(planner, {self, other}, rtol, atol, equalNan, out)), (Input, other),
                   (Double, rtol), (Double, atol), (Flag, equalNan))

FOOTHILL_OPERATOR(Equal,
                  (.header = "equal", .dtypes = kArithmeticTypes,
                   .summary = "out = whether self and other have the same shape and values"),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  const Operand operands[] = {Conformed(out, {}, "the result has").As(Access::kWrite), self.As(Access::kRead),
                              other.As(Access::kRead)};
  const compute::Loop* equal = &compute::FindLoops("equal").uniform[ResultType({self, other})];
  Cost cost = self.AccessCost();
  cost += other.AccessCost();
  planner.AddStep(operands, cost, [equal](std::span<const View> views) {
    const bool are_equal =
        views[1].layout.shape == views[2].layout.shape && AreAllEqual(*equal, views.subspan(1));
    compute::Fill(views[0], Scalar::Of(Bool{are_equal}));
  });
}

}  // namespace foothill
