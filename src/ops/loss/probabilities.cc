// Losses of each element as a probability, its logarithm, or a score of two classes.
#include "ops/loss/reduction.h"

namespace foothill {
namespace {

Tensor NegatedTerm(Planner& planner, const Tensor& x) { return Pointwise(loops::Neg).Apply(planner, {x}); }

Tensor ComplementOf(Planner& planner, const Tensor& x) { return Sub(planner, Scalar::Of(1.0), x); }

Tensor NoLessThan(Planner& planner, const Tensor& x, double lowest) {
  return Pointwise(loops::Maximum).Apply(planner, {x, Scalar::Of(lowest)});
}

// log(1 + e^-x), in which nothing overflows.
Tensor NegatedLogSigmoid(Planner& planner, const Tensor& x) {
  return Pointwise(loops::LogAddExp).Apply(planner, {NegatedTerm(planner, x), Scalar::Of(0.0)});
}

Tensor WeightedLosses(Planner& planner, const Tensor& losses, const std::optional<Tensor>& weight) {
  if (!weight) return losses;
  CheckBroadcastsTo(*weight, losses.shape(), "self");
  return Mul(planner, losses, *weight);
}

// The weights of the two classes together.
Tensor WeightOfBothClasses(Planner& planner, const Tensor& target, const Tensor& positive) {
  return Add(planner, ComplementOf(planner, target), positive);
}

// `input` may have been broadcast to the shape of `gradient`, which is then summed back.
void StoreBroadcastGradient(Planner& planner, const Tensor& out, const Tensor& input,
                            const Tensor& gradient) {
  CheckShape(out, input.shape(), Format("{} has", input.name).c_str());
  const Tensor aligned = out.WithRankAtLeast(gradient.rank());
  compute::AxisSet repeated;
  for (int axis = 0; axis < gradient.rank(); ++axis)
    repeated[axis] = aligned.shape()[axis] != gradient.shape()[axis];
  Store(planner, aligned, repeated.any() ? Sum(planner, gradient, repeated) : gradient);
}

}  // namespace

FOOTHILL_OPERATOR(BinaryCrossEntropy,
                  (.header = "binary_cross_entropy", .dtypes = kFloatTypes,
                   .summary = "out = -weight * (target * log(self) + (1 - target) * log(1 - self)), reduced"),
                  (Input, self), (Input, target), (OptionalInput, weight), (Int64, reduction),
                  (Output, out)) {
  constexpr double kLowestLogarithm = -100;
  const Tensor wanted = Conformed(target, self.shape(), "self has");
  const Tensor log_yes = NoLessThan(planner, Pointwise(loops::Log).Apply(planner, {self}), kLowestLogarithm);
  const Tensor log_no = NoLessThan(
      planner, Pointwise(loops::Log1p).Apply(planner, {NegatedTerm(planner, self)}), kLowestLogarithm);
  const Tensor losses =
      Addcmul(planner, Mul(planner, Sub(planner, wanted, Scalar::Of(1.0)), log_no), wanted, log_yes, -1);
  LossReduction(reduction).Store(planner, out, WeightedLosses(planner, losses, weight));
}

FOOTHILL_OPERATOR(BinaryCrossEntropyBackward,
                  (.header = "binary_cross_entropy_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of BinaryCrossEntropy's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (OptionalInput, weight),
                  (Int64, reduction), (Output, out)) {
  constexpr double kLowestVariance = 1e-12F;
  const Tensor variance =
      NoLessThan(planner, Mul(planner, self, ComplementOf(planner, self)), kLowestVariance);
  const Tensor slopes =
      Div(planner, Sub(planner, self, Conformed(target, self.shape(), "self has")), variance);
  Store(planner, out,
        LossReduction(reduction).Chain(planner, gradOutput, WeightedLosses(planner, slopes, weight)));
}

FOOTHILL_OPERATOR(
    BinaryCrossEntropyWithLogits,
    (.header = "binary_cross_entropy_with_logits", .dtypes = kFloatTypes,
     .summary = "out = the BinaryCrossEntropy of sigmoid(self), with its first term times posWeight"),
    (Input, self), (Input, target), (OptionalInput, weight), (OptionalInput, posWeight), (Int64, reduction),
    (Output, out)) {
  CheckShape(target, self.shape(), "self has");
  const Tensor surprise = NegatedLogSigmoid(planner, self);
  const Tensor weighted =
      posWeight ? Mul(planner, surprise,
                      WeightOfBothClasses(planner, target, WeightedLosses(planner, target, posWeight)))
                : surprise;
  const Tensor losses = Addcmul(planner, weighted, ComplementOf(planner, target), self, 1);
  LossReduction(reduction).Store(planner, out, WeightedLosses(planner, losses, weight));
}

FOOTHILL_OPERATOR(BinaryCrossEntropyWithLogitsBackward,
                  (.header = "binary_cross_entropy_with_logits_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of BinaryCrossEntropyWithLogits's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (OptionalInput, weight),
                  (OptionalInput, posWeight), (Int64, reduction), (Output, out)) {
  CheckShape(target, self.shape(), "self has");
  const Tensor chance = Pointwise(loops::Sigmoid).Apply(planner, {self});
  const Tensor positive = WeightedLosses(planner, target, posWeight);
  const Tensor weighted =
      posWeight ? Mul(planner, chance, WeightOfBothClasses(planner, target, positive)) : chance;
  const Tensor slopes = WeightedLosses(planner, Sub(planner, weighted, positive), weight);
  Store(planner, out, LossReduction(reduction).Chain(planner, gradOutput, slopes));
}

FOOTHILL_OPERATOR(SoftMarginLoss,
                  (.header = "soft_margin_loss", .dtypes = kFloatTypes,
                   .summary = "out = log(1 + e^(-self * target)), reduced"),
                  (Input, self), (Input, target), (Int64, reduction), (Output, out)) {
  LossReduction(reduction).Store(planner, out, NegatedLogSigmoid(planner, Mul(planner, self, target)));
}

FOOTHILL_OPERATOR(SoftMarginLossBackward,
                  (.header = "soft_margin_loss_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of SoftMarginLoss's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (Int64, reduction), (Output, out)) {
  BroadcastShape(self, target);
  const Tensor opposite = NegatedTerm(planner, target);
  const Tensor chance = Pointwise(loops::Sigmoid).Apply(planner, {Mul(planner, self, opposite)});
  Store(planner, out, LossReduction(reduction).Chain(planner, gradOutput, Mul(planner, chance, opposite)));
}

FOOTHILL_OPERATOR(
    KlDiv,
    (.header = "kl_div", .dtypes = kFloatTypes,
     .summary = "out = target * (log(target) - self), reduced; with logTarget, target is a logarithm too"),
    (Input, self), (Input, target), (Int64, reduction), (Flag, logTarget), (Output, out)) {
  BroadcastShape(self, target);
  const Tensor losses =
      logTarget
          ? Mul(planner, Pointwise(loops::Exp).Apply(planner, {target}), Sub(planner, target, self))
          : Addcmul(planner, Pointwise(loops::XLogY).Apply(planner, {target, target}), target, self, -1);
  LossReduction(reduction).Store(planner, out, losses);
}

FOOTHILL_OPERATOR(KlDivBackward,
                  (.header = "kl_div_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of KlDiv's self"),
                  (Input, gradOutput), (Input, self), (Input, target), (Int64, reduction), (Flag, logTarget),
                  (Output, out)) {
  const Shape shape = BroadcastShape(self, target);
  const Tensor slopes =
      NegatedTerm(planner, logTarget ? Pointwise(loops::Exp).Apply(planner, {target}) : target);
  StoreBroadcastGradient(planner, out, self,
                         LossReduction(reduction).Chain(planner, gradOutput, slopes.BroadcastTo(shape)));
}

FOOTHILL_OPERATOR(KlDivTargetBackward,
                  (.header = "kl_div_target_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of KlDiv's target"),
                  (Input, gradOutput), (Input, self), (Input, target), (Int64, reduction), (Flag, logTarget),
                  (Output, gradTarget)) {
  BroadcastShape(self, target);
  const Tensor logarithm = logTarget ? target : Pointwise(loops::Log).Apply(planner, {target});
  const Tensor slopes = Sub(planner, Add(planner, logarithm, Scalar::Of(1.0)), self);
  const Tensor chained = logTarget
                             ? Mul(planner, slopes, Pointwise(loops::Exp).Apply(planner, {target}))
                             : Where(planner, Pointwise(loops::Eq).Apply(planner, {target, Scalar::Of(0.0)}),
                                     Scalar::Of(0.0), slopes);
  StoreBroadcastGradient(planner, gradTarget, target,
                         LossReduction(reduction).Chain(planner, gradOutput, chained));
}

}  // namespace foothill
