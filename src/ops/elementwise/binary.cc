// Arithmetic of two operands.
#include <cmath>

#include "compute/elementwise/binary_loops.h"
#include "ops/core/scalar_range.h"
#include "ops/elementwise/complex.h"

namespace foothill {
namespace {

Scalar Negated(const Scalar& value) {
  if (KindOf(value.dtype()) <= NumberKind::kInteger)
    return Scalar::Of(static_cast<int64_t>(0 - value.As<uint64_t>()));
  const auto wide = value.As<Complex<double>>();
  return KindOf(value.dtype()) == NumberKind::kFloat ? Scalar::Of(-wide.real)
                                                     : Scalar::Of(Complex<double>{-wide.real, -wide.imag});
}

void PlanSum(Planner& planner, Terms terms, const ScalarArgument& alpha, const Tensor& out) {
  Pointwise(loops::Add).With({Fitting(alpha, ResultType(terms))}).Plan(planner, terms, out);
}

void PlanDifference(Planner& planner, Terms terms, const ScalarArgument& alpha, const Tensor& out) {
  const DType dtype = ResultType(terms);
  Pointwise(loops::Add)
      .With({Negated(Fitting(alpha, dtype).To(WidenedDType(dtype)))})
      .Plan(planner, terms, out);
}

Pointwise Division(int32_t mode) {
  if (mode < 0 || mode > 2)
    Refuse("mode is {}, but must be 0 (true division), 1 (truncated) or 2 (floored)", mode);
  return Pointwise(mode == 0 ? loops::Div : mode == 1 ? loops::TruncDivide : loops::FloorDivide);
}

// Sums and products of integers are right modulo the range even if a scalar wraps first. Quotients and
// remainders are not.
void PlanDivisionByNumber(Planner& planner, const Pointwise& pointwise, const Tensor& self,
                          const ScalarArgument& other, const Tensor& out) {
  pointwise.Plan(planner, {self, InRange(other, ResultType({self, other}))}, out);
}

void PlanPower(Planner& planner, Term base, Term exponent, const Tensor& out) {
  if (ResultType({base, exponent}) != DType::kBool)
    return PlanRealOrComplex(planner, loops::Pow, loops::ComplexPow, {base, exponent}, out);
  Pointwise(loops::Le).Plan(planner, {exponent, base}, out);  // only 0 ^ 1 is 0
}

}  // namespace

FOOTHILL_OPERATOR(Add,
                  (.header = "add", .dtypes = kArithmeticTypes, .summary = "out = self + alpha * other",
                   .in_place = true),
                  (Input, self), (Input, other), (Number, alpha), (Output, out)) {
  PlanSum(planner, {self, other}, alpha, out);
}

FOOTHILL_OPERATOR(Adds,
                  (.header = "add", .dtypes = kArithmeticTypes, .summary = "out = self + alpha * other",
                   .in_place = true),
                  (Input, self), (Number, other), (Number, alpha), (Output, out)) {
  PlanSum(planner, {self, other}, alpha, out);
}

FOOTHILL_OPERATOR(AddV3,
                  (.header = "add_v3", .dtypes = kArithmeticTypes, .summary = "out = self + alpha * other"),
                  (Number, self), (Input, other), (Number, alpha), (Output, out)) {
  PlanSum(planner, {self, other}, alpha, out);
}

FOOTHILL_OPERATOR(Sub,
                  (.header = "sub", .dtypes = kSignedSumTypes, .summary = "out = self - alpha * other",
                   .in_place = true),
                  (Input, self), (Input, other), (Number, alpha), (Output, out)) {
  PlanDifference(planner, {self, other}, alpha, out);
}

FOOTHILL_OPERATOR(Subs,
                  (.header = "sub", .dtypes = kSignedSumTypes, .summary = "out = self - alpha * other",
                   .in_place = true),
                  (Input, self), (Number, other), (Number, alpha), (Output, out)) {
  PlanDifference(planner, {self, other}, alpha, out);
}

FOOTHILL_OPERATOR(Rsub,
                  (.header = "rsub", .dtypes = kSignedSumTypes, .summary = "out = other - alpha * self"),
                  (Input, self), (Input, other), (Number, alpha), (Output, out)) {
  PlanDifference(planner, {other, self}, alpha, out);
}

FOOTHILL_OPERATOR(Rsubs,
                  (.header = "rsub", .dtypes = kSignedSumTypes, .summary = "out = other - alpha * self"),
                  (Input, self), (Number, other), (Number, alpha), (Output, out)) {
  // PyTorch's CPU device rounds it to a half type, and op-plugin's tests expect the same of an NPU.
  const DType dtype = ResultType({self, other});
  PlanDifference(planner, {kHalfTypes.Has(dtype) ? other.To(dtype) : Scalar(other), self}, alpha, out);
}

FOOTHILL_OPERATOR(Mul,
                  (.header = "mul", .dtypes = kArithmeticTypes, .summary = "out = self * other",
                   .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Mul).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(Muls,
                  (.header = "mul", .dtypes = kArithmeticTypes, .summary = "out = self * other",
                   .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  Pointwise(loops::Mul).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(Div,
                  (.header = "div", .dtypes = kArithmeticTypes,
                   .summary = "out = self / other, by IEEE rules", .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Div).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(Divs,
                  (.header = "div", .dtypes = kArithmeticTypes,
                   .summary = "out = self / other, by IEEE rules", .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  Pointwise(loops::Div).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(DivMod,
                  (.header = "div", .dtypes = kNumberTypes,
                   .summary = "out = self / other; mode 1 truncates and 2 floors", .in_place = true),
                  (Input, self), (Input, other), (Int32, mode), (Output, out)) {
  Division(mode).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(DivMods,
                  (.header = "div", .dtypes = kNumberTypes,
                   .summary = "out = self / other; mode 1 truncates and 2 floors", .in_place = true),
                  (Input, self), (Number, other), (Int32, mode), (Output, out)) {
  if (mode != 0) return PlanDivisionByNumber(planner, Division(mode), self, other, out);
  Division(mode).Plan(planner, {self, other}, out);  // in floats
}

FOOTHILL_OPERATOR(FloorDivide,
                  (.header = "floor_divide", .dtypes = kNumberTypes, .summary = "out = floor(self / other)",
                   .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::FloorDivide).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(FloorDivides,
                  (.header = "floor_divide", .dtypes = kRealTypes, .summary = "out = floor(self / other)",
                   .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  // A quotient by 1 is the dividend, and one by 0 is 0.
  const bool are_bools = ResultType({self, other}) == DType::kBool;
  PlanDivisionByNumber(planner, Pointwise(are_bools ? loops::BitwiseAnd : loops::FloorDivide), self, other,
                       out);
}

FOOTHILL_OPERATOR(FmodTensor,
                  (.header = "fmod_tensor", .dtypes = kNumberTypes,
                   .summary = "out = self % other, with the sign of self", .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Fmod).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(FmodScalar,
                  (.header = "fmod_scalar", .dtypes = kNumberTypes,
                   .summary = "out = self % other, with the sign of self", .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  PlanDivisionByNumber(planner, Pointwise(loops::Fmod), self, other, out);
}

FOOTHILL_OPERATOR(RemainderTensorTensor,
                  (.header = "remainder", .dtypes = kNumberTypes,
                   .summary = "out = self % other, with the sign of other", .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Remainder).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(RemainderTensorScalar,
                  (.header = "remainder", .dtypes = kNumberTypes,
                   .summary = "out = self % other, with the sign of other", .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  PlanDivisionByNumber(planner, Pointwise(loops::Remainder), self, other, out);
}

FOOTHILL_OPERATOR(RemainderScalarTensor,
                  (.header = "remainder", .dtypes = kNumberTypes,
                   .summary = "out = self % other, with the sign of other"),
                  (Number, self), (Input, other), (Output, out)) {
  Pointwise(loops::Remainder).Plan(planner, {InRange(self, ResultType({self, other})), other}, out);
}

FOOTHILL_OPERATOR(Gcd,
                  (.header = "gcd", .dtypes = kIntegerTypes,
                   .summary = "out = the greatest common divisor of self and other"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Gcd).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(PowTensorTensor,
                  (.header = "pow_tensor_tensor", .dtypes = kArithmeticTypes,
                   .summary = "out = self ^ exponent", .in_place = true),
                  (Input, self), (Input, exponent), (Output, out)) {
  PlanPower(planner, self, exponent, out);
}

FOOTHILL_OPERATOR(PowTensorScalar,
                  (.header = "pow", .dtypes = kArithmeticTypes, .summary = "out = self ^ exponent",
                   .in_place = true),
                  (Input, self), (Number, exponent), (Output, out)) {
  const DType dtype = ResultType({self, exponent});
  const auto value = exponent.As<double>();
  if (KindOf(dtype) == NumberKind::kInteger && value < 0)
    Refuse("exponent is {}, but an integer has no negative powers", exponent.As<int64_t>());
  if (value == 2 && !kComplexTypes.Has(exponent.dtype())) {
    Pointwise(loops::Mul).In(dtype).Plan(planner, {self, self}, out);
  } else if ((value == 3 || value == -1) && KindOf(dtype) == NumberKind::kFloat) {
    Pointwise(value > 0 ? loops::Cube : loops::Reciprocal).In(dtype).Plan(planner, {self}, out);
  } else if (std::abs(value) == 0.5 && KindOf(dtype) == NumberKind::kFloat) {
    // As in PyTorch these are roots, which differ from powers at -0 and -infinity.
    Pointwise(value > 0 ? loops::Sqrt : loops::Rsqrt).In(dtype).Plan(planner, {self}, out);
  } else {
    PlanPower(planner, self, InRange(exponent, dtype), out);
  }
}

FOOTHILL_OPERATOR(PowScalarTensor,
                  (.header = "pow", .dtypes = kArithmeticTypes, .summary = "out = self ^ exponent"),
                  (Number, self), (Input, exponent), (Output, out)) {
  PlanPower(planner, self, exponent, out);
}

FOOTHILL_OPERATOR(Maximum,
                  (.header = "maximum", .dtypes = kRealTypes,
                   .summary = "out = the larger of self and other, or NaN if either is"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Maximum).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(Minimum,
                  (.header = "minimum", .dtypes = kRealTypes,
                   .summary = "out = the smaller of self and other, or NaN if either is"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Minimum).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(Atan2,
                  (.header = "atan2", .dtypes = kRealTypes,
                   .summary = "out = the angle of the point (other, self)", .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::Atan2).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(LogAddExp,
                  (.header = "log_add_exp", .dtypes = kFloatTypes,
                   .summary = "out = log(exp(self) + exp(other))"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::LogAddExp).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(LogAddExp2,
                  (.header = "log_add_exp2", .dtypes = kFloatTypes,
                   .summary = "out = log2(2^self + 2^other)"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::LogAddExp2).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(XLogYTensor,
                  (.header = "x_log_y_tensor", .dtypes = kRealTypes,
                   .summary = "out = self * log(other), or 0 where self is 0"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::XLogY).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(XLogYScalarOther,
                  (.header = "x_log_y_scalar_other", .dtypes = kRealTypes,
                   .summary = "out = self * log(other), or 0 where self is 0", .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  Pointwise(loops::XLogY).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(XLogYScalarSelf,
                  (.header = "x_log_y_scalar_self", .dtypes = kRealTypes,
                   .summary = "out = self * log(other), or 0 if self is 0"),
                  (Number, self), (Input, other), (Output, out)) {
  Pointwise(loops::XLogY).Plan(planner, {self, other}, out);
}

}  // namespace foothill
