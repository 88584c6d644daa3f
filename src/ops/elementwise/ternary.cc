// Element-wise operators of three operands, and the clamps.
#include "ops/core/pointwise.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

enum class Side : uint8_t { kLow, kHigh };

Pointwise ClampLoops(Side side) {
  return side == Side::kLow ? FOOTHILL_LOOPS("larger") : FOOTHILL_LOOPS("smaller");
}

// A limit beyond its own end of an integer's range limits nothing. One beyond the other end would be the
// result, which the dtype cannot hold.
Scalar Limit(Side side, const ScalarArgument& limit, DType dtype) {
  if (RangeOf(limit, dtype) == (side == Side::kLow ? Range::kBelow : Range::kAbove))
    return limit.To(DType::kFloat64).To(dtype);
  return InRange(limit, dtype);
}

void PlanClampBy(Planner& planner, Side side, const Tensor& self, const ScalarArgument& limit,
                 const Tensor& out) {
  const DType dtype = ResultType({self, limit});
  ClampLoops(side).In(dtype).Plan(planner, {self, Limit(side, limit, dtype)}, out);
}

void PlanClampBy(Planner& planner, Side side, const Tensor& self, const Tensor& limit, const Tensor& out) {
  ClampLoops(side).Plan(planner, {self, limit}, out);
}

void PlanClampBetween(Planner& planner, const Tensor& self, const ScalarArgument& low,
                      const ScalarArgument& high, DType dtype, const Tensor& out) {
  FOOTHILL_LOOPS("clamp_by_numbers")
      .In(dtype)
      .With({Limit(Side::kLow, low, dtype), Limit(Side::kHigh, high, dtype)})
      .Plan(planner, {self}, out);
}

template <class Bound>
void PlanClamp(Planner& planner, const Tensor& self, const std::optional<Bound>& low,
               const std::optional<Bound>& high, const Tensor& out) {
  if (!low && !high) Refuse("min and max are both null, but one is needed");
  if (!low || !high)
    return PlanClampBy(planner, low ? Side::kLow : Side::kHigh, self, low ? *low : *high, out);
  if constexpr (std::is_same_v<Bound, Tensor>) {
    FOOTHILL_LOOPS("clamp").Plan(planner, {self, *low, *high}, out);
  } else {
    PlanClampBetween(planner, self, *low, *high, ResultType({self, *low, *high}), out);
  }
}

void PlanWhere(Planner& planner, const Tensor& condition, Term chosen, Term otherwise, DType dtype,
               const Tensor& out) {
  planner.CheckDType(condition.name, condition.dtype, {DType::kBool, DType::kUInt8});
  planner.MarkAsMove(&condition);
  FOOTHILL_LOOPS("where").In(dtype).Plan(planner, {condition, chosen, otherwise}, out);
}

void PlanMaskedFill(Planner& planner, const Tensor& self, const Tensor& mask, Term value) {
  CheckBroadcastsTo(mask, self.shape(), "self");
  if (value.tensor != nullptr) CheckRank(*value.tensor, 0);
  PlanWhere(planner, mask, value, self, self.dtype, self);
}

void PlanAddProduct(Planner& planner, Pointwise loops, Terms terms, const ScalarArgument& value,
                    const Tensor& out) {
  loops.With({Fitting(value, ResultType(terms))}).Plan(planner, terms, out);
}

}  // namespace

FOOTHILL_POINTWISE(Clamp, "clamp", kNumberTypes, "min(max(self, min), max); either may be null",
                   (PlanClamp(planner, self, min, max, out)), (OptionalNumber, min), (OptionalNumber, max))
FOOTHILL_POINTWISE(ClampTensor, "clamp", kNumberTypes, "min(max(self, min), max); either may be null",
                   (PlanClamp(planner, self, min, max, out)), (OptionalInput, min), (OptionalInput, max))
FOOTHILL_POINTWISE(ClampMin, "clamp", kNumberTypes, "max(self, min)",
                   (PlanClampBy(planner, Side::kLow, self, min, out)), (Number, min))
FOOTHILL_WITH_IN_PLACE(ClampMax, "clamp", kNumberTypes, "min(self, max)",
                       (PlanClampBy(planner, Side::kHigh, self, max, out)), (Number, max))
FOOTHILL_WITH_IN_PLACE(ClampMinTensor, "clamp", kNumberTypes, "max(self, min)",
                       (PlanClampBy(planner, Side::kLow, self, min, out)), (Input, min))
FOOTHILL_WITH_IN_PLACE(ClampMaxTensor, "clamp", kNumberTypes, "min(self, max)",
                       (PlanClampBy(planner, Side::kHigh, self, max, out)), (Input, max))
FOOTHILL_WITH_IN_PLACE(Hardtanh, "hardtanh", kNumberTypes, "min(max(self, min), max), in the dtype of self",
                       (PlanClampBetween(planner, self, min, max, self.dtype, out)), (Number, min),
                       (Number, max))

FOOTHILL_WITH_IN_PLACE(Addcmul, "addcmul", kNumberTypes, "self + value * tensor1 * tensor2",
                       (PlanAddProduct(planner, FOOTHILL_LOOPS("plus_product"), {self, tensor1, tensor2},
                                       value, out)),
                       (Input, tensor1), (Input, tensor2), (Number, value))
FOOTHILL_WITH_IN_PLACE(Addcdiv, "addcdiv", kFloatTypes, "self + value * tensor1 / tensor2",
                       (PlanAddProduct(planner, FOOTHILL_LOOPS("plus_quotient"), {self, tensor1, tensor2},
                                       value, out)),
                       (Input, tensor1), (Input, tensor2), (Number, value))
FOOTHILL_WITH_IN_PLACE(Lerp, "lerp", kFloatTypes, "self + weight * (end - self)",
                       (FOOTHILL_LOOPS("lerp").Plan(planner, {self, end, weight}, out)), (Input, end),
                       (Input, weight))
FOOTHILL_WITH_IN_PLACE(Lerps, "lerp", kFloatTypes, "self + weight * (end - self)",
                       (FOOTHILL_LOOPS("lerp").Plan(planner, {self, end, weight}, out)), (Input, end),
                       (Number, weight))

FOOTHILL_OPERATOR(SWhere,
                  (.header = "s_where", .dtypes = kArithmeticTypes,
                   .summary = "out = self where condition, which is bool or uint8, holds; else other"),
                  (AnyInput, condition), (Input, self), (Input, other), (Output, out)) {
  PlanWhere(planner, condition, self, other, ResultType({self, other}), out);
}

FOOTHILL_OPERATOR(InplaceMaskedFillScalar,
                  (.header = "masked_fill_scalar", .dtypes = kArithmeticTypes,
                   .summary = "self = value where mask, which is bool or uint8, holds"),
                  (InPlace, self), (AnyInput, mask), (Number, value)) {
  PlanMaskedFill(planner, self, mask, FillValue(value, self.dtype));
}

FOOTHILL_OPERATOR(InplaceMaskedFillTensor,
                  (.header = "masked_fill_tensor", .dtypes = kArithmeticTypes,
                   .summary = "self = value, of rank 0, where mask holds"),
                  (InPlace, self), (AnyInput, mask), (Input, value)) {
  PlanMaskedFill(planner, self, mask, value);
}

}  // namespace foothill
