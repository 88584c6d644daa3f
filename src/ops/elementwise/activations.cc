// Activations of one tensor.
#include "ops/core/pointwise.h"
#include "ops/core/scalar_range.h"

namespace foothill {

FOOTHILL_OPERATOR(Relu,
                  (.header = "relu", .dtypes = kNumberTypes, .summary = "out = max(self, 0), or NaN",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Maximum).Plan(planner, {self, Scalar::Of(0)}, out);
}

FOOTHILL_OPERATOR(Silu, (.header = "silu", .dtypes = kFloatTypes, .summary = "out = self * sigmoid(self)"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Silu).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Gelu, (.header = "gelu", .dtypes = kFloatTypes, .summary = "out = GELU of self, by tanh"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::GeluTanh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Mish,
                  (.header = "mish", .dtypes = kFloatTypes, .summary = "out = self * tanh(softplus(self))",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Mish).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Hardsigmoid,
                  (.header = "hardsigmoid", .dtypes = kFloatTypes,
                   .summary = "out = clamp(self / 6 + 1 / 2, 0, 1)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Hardsigmoid).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Hardswish,
                  (.header = "hardswish", .dtypes = kFloatTypes, .summary = "out = self * hardsigmoid(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Hardswish).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(GeluV2,
                  (.header = "gelu_v2", .dtypes = kFloatTypes,
                   .summary = "out = GELU of self; approximate 0 is by erf, and 1 by tanh"),
                  (Input, self), (Int64, approximate), (Output, out)) {
  if (approximate != 0 && approximate != 1)
    Refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  Pointwise(approximate == 0 ? loops::Gelu : loops::GeluTanh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(LeakyRelu,
                  (.header = "leaky_relu", .dtypes = kFloatTypes,
                   .summary = "out = self where it is positive, else self * negativeSlope", .in_place = true),
                  (Input, self), (Number, negativeSlope), (Output, out)) {
  Pointwise(loops::Prelu).Plan(planner, {self, negativeSlope}, out);
}

FOOTHILL_OPERATOR(
    Elu,
    (.header = "elu", .dtypes = kFloatTypes,
     .summary = "out = scale * (self where it is positive, else alpha * expm1(self * inputScale))",
     .in_place = true),
    (Input, self), (Number, alpha), (Number, scale), (Number, inputScale), (Output, out)) {
  Pointwise(loops::Elu).With({alpha, scale, inputScale}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Celu,
                  (.header = "celu", .dtypes = kFloatTypes,
                   .summary = "out = self where it is positive, else alpha * expm1(self / alpha)",
                   .in_place = true),
                  (Input, self), (Number, alpha), (Output, out)) {
  if (alpha.As<double>() == 0) Refuse("alpha is 0, and Celu divides by it");
  Pointwise(loops::Elu)
      .With({alpha, Scalar::Of(1), Scalar::Of(1 / alpha.As<double>())})
      .Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(
    Softplus,
    (.header = "softplus", .dtypes = kFloatTypes,
     .summary = "out = log(1 + exp(beta * self)) / beta, or self where beta * self > threshold"),
    (Input, self), (Number, beta), (Number, threshold), (Output, out)) {
  Pointwise(loops::Softplus).With({beta, threshold}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Hardshrink,
                  (.header = "hardshrink", .dtypes = kFloatTypes,
                   .summary = "out = 0 where |self| <= lambd, else self"),
                  (Input, self), (Number, lambd), (Output, out)) {
  // As in any comparison, the number is rounded to the tensor's dtype.
  const Scalar limit = KindOf(lambd.dtype()) == NumberKind::kComplex ? Scalar(lambd) : lambd.To(self.dtype);
  Pointwise(loops::Hardshrink).With({limit}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Softshrink,
                  (.header = "softshrink", .dtypes = kFloatTypes,
                   .summary = "out = self, moved toward 0 by up to lambd"),
                  (Input, self), (Number, lambd), (Output, out)) {
  if (!(lambd.As<double>() >= 0)) Refuse("lambd is {}, but must not be negative", lambd.As<double>());
  Pointwise(loops::Softshrink).With({lambd}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Threshold,
                  (.header = "threshold", .dtypes = kNumberTypes,
                   .summary = "out = value where self <= threshold, else self", .in_place = true),
                  (Input, self), (Number, threshold), (Number, value), (Output, out)) {
  const Scalar filler =
      KindOf(value.dtype()) == NumberKind::kInteger ? FillValue(value, self.dtype) : Scalar(value);
  Pointwise(loops::Threshold).With({InRange(threshold, self.dtype), filler}).Plan(planner, {self}, out);
}

}  // namespace foothill
