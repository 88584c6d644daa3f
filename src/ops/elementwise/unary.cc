// Maths functions and activations of one tensor.
#include <cmath>

#include "ops/core/pointwise.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

Pointwise Gelu(int64_t approximate) {
  if (approximate != 0 && approximate != 1)
    Refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  return approximate == 0 ? FOOTHILL_LOOPS("erf_gelu") : FOOTHILL_LOOPS("tanh_gelu");
}

Pointwise Celu(const Scalar& alpha) {
  if (alpha.As<double>() == 0) Refuse("alpha is 0, and Celu divides by it");
  return FOOTHILL_LOOPS("elu").With({alpha, Scalar::Of(1), Scalar::Of(1 / alpha.As<double>())});
}

// As in any comparison, the number is rounded to the tensor's dtype.
Pointwise Hardshrink(const Scalar& lambd, DType dtype) {
  return FOOTHILL_LOOPS("hard_shrink")
      .With({KindOf(lambd.dtype()) == NumberKind::kComplex ? lambd : lambd.To(dtype)});
}

Pointwise Softshrink(const Scalar& lambd) {
  if (!(lambd.As<double>() >= 0)) Refuse("lambd is {}, but must not be negative", lambd.As<double>());
  return FOOTHILL_LOOPS("soft_shrink").With({lambd});
}

void PlanThreshold(Planner& planner, const Tensor& self, const ScalarArgument& threshold,
                   const ScalarArgument& value, const Tensor& out) {
  const Scalar filler =
      KindOf(value.dtype()) == NumberKind::kInteger ? FillValue(value, self.dtype) : Scalar(value);
  FOOTHILL_LOOPS("threshold").With({InRange(threshold, self.dtype), filler}).Plan(planner, {self}, out);
}

void PlanRoundDecimals(Planner& planner, const Tensor& self, int64_t decimals, const Tensor& out) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  FOOTHILL_LOOPS("round_decimals").Plan(planner, {self, Scalar::Of(decimals < 0 ? -scale : scale)}, out);
}

}  // namespace

#define FOOTHILL_UNARY(Define, Name, header, types, formula, loops) \
  Define(Name, header, types, formula, (FOOTHILL_LOOPS(loops).Plan(planner, {self}, out)))
// Integers and bools are computed in float32.
#define FOOTHILL_FUNCTION(Name, name) \
  FOOTHILL_UNARY(FOOTHILL_WITH_IN_PLACE, Name, name, kRealTypes, name "(self)", name)

FOOTHILL_UNARY(FOOTHILL_POINTWISE, Abs, "abs", kNumberTypes, "|self|", "abs")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Neg, "neg", kNumberTypes, "-self", "negated")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Sign, "sign", kNumberTypes, "-1, 0 or 1 by the sign of self; 0 for NaN",
               "sign")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Ceil, "ceil", kNumberTypes, "self, rounded up", "ceil")
FOOTHILL_UNARY(FOOTHILL_WITH_IN_PLACE, Floor, "floor", kNumberTypes, "self, rounded down", "floor")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Round, "round", kNumberTypes, "self, rounded to nearest, ties to even",
               "round")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Trunc, "trunc", kNumberTypes, "self, rounded toward 0", "trunc")
FOOTHILL_UNARY(FOOTHILL_WITH_IN_PLACE, Frac, "frac", kFloatTypes, "self - trunc(self)", "frac")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, BitwiseNot, "bitwise_not", kBitTypes, "~self", "not")
FOOTHILL_WITH_IN_PLACE(RoundDecimals, "round", kFloatTypes, "self, rounded to that many decimals",
                       (PlanRoundDecimals(planner, self, decimals, out)), (Int64, decimals))
FOOTHILL_WITH_IN_PLACE(NanToNum, "nan_to_num", kFloatTypes,
                       "self, with these values for NaN and the infinities",
                       (FOOTHILL_LOOPS("nan_to_number")
                            .With({Scalar::Of(nan), Scalar::Of(posinf), Scalar::Of(neginf)})
                            .Plan(planner, {self}, out)),
                       (Float, nan), (Float, posinf), (Float, neginf))

