// Element-wise operators of three operands, and the clamps.
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/scalar_range.h"
#include "ops/elementwise/complex.h"

namespace foothill {
namespace {

enum class Side : uint8_t { kLow, kHigh };

Pointwise ClampLoops(Side side) { return Pointwise(side == Side::kLow ? loops::Maximum : loops::Minimum); }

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
  Pointwise(loops::Clamp)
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
    Pointwise(loops::ClampTensor).Plan(planner, {self, *low, *high}, out);
  } else {
    PlanClampBetween(planner, self, *low, *high, ResultType({self, *low, *high}), out);
  }
}

void PlanWhere(Planner& planner, const Tensor& condition, Term chosen, Term otherwise, DType dtype,
               const Tensor& out) {
  planner.CheckDType(condition.name, condition.dtype, {DType::kBool, DType::kUInt8});
  Pointwise(loops::SWhere).In(dtype).Plan(planner, {condition, chosen, otherwise}, out).OnlyMoves(&condition);
}

void PlanMaskedFill(Planner& planner, const Tensor& self, const Tensor& mask, Term value) {
  CheckBroadcastsTo(mask, self.shape(), "self");
  if (value.tensor != nullptr) CheckRank(*value.tensor, 0);
  PlanWhere(planner, mask, value, self, self.dtype, self);
}

// out = self + value * combine(a, b), which is what `fused` computes for real numbers.
void PlanAddProduct(Planner& planner, loops::Loops& fused, loops::Loops& combine, const Tensor& self,
                    const Tensor& a, const Tensor& b, const ScalarArgument& value, const Tensor& out) {
  const DType dtype = ResultType({self, a, b});
  if (kComplexTypes.Has(dtype)) {
    const Tensor combined = Pointwise(combine).In(dtype).Apply(planner, {a, b});
    Pointwise(loops::Add).With({value}).Plan(planner, {self, combined}, out);
  } else {
    Pointwise(fused).With({Fitting(value, dtype)}).Plan(planner, {self, a, b}, out);
  }
}

void PlanLerp(Planner& planner, const Tensor& self, const Tensor& end, Term weight, const Tensor& out) {
  if (IsComplex({self, end, weight}))
    return Store(planner, out, Add(planner, self, Mul(planner, Sub(planner, end, self), weight)));
  Pointwise(loops::Lerp).Plan(planner, {self, end, weight}, out);
}

}  // namespace

FOOTHILL_OPERATOR(Clamp,
                  (.header = "clamp", .dtypes = kRealTypes,
                   .summary = "out = min(max(self, min), max); either may be null"),
                  (Input, self), (OptionalNumber, min), (OptionalNumber, max), (Output, out)) {
  PlanClamp(planner, self, min, max, out);
}

FOOTHILL_OPERATOR(ClampTensor,
                  (.header = "clamp", .dtypes = kRealTypes,
                   .summary = "out = min(max(self, min), max); either may be null"),
                  (Input, self), (OptionalInput, min), (OptionalInput, max), (Output, out)) {
  PlanClamp(planner, self, min, max, out);
}

FOOTHILL_OPERATOR(ClampMin, (.header = "clamp", .dtypes = kRealTypes, .summary = "out = max(self, min)"),
                  (Input, self), (Number, min), (Output, out)) {
  PlanClampBy(planner, Side::kLow, self, min, out);
}

FOOTHILL_OPERATOR(ClampMax,
                  (.header = "clamp", .dtypes = kRealTypes, .summary = "out = min(self, max)",
                   .in_place = true),
                  (Input, self), (Number, max), (Output, out)) {
  PlanClampBy(planner, Side::kHigh, self, max, out);
}

FOOTHILL_OPERATOR(ClampMinTensor,
                  (.header = "clamp", .dtypes = kRealTypes, .summary = "out = max(self, min)",
                   .in_place = true),
                  (Input, self), (Input, min), (Output, out)) {
  PlanClampBy(planner, Side::kLow, self, min, out);
}

FOOTHILL_OPERATOR(ClampMaxTensor,
                  (.header = "clamp", .dtypes = kRealTypes, .summary = "out = min(self, max)",
                   .in_place = true),
                  (Input, self), (Input, max), (Output, out)) {
  PlanClampBy(planner, Side::kHigh, self, max, out);
}

FOOTHILL_OPERATOR(Hardtanh,
                  (.header = "hardtanh", .dtypes = kNumberTypes,
                   .summary = "out = min(max(self, min), max), in the dtype of self", .in_place = true),
                  (Input, self), (Number, min), (Number, max), (Output, out)) {
  PlanClampBetween(planner, self, min, max, self.dtype, out);
}

FOOTHILL_OPERATOR(Addcmul,
                  (.header = "addcmul", .dtypes = kSignedSumTypes,
                   .summary = "out = self + value * tensor1 * tensor2", .in_place = true),
                  (Input, self), (Input, tensor1), (Input, tensor2), (Number, value), (Output, out)) {
  PlanAddProduct(planner, loops::Addcmul, loops::Mul, self, tensor1, tensor2, value, out);
}

FOOTHILL_OPERATOR(Addcdiv,
                  (.header = "addcdiv", .dtypes = kInexactTypes | DTypeSet{DType::kInt64},
                   .summary = "out = self + value * tensor1 / tensor2", .in_place = true),
                  (Input, self), (Input, tensor1), (Input, tensor2), (Number, value), (Output, out)) {
  if (ResultType({self, tensor1, tensor2}) == DType::kInt64) {
    // Only the term is truncated, so that a large self stays exact.
    const Tensor quotient = Pointwise(loops::Div).In(DType::kFloat64).Apply(planner, {tensor1, tensor2});
    const Tensor term = Cast(planner, Mul(planner, quotient, Fitting(value, DType::kFloat64)), DType::kInt64);
    return Store(planner, out, Add(planner, self, term));
  }
  PlanAddProduct(planner, loops::Addcdiv, loops::Div, self, tensor1, tensor2, value, out);
}

FOOTHILL_OPERATOR(Lerp,
                  (.header = "lerp", .dtypes = kInexactTypes, .summary = "out = self + weight * (end - self)",
                   .in_place = true),
                  (Input, self), (Input, end), (Input, weight), (Output, out)) {
  PlanLerp(planner, self, end, weight, out);
}

FOOTHILL_OPERATOR(Lerps,
                  (.header = "lerp", .dtypes = kInexactTypes, .summary = "out = self + weight * (end - self)",
                   .in_place = true),
                  (Input, self), (Input, end), (Number, weight), (Output, out)) {
  PlanLerp(planner, self, end, weight, out);
}

FOOTHILL_OPERATOR(SWhere,
                  (.header = "s_where", .dtypes = kAllTypes,
                   .summary = "out = self where condition, which is bool or uint8, holds; else other"),
                  (AnyInput, condition), (Input, self), (Input, other), (Output, out)) {
  const bool is_wide = kWideUnsignedTypes.Has(self.dtype) || kWideUnsignedTypes.Has(other.dtype) ||
                       kWideUnsignedTypes.Has(out.dtype);
  if (is_wide) {
    CheckDTypeMatches(other, self);
    CheckDTypeMatches(out, self);
  }
  // Those take no part in promotion, and come back from int64 with the same bits.
  PlanWhere(planner, condition, self, other, is_wide ? DType::kInt64 : ResultType({self, other}), out);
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
