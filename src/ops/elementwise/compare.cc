// Operators whose result is true or false.
#include <cmath>
#include <cstring>

#include "compute/elementwise/elementwise.h"
#include "ops/core/scalar_range.h"
#include "ops/elementwise/complex.h"

namespace foothill {
namespace {

enum class Order : uint8_t { kAsGiven, kSwapped };

// As in PyTorch, both sides are first converted to their promoted dtype.
void PlanComparison(Planner& planner, Pointwise pointwise, Order order, const Tensor& self, Term other,
                    const Tensor& out) {
  // A number outside an integer's range is beyond every element, like an infinity, and must not wrap.
  const Range range =
      other.number != nullptr ? RangeOf(*other.number, ResultType({self, other})) : Range::kWithin;
  const Scalar infinity = Scalar::Of(range == Range::kBelow ? -INFINITY : INFINITY);
  if (range != Range::kWithin) other = infinity;
  pointwise.RoundingEveryTerm();
  order == Order::kAsGiven ? pointwise.Plan(planner, {self, other}, out)
                           : pointwise.Plan(planner, {other, self}, out);
}

void PlanIsInfinity(Planner& planner, const Tensor& self, float infinity, const Tensor& out) {
  Pointwise(loops::Eq).Plan(planner, {self, Scalar::Of(infinity)}, out);
}

}  // namespace

FOOTHILL_OPERATOR(EqTensor,
                  (.header = "eq_tensor", .dtypes = kArithmeticTypes, .summary = "out = self == other",
                   .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Eq), Order::kAsGiven, self, other, out);
}

FOOTHILL_OPERATOR(EqScalar,
                  (.header = "eq_scalar", .dtypes = kArithmeticTypes, .summary = "out = self == other",
                   .in_place = true),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Eq), Order::kAsGiven, self, other, out);
}

FOOTHILL_OPERATOR(NeTensor,
                  (.header = "ne_tensor", .dtypes = kArithmeticTypes, .summary = "out = self != other",
                   .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Ne), Order::kAsGiven, self, other, out);
}

FOOTHILL_OPERATOR(NeScalar,
                  (.header = "ne_scalar", .dtypes = kArithmeticTypes, .summary = "out = self != other",
                   .in_place = true),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Ne), Order::kAsGiven, self, other, out);
}

FOOTHILL_OPERATOR(LtTensor,
                  (.header = "lt_tensor", .dtypes = kRealTypes, .summary = "out = self < other",
                   .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Lt), Order::kAsGiven, self, other, out);
}

FOOTHILL_OPERATOR(LtScalar,
                  (.header = "lt_scalar", .dtypes = kRealTypes | kWideUnsignedTypes,
                   .summary = "out = self < other", .in_place = true),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  if (!kWideUnsignedTypes.Has(ResultType({self, other})) || RangeOf(other, self.dtype) != Range::kWithin)
    return PlanComparison(planner, Pointwise(loops::Lt), Order::kAsGiven, self, other, out);
  // With the top bit flipped, int64 has the order of uint64.
  const Tensor ordered =
      Pointwise(loops::BitwiseXor).In(DType::kInt64).Apply(planner, {self, Scalar::Of(INT64_MIN)});
  const Scalar bound = Scalar::Of(static_cast<int64_t>(other.As<uint64_t>()) ^ INT64_MIN);
  Pointwise(loops::Lt).Plan(planner, {ordered, bound}, out);
}

FOOTHILL_OPERATOR(LeTensor,
                  (.header = "le_tensor", .dtypes = kRealTypes, .summary = "out = self <= other",
                   .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Le), Order::kAsGiven, self, other, out);
}

FOOTHILL_OPERATOR(LeScalar,
                  (.header = "le_scalar", .dtypes = kRealTypes, .summary = "out = self <= other",
                   .in_place = true),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Le), Order::kAsGiven, self, other, out);
}

// Despite the name: torch_npu calls it for number >= tensor.
FOOTHILL_OPERATOR(LessScalar,
                  (.header = "less_scalar", .dtypes = kRealTypes, .summary = "out = self <= other"),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  FrontEndOfLeScalar(planner, self, other, out);
}

FOOTHILL_OPERATOR(GtTensor,
                  (.header = "gt_tensor", .dtypes = kRealTypes, .summary = "out = self > other",
                   .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Lt), Order::kSwapped, self, other, out);
}

FOOTHILL_OPERATOR(GtScalar,
                  (.header = "gt_scalar", .dtypes = kRealTypes, .summary = "out = self > other",
                   .in_place = true),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Lt), Order::kSwapped, self, other, out);
}

FOOTHILL_OPERATOR(GeTensor,
                  (.header = "ge_tensor", .dtypes = kRealTypes, .summary = "out = self >= other",
                   .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Le), Order::kSwapped, self, other, out);
}

