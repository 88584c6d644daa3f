// Losses of the difference between each element and its target.
#include "compute/loss/loss_kernels.h"
#include "ops/loss/reduction.h"

namespace foothill {
namespace {

Scalar CheckedSmoothingWidth(float beta) {
  if (!(beta >= 0)) Refuse("beta is {}, but must be 0 or more", beta);
  return Scalar::Of(beta);
}

}  // namespace

FOOTHILL_OPERATOR(MseLoss,
                  (.header = "mse_loss", .dtypes = kFloatTypes,
                   .summary = "out = (self - target)^2, reduced"),
                  (Input, self), (Input, target), (Int64, reduction), (Output, out)) {
  LossReduction(reduction).Store(planner, out, Pointwise(loops::MseLoss).Apply(planner, {self, target}));
}

FOOTHILL_OPERATOR(MseLossBackward,
                  (.header = "mse_loss_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of MseLoss's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (Int64, reduction), (Output, out)) {
  const double slope = LossReduction(reduction).Slope(BroadcastShape(self, target));
  Pointwise(loops::MseLossBackward)
      .With({Scalar::Of(2 * slope)})
      .Plan(planner, {gradOutput, self, target}, out);
}

FOOTHILL_OPERATOR(L1Loss,
                  (.header = "l1_loss", .dtypes = kFloatTypes,
                   .summary = "out = abs(self - target), reduced"),
                  (Input, self), (Input, target), (Int64, reduction), (Output, out)) {
  // Without its smooth part, that loop is this loss in one pass.
  const Tensor losses = Pointwise(loops::SmoothL1Loss).With({Scalar::Of(0.0)}).Apply(planner, {self, target});
  LossReduction(reduction).Store(planner, out, losses);
}

FOOTHILL_OPERATOR(L1LossBackward,
                  (.header = "l1_loss_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of L1Loss's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (Int64, reduction), (Output, out)) {
  const Tensor signs = Pointwise(loops::Sign).Apply(planner, {Sub(planner, self, target)});
  Store(planner, out, LossReduction(reduction).Chain(planner, gradOutput, signs));
}

FOOTHILL_OPERATOR(SmoothL1Loss,
                  (.header = "smooth_l1_loss", .dtypes = kFloatTypes,
                   .summary = "out = d^2 / (2 * beta) where d = abs(self - target) is below beta, and "
                              "otherwise d - beta / 2, reduced"),
                  (Input, self), (Input, target), (Int64, reduction), (Float, beta), (Output, out)) {
  const Tensor losses =
      Pointwise(loops::SmoothL1Loss).With({CheckedSmoothingWidth(beta)}).Apply(planner, {self, target});
  LossReduction(reduction).Store(planner, out, losses);
}

FOOTHILL_OPERATOR(SmoothL1LossBackward,
                  (.header = "smooth_l1_loss_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of SmoothL1Loss's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (Int64, reduction), (Float, beta),
                  (Output, out)) {
  const double slope = LossReduction(reduction).Slope(BroadcastShape(self, target));
  Pointwise(loops::SmoothL1LossBackward)
      .With({CheckedSmoothingWidth(beta), Scalar::Of(slope)})
      .Plan(planner, {gradOutput, self, target}, out);
}

}  // namespace foothill
