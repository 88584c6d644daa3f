// Smooth activations, and their gradients. Sigmoid and Tanh themselves are among the maths functions.
#include <cmath>

#include "compute/elementwise/activation_loops.h"
#include "ops/elementwise/complex.h"

namespace foothill {
namespace {

constexpr double kFastGeluBeta = 1.702;

// The logarithm of a sigmoid is a softplus with beta -1 and no threshold.
Pointwise AsLogSigmoid(loops::Loops& softplus) {
  return Pointwise(softplus).With({Scalar::Of(-1), Scalar::Of(HUGE_VAL)});
}

}  // namespace

FOOTHILL_OPERATOR(SigmoidBackward,
                  (.header = "sigmoid_backward", .dtypes = kInexactTypes,
                   .summary = "gradInput = gradOutput * conj(output * (1 - output))"),
                  (Input, gradOutput), (Input, output), (Output, gradInput)) {
  PlanRealOrComplex(planner, loops::SigmoidBackward, loops::ComplexSigmoidBackward, {gradOutput, output},
                    gradInput);
}

FOOTHILL_OPERATOR(TanhBackward,
                  (.header = "tanh_backward", .dtypes = kInexactTypes,
                   .summary = "gradInput = gradOutput * conj(1 - output^2)"),
                  (Input, gradOutput), (Input, output), (Output, gradInput)) {
  PlanRealOrComplex(planner, loops::TanhBackward, loops::ComplexTanhBackward, {gradOutput, output},
                    gradInput);
}

FOOTHILL_OPERATOR(Silu, (.header = "silu", .dtypes = kFloatTypes, .summary = "out = self * sigmoid(self)"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Silu).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(SiluBackward,
                  (.header = "silu_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Silu at self"),
                  (Input, gradOutput), (Input, self), (Output, gradInput)) {
  Pointwise(loops::SiluBackward).With({Scalar::Of(1)}).Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Gelu, (.header = "gelu", .dtypes = kFloatTypes, .summary = "out = GELU of self, by tanh"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::GeluTanh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(GeluBackward,
                  (.header = "gelu_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Gelu at self"),
                  (Input, gradOutput), (Input, self), (Output, gradInput)) {
  Pointwise(loops::GeluTanhBackward).Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Mish,
                  (.header = "mish", .dtypes = kFloatTypes, .summary = "out = self * tanh(softplus(self))",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Mish).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(MishBackward,
                  (.header = "mish_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Mish at self"),
                  (Input, gradOutput), (Input, self), (Output, gradInput)) {
  Pointwise(loops::MishBackward).Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(GeluV2,
                  (.header = "gelu_v2", .dtypes = kFloatTypes,
                   .summary = "out = GELU of self; approximate 0 is by erf, and 1 by tanh"),
                  (Input, self), (Int64, approximate), (Output, out)) {
  if (approximate != 0 && approximate != 1)
    Refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  Pointwise(approximate == 0 ? loops::Gelu : loops::GeluTanh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(
    GeluBackwardV2,
    (.header = "gelu_backward_v2", .dtypes = kFloatTypes,
     .summary = "gradInput = gradOutput * the slope of GELU at self; approximate is none or tanh"),
    (Input, gradOutput), (Input, self), (Text, approximate), (Output, gradInput)) {
  if (approximate != "none" && approximate != "tanh")
    Refuse("approximate is \"{}\", but must be none or tanh", approximate);
  Pointwise(approximate == "none" ? loops::GeluBackward : loops::GeluTanhBackward)
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(FastGelu,
                  (.header = "fast_gelu", .dtypes = kFloatTypes,
                   .summary = "out = self * sigmoid(1.702 * self)"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::FastGelu).With({Scalar::Of(kFastGeluBeta)}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(FastGeluBackward,
                  (.header = "fast_gelu_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of FastGelu at self"),
                  (Input, gradOutput), (Input, self), (Output, gradInput)) {
  Pointwise(loops::SiluBackward)
      .With({Scalar::Of(kFastGeluBeta)})
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(
    Elu,
    (.header = "elu", .dtypes = kFloatTypes,
     .summary = "out = scale * (self where it is positive, else alpha * expm1(self * inputScale))",
     .in_place = true),
    (Input, self), (Number, alpha), (Number, scale), (Number, inputScale), (Output, out)) {
  Pointwise(loops::Elu).With({alpha, scale, inputScale}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(EluBackward,
                  (.header = "elu_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Elu, from its input or its result"),
                  (Input, gradOutput), (Number, alpha), (Number, scale), (Number, inputScale),
                  (Flag, isResult), (Input, selfOrResult), (Output, gradInput)) {
  if (isResult && alpha.As<double>() < 0)
    Refuse("alpha is {}, so the result does not tell the sign of the input", alpha.As<double>());
  Pointwise(isResult ? loops::EluBackwardOfResult : loops::EluBackward)
      .With({alpha, scale, inputScale})
      .Plan(planner, {gradOutput, selfOrResult}, gradInput);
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

FOOTHILL_OPERATOR(SoftplusBackward,
                  (.header = "softplus_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Softplus at self"),
                  (Input, gradOutput), (Input, self), (Number, beta), (Number, threshold),
                  (Output, gradInput)) {
  Pointwise(loops::SoftplusBackward).With({beta, threshold}).Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(LogSigmoid,
                  (.header = "logsigmoid", .dtypes = kFloatTypes, .summary = "out = log(sigmoid(self))"),
                  (Input, self), (Output, out)) {
  AsLogSigmoid(loops::Softplus).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(LogSigmoidForward,
                  (.header = "logsigmoid", .dtypes = kFloatTypes,
                   .summary = "out = log(sigmoid(self)); buffer, of any shape, is not used"),
                  (Input, self), (Output, out), (OptionalAnyOutput, buffer)) {
  static_cast<void>(buffer);
  FrontEndOfLogSigmoid(planner, self, out);
}

FOOTHILL_OPERATOR(LogSigmoidBackward,
                  (.header = "logsigmoid_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * sigmoid(-self); buffer is not used"),
                  (Input, gradOutput), (Input, self), (OptionalAnyInput, buffer), (Output, gradInput)) {
  static_cast<void>(buffer);
  AsLogSigmoid(loops::SoftplusBackward).Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Logit,
                  (.header = "logit", .dtypes = kRealTypes,
                   .summary = "out = log(x / (1 - x)); x is self, clamped to [eps, 1 - eps] unless eps < 0"),
                  (Input, self), (Double, eps), (Output, out)) {
  const double low = eps < 0 ? -HUGE_VAL : eps;
  Pointwise(loops::Logit).With({Scalar::Of(low), Scalar::Of(1 - low)}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(LogitGrad,
                  (.header = "logit_grad", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Logit at self"),
                  (Input, self), (Input, gradOutput), (Double, eps), (Output, gradInput)) {
  const double low = eps < 0 ? 0 : eps;
  Pointwise(loops::LogitGrad)
      .With({Scalar::Of(low), Scalar::Of(1 - low), Scalar::Of(eps < 0 ? NAN : 0)})
      .Plan(planner, {gradOutput, self}, gradInput);
}

}  // namespace foothill