FOOTHILL_OPERATOR(GeScalar,
                  (.header = "ge_scalar", .dtypes = kRealTypes, .summary = "out = self >= other",
                   .in_place = true),
                  (Input, self), (Number, other), (AnyOutput, out)) {
  PlanComparison(planner, Pointwise(loops::Le), Order::kSwapped, self, other, out);
}

FOOTHILL_OPERATOR(LogicalAnd,
                  (.header = "logical_and", .dtypes = kArithmeticTypes,
                   .summary = "out = self != 0 and other != 0", .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  Pointwise(loops::LogicalAnd).In(DType::kBool).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(LogicalOr,
                  (.header = "logical_or", .dtypes = kArithmeticTypes,
                   .summary = "out = self != 0 or other != 0", .in_place = true),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  Pointwise(loops::LogicalOr).In(DType::kBool).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(LogicalXor,
                  (.header = "logical_xor", .dtypes = kArithmeticTypes,
                   .summary = "out = (self != 0) != (other != 0)"),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  Pointwise(loops::LogicalXor).In(DType::kBool).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(LogicalNot,
                  (.header = "logical_not", .dtypes = kArithmeticTypes, .summary = "out = self == 0",
                   .in_place = true),
                  (Input, self), (AnyOutput, out)) {
  Pointwise(loops::BitwiseNot).In(DType::kBool).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Signbit,
                  (.header = "signbit", .dtypes = kRealTypes,
                   .summary = "out = whether the sign bit of self is set"),
                  (Input, self), (AnyOutput, out)) {
  Pointwise(loops::Signbit).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(IsFinite,
                  (.header = "is_finite", .dtypes = kArithmeticTypes,
                   .summary = "out = whether self is neither NaN nor infinite"),
                  (Input, self), (AnyOutput, out)) {
  PlanRealOrComplex(planner, loops::IsFinite, loops::ComplexIsFinite, {self}, out);
}

FOOTHILL_OPERATOR(IsPosInf,
                  (.header = "is_pos_inf", .dtypes = kRealTypes, .summary = "out = self == infinity"),
                  (Input, self), (AnyOutput, out)) {
  PlanIsInfinity(planner, self, INFINITY, out);
}

FOOTHILL_OPERATOR(IsNegInf,
                  (.header = "is_neg_inf", .dtypes = kRealTypes, .summary = "out = self == -infinity"),
                  (Input, self), (AnyOutput, out)) {
  PlanIsInfinity(planner, self, -INFINITY, out);
}

FOOTHILL_OPERATOR(IsClose,
                  (.header = "is_close", .dtypes = kArithmeticTypes,
                   .summary = "out = |self - other| <= atol + rtol * |other|"),
                  (Input, self), (Input, other), (Double, rtol), (Double, atol), (Flag, equalNan),
                  (AnyOutput, out)) {
  if (!(rtol >= 0 && atol >= 0)) Refuse("rtol is {} and atol is {}, but neither may be negative", rtol, atol);
  if (KindOf(ResultType({self, other})) < NumberKind::kFloat) {
    Pointwise(loops::IsCloseIntegers)
        .In(DType::kInt64)
        .WithUnconverted({Scalar::Of(rtol), Scalar::Of(atol)})
        .Plan(planner, {self, other}, out);
  } else {
    Pointwise(IsComplex({self, other}) ? loops::ComplexIsClose : loops::IsClose)
        .RoundingEveryTerm()
        .With({Scalar::Of(rtol), Scalar::Of(atol), Scalar::Of(equalNan ? 1 : 0)})
        .Plan(planner, {self, other}, out);
  }
}

FOOTHILL_OPERATOR(Equal,
                  (.header = "equal", .dtypes = kArithmeticTypes,
                   .summary = "out = whether self and other have the same shape and values"),
                  (Input, self), (Input, other), (AnyOutput, out)) {
  const Tensor result = Conformed(out, {}, "the result has");
  if (self.shape() != other.shape() || self.IsEmpty()) {
    planner.AddElementwiseStep(result, {},
                               [are_equal = self.shape() == other.shape()](std::span<const View> views) {
                                 compute::Fill(views[0], Scalar::Of(Bool{are_equal}));
                               });
    return;
  }
  const Tensor verdicts = planner.Temporary(DType::kBool, self.shape());
  Pointwise(loops::Eq).RoundingEveryTerm().Plan(planner, {self, other}, verdicts);
  planner.AddStep(std::array{result.As(Access::kWrite), verdicts.As(Access::kRead)}, verdicts.AccessCost(),
                  [](std::span<const View> views) {
                    const void* unequal = std::memchr(views[1].data, 0, views[1].layout.shape.ElementCount());
                    compute::Fill(views[0], Scalar::Of(Bool{unequal == nullptr}));
                  });
}

}  // namespace foothill
