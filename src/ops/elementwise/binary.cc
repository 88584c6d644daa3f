// Arithmetic and bitwise operators of two operands.
#include <cmath>

#include "ops/core/pointwise.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

constexpr DTypeSet kSubtractedTypes = kArithmeticTypes - DTypeSet{DType::kBool};

Scalar Negated(const Scalar& value) {
  if (KindOf(value.dtype()) <= NumberKind::kInteger)
    return Scalar::Of(static_cast<int64_t>(0 - value.As<uint64_t>()));
  const auto wide = value.As<Complex<double>>();
  return KindOf(value.dtype()) == NumberKind::kFloat ? Scalar::Of(-wide.real)
                                                     : Scalar::Of(Complex<double>{-wide.real, -wide.imag});
}

void PlanSum(Planner& planner, Terms terms, const ScalarArgument& alpha, const Tensor& out) {
  FOOTHILL_LOOPS("scaled_sum").With({Fitting(alpha, ResultType(terms))}).Plan(planner, terms, out);
}

void PlanDifference(Planner& planner, Terms terms, const ScalarArgument& alpha, const Tensor& out) {
  const DType dtype = ResultType(terms);
  FOOTHILL_LOOPS("scaled_sum")
      .With({Negated(Fitting(alpha, dtype).To(WidenedDType(dtype)))})
      .Plan(planner, terms, out);
}

Pointwise Division(int32_t mode) {
  if (mode < 0 || mode > 2)
    Refuse("mode is {}, but must be 0 (true division), 1 (truncated) or 2 (floored)", mode);
  return mode == 0   ? FOOTHILL_LOOPS("quotient")
         : mode == 1 ? FOOTHILL_LOOPS("truncated_quotient")
                     : FOOTHILL_LOOPS("floored_quotient");
}

// Sums and products of integers are right modulo the range even if a scalar wraps first. Quotients and
// remainders are not.
void PlanDivisionByNumber(Planner& planner, const Pointwise& loops, const Tensor& self,
                          const ScalarArgument& other, const Tensor& out) {
  loops.Plan(planner, {self, InRange(other, ResultType({self, other}))}, out);
}

void PlanDivisionInMode(Planner& planner, int32_t mode, const Tensor& self, const ScalarArgument& other,
                        const Tensor& out) {
  if (mode == 0) return Division(mode).Plan(planner, {self, other}, out);  // in floats
  PlanDivisionByNumber(planner, Division(mode), self, other, out);
}

void PlanPowerOfNumber(Planner& planner, const Tensor& self, const ScalarArgument& exponent,
                       const Tensor& out) {
  const DType dtype = ResultType({self, exponent});
  const auto value = exponent.As<double>();
  if (KindOf(dtype) == NumberKind::kInteger && value < 0)
    Refuse("exponent is {}, but an integer has no negative powers", exponent.As<int64_t>());
  if (value == 2 && KindOf(dtype) != NumberKind::kComplex)
    return FOOTHILL_LOOPS("product").In(dtype).Plan(planner, {self, self}, out);
  // As in PyTorch these are roots, which differ from powers at -0 and -infinity.
  if (std::abs(value) == 0.5 && KindOf(dtype) == NumberKind::kFloat)
    return (value > 0 ? FOOTHILL_LOOPS("sqrt") : FOOTHILL_LOOPS("rsqrt"))
        .In(dtype)
        .Plan(planner, {self}, out);
  FOOTHILL_LOOPS("power").Plan(planner, {self, InRange(exponent, dtype)}, out);
}

// The weight has one slope, or one for each index of axis 1.
void PlanPrelu(Planner& planner, const Tensor& self, const Tensor& weight, const Tensor& out) {
  const int64_t channels = self.rank() > 1 ? self.shape()[1] : 1;
  const int64_t slopes = weight.shape().ElementCount();
  if (weight.rank() > 1 || (slopes != 1 && slopes != channels))
    Refuse("{} must have 1 element, or one for each of the {} channels", weight, channels);
  Layout along_channels = {.shape = self.shape()};
  if (slopes > 1) along_channels.strides[1] = weight.layout.strides[0];
  FOOTHILL_LOOPS("prelu").Plan(planner, {self, weight.With(along_channels)}, out);
}

}  // namespace

// `Other` is Input or Number.
#define FOOTHILL_BINARY(Define, Name, header, types, formula, loops, Other)                       \
  Define(Name, header, types, formula, (FOOTHILL_LOOPS(loops).Plan(planner, {self, other}, out)), \
         (Other, other))
#define FOOTHILL_DIVISION_BY_NUMBER(Name, header, formula, loops)                                  \
  FOOTHILL_WITH_IN_PLACE(Name, header, kNumberTypes, formula,                                      \
                         (PlanDivisionByNumber(planner, FOOTHILL_LOOPS(loops), self, other, out)), \
                         (Number, other))

FOOTHILL_WITH_IN_PLACE(Add, "add", kArithmeticTypes, "self + alpha * other",
                       (PlanSum(planner, {self, other}, alpha, out)), (Input, other), (Number, alpha))
FOOTHILL_WITH_IN_PLACE(Adds, "add", kArithmeticTypes, "self + alpha * other",
                       (PlanSum(planner, {self, other}, alpha, out)), (Number, other), (Number, alpha))
FOOTHILL_WITH_IN_PLACE(Sub, "sub", kSubtractedTypes, "self - alpha * other",
                       (PlanDifference(planner, {self, other}, alpha, out)), (Input, other), (Number, alpha))