FOOTHILL_FUNCTION(Reciprocal, "reciprocal")
FOOTHILL_FUNCTION(Sqrt, "sqrt")
FOOTHILL_FUNCTION(Rsqrt, "rsqrt")
FOOTHILL_FUNCTION(Exp, "exp")
FOOTHILL_FUNCTION(Exp2, "exp2")
FOOTHILL_FUNCTION(Expm1, "expm1")
FOOTHILL_FUNCTION(Log, "log")
FOOTHILL_FUNCTION(Log2, "log2")
FOOTHILL_FUNCTION(Log10, "log10")
FOOTHILL_FUNCTION(Log1p, "log1p")
FOOTHILL_FUNCTION(Erf, "erf")
FOOTHILL_FUNCTION(Erfc, "erfc")
FOOTHILL_FUNCTION(Erfinv, "erfinv")
FOOTHILL_FUNCTION(Sin, "sin")
FOOTHILL_FUNCTION(Cos, "cos")
FOOTHILL_FUNCTION(Tan, "tan")
FOOTHILL_FUNCTION(Asin, "asin")
FOOTHILL_FUNCTION(Acos, "acos")
FOOTHILL_FUNCTION(Atan, "atan")
FOOTHILL_FUNCTION(Sinh, "sinh")
FOOTHILL_FUNCTION(Cosh, "cosh")
FOOTHILL_FUNCTION(Tanh, "tanh")
FOOTHILL_FUNCTION(Asinh, "asinh")
FOOTHILL_FUNCTION(Acosh, "acosh")
FOOTHILL_FUNCTION(Atanh, "atanh")
FOOTHILL_FUNCTION(Sinc, "sinc")
FOOTHILL_FUNCTION(Sigmoid, "sigmoid")

FOOTHILL_WITH_IN_PLACE(Relu, "relu", kNumberTypes, "max(self, 0), or NaN",
                       (FOOTHILL_LOOPS("larger").Plan(planner, {self, Scalar::Of(0)}, out)))
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Silu, "silu", kFloatTypes, "self * sigmoid(self)", "silu")
FOOTHILL_UNARY(FOOTHILL_POINTWISE, Gelu, "gelu", kFloatTypes, "GELU of self, by erf", "erf_gelu")
FOOTHILL_UNARY(FOOTHILL_WITH_IN_PLACE, Mish, "mish", kFloatTypes, "self * tanh(softplus(self))", "mish")
FOOTHILL_UNARY(FOOTHILL_WITH_IN_PLACE, Hardsigmoid, "hardsigmoid", kFloatTypes,
               "clamp(self / 6 + 1 / 2, 0, 1)", "hard_sigmoid")
FOOTHILL_UNARY(FOOTHILL_WITH_IN_PLACE, Hardswish, "hardswish", kFloatTypes, "self * hardsigmoid(self)",
               "hard_swish")
FOOTHILL_POINTWISE(GeluV2, "gelu_v2", kFloatTypes, "GELU of self; approximate 0 is by erf, and 1 by tanh",
                   (Gelu(approximate).Plan(planner, {self}, out)), (Int64, approximate))
FOOTHILL_WITH_IN_PLACE(LeakyRelu, "leaky_relu", kFloatTypes,
                       "self where it is positive, else self * negativeSlope",
                       (FOOTHILL_LOOPS("prelu").Plan(planner, {self, negativeSlope}, out)),
                       (Number, negativeSlope))
FOOTHILL_WITH_IN_PLACE(Elu, "elu", kFloatTypes,
                       "scale * (self where it is positive, else alpha * expm1(self * inputScale))",
                       (FOOTHILL_LOOPS("elu").With({alpha, scale, inputScale}).Plan(planner, {self}, out)),
                       (Number, alpha), (Number, scale), (Number, inputScale))
FOOTHILL_WITH_IN_PLACE(Celu, "celu", kFloatTypes,
                       "self where it is positive, else alpha * expm1(self / alpha)",
                       (Celu(alpha).Plan(planner, {self}, out)), (Number, alpha))
FOOTHILL_POINTWISE(Softplus, "softplus", kFloatTypes,
                   "log(1 + exp(beta * self)) / beta, or self where beta * self > threshold",
                   (FOOTHILL_LOOPS("softplus").With({beta, threshold}).Plan(planner, {self}, out)),
                   (Number, beta), (Number, threshold))
FOOTHILL_POINTWISE(Hardshrink, "hardshrink", kFloatTypes, "0 where |self| <= lambd, else self",
                   (Hardshrink(lambd, self.dtype).Plan(planner, {self}, out)), (Number, lambd))
FOOTHILL_POINTWISE(Softshrink, "softshrink", kFloatTypes, "self, moved toward 0 by up to lambd",
                   (Softshrink(lambd).Plan(planner, {self}, out)), (Number, lambd))
FOOTHILL_WITH_IN_PLACE(Threshold, "threshold", kNumberTypes, "value where self <= threshold, else self",
                       (PlanThreshold(planner, self, threshold, value, out)), (Number, threshold),
                       (Number, value))

}  // namespace foothill