FOOTHILL_WITH_IN_PLACE(Subs, "sub", kSubtractedTypes, "self - alpha * other",
                       (PlanDifference(planner, {self, other}, alpha, out)), (Number, other), (Number, alpha))
FOOTHILL_POINTWISE(Rsub, "rsub", kSubtractedTypes, "other - alpha * self",
                   (PlanDifference(planner, {other, self}, alpha, out)), (Input, other), (Number, alpha))
FOOTHILL_POINTWISE(Rsubs, "rsub", kSubtractedTypes, "other - alpha * self",
                   (PlanDifference(planner, {other, self}, alpha, out)), (Number, other), (Number, alpha))

FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, Mul, "mul", kArithmeticTypes, "self * other", "product", Input)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, Muls, "mul", kArithmeticTypes, "self * other", "product", Number)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, Div, "div", kArithmeticTypes, "self / other, by IEEE rules",
                "quotient", Input)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, Divs, "div", kArithmeticTypes, "self / other, by IEEE rules",
                "quotient", Number)
FOOTHILL_WITH_IN_PLACE(DivMod, "div", kNumberTypes, "self / other; mode 1 truncates and 2 floors",
                       (Division(mode).Plan(planner, {self, other}, out)), (Input, other), (Int32, mode))
FOOTHILL_WITH_IN_PLACE(DivMods, "div", kNumberTypes, "self / other; mode 1 truncates and 2 floors",
                       (PlanDivisionInMode(planner, mode, self, other, out)), (Number, other), (Int32, mode))
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, FloorDivide, "floor_divide", kNumberTypes, "floor(self / other)",
                "floored_quotient", Input)
FOOTHILL_DIVISION_BY_NUMBER(FloorDivides, "floor_divide", "floor(self / other)", "floored_quotient")
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, FmodTensor, "fmod_tensor", kNumberTypes,
                "self % other, with the sign of self", "truncated_remainder", Input)
FOOTHILL_DIVISION_BY_NUMBER(FmodScalar, "fmod_scalar", "self % other, with the sign of self",
                            "truncated_remainder")
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, RemainderTensorTensor, "remainder", kNumberTypes,
                "self % other, with the sign of other", "floored_remainder", Input)
FOOTHILL_DIVISION_BY_NUMBER(RemainderTensorScalar, "remainder", "self % other, with the sign of other",
                            "floored_remainder")

FOOTHILL_OPERATOR(RemainderScalarTensor,
                  (.header = "remainder", .dtypes = kNumberTypes,
                   .summary = "out = self % other, with the sign of other"),
                  (Number, self), (Input, other), (Output, out)) {
  FOOTHILL_LOOPS("floored_remainder").Plan(planner, {InRange(self, ResultType({self, other})), other}, out);
}

FOOTHILL_WITH_IN_PLACE(PowTensorTensor, "pow_tensor_tensor", kNumberTypes, "self ^ exponent",
                       (FOOTHILL_LOOPS("power").Plan(planner, {self, exponent}, out)), (Input, exponent))
FOOTHILL_WITH_IN_PLACE(PowTensorScalar, "pow", kNumberTypes, "self ^ exponent",
                       (PlanPowerOfNumber(planner, self, exponent, out)), (Number, exponent))

FOOTHILL_OPERATOR(PowScalarTensor,
                  (.header = "pow", .dtypes = kNumberTypes, .summary = "out = self ^ exponent"),
                  (Number, self), (Input, exponent), (Output, out)) {
  FOOTHILL_LOOPS("power").Plan(planner, {self, exponent}, out);
}

FOOTHILL_BINARY(FOOTHILL_POINTWISE, Maximum, "maximum", kRealTypes,
                "the larger of self and other, or NaN if either is", "larger", Input)
FOOTHILL_BINARY(FOOTHILL_POINTWISE, Minimum, "minimum", kRealTypes,
                "the smaller of self and other, or NaN if either is", "smaller", Input)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, Atan2, "atan2", kRealTypes, "the angle of the point (other, self)",
                "atan2", Input)
FOOTHILL_BINARY(FOOTHILL_POINTWISE, LogAddExp, "log_add_exp", kFloatTypes, "log(exp(self) + exp(other))",
                "log_add_exp", Input)
FOOTHILL_BINARY(FOOTHILL_POINTWISE, XLogYTensor, "x_log_y_tensor", kRealTypes,
                "self * log(other), or 0 where self is 0", "times_log", Input)

FOOTHILL_OPERATOR(Prelu,
                  (.header = "prelu", .dtypes = kFloatTypes,
                   .summary = "out = self where it is positive, else self * the weight of its channel",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (Input, weight), (Output, out)) {
  PlanPrelu(planner, self, weight, out);
}

FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, BitwiseAndTensor, "bitwise_and_tensor", kBitTypes, "self & other",
                "and", Input)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, BitwiseAndScalar, "bitwise_and_scalar", kBitTypes, "self & other",
                "and", Number)
FOOTHILL_BINARY(FOOTHILL_POINTWISE, BitwiseOrTensor, "bitwise_or_tensor", kBitTypes, "self | other", "or",
                Input)
FOOTHILL_BINARY(FOOTHILL_POINTWISE, BitwiseOrScalar, "bitwise_or_scalar", kBitTypes, "self | other", "or",
                Number)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, BitwiseXorTensor, "bitwise_xor_tensor", kBitTypes, "self ^ other",
                "xor", Input)
FOOTHILL_BINARY(FOOTHILL_WITH_IN_PLACE, BitwiseXorScalar, "bitwise_xor_scalar", kBitTypes, "self ^ other",
                "xor", Number)

}  // namespace foothill
