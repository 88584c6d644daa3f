// Losses whose targets are the numbers of classes.
#include "compute/core/subviews.h"
#include "compute/index/host_lists.h"
#include "compute/loss/class_losses.h"
#include "compute/norm/softmax.h"
#include "ops/core/move_rules.h"
#include "ops/loss/reduction.h"

namespace foothill {
namespace {

// For UsedParts: the score of each sample's class. The samples are in row-major order.
void VisitPickedScores(PartVisit visit, const View& scores, const View& classes, int64_t ignored) {
  const Shape& shape = scores.layout.shape;
  for (int64_t sample = 0; const int64_t wanted : compute::ReadList<int64_t>(classes)) {
    View scores_of_sample = scores;
    for (int64_t axis = shape.rank - 1, rest = sample++; axis >= 0; --axis) {
      if (axis == 1) continue;
      scores_of_sample = compute::SliceOf(scores_of_sample, axis, rest % shape[axis], 1);
      rest /= shape[axis];
    }
    VisitSlice(visit, scores_of_sample, 1, wanted,
               wanted != ignored && wanted >= 0 && wanted < shape[1] ? 1 : 0);
  }
}

// Scores with their classes on axis 1, and what is wanted of each sample.
class Classification {
 public:
  // Scores of rank 1 are one sample.
  Classification(Planner& planner, const Tensor& scores, const Tensor& target,
                 const std::optional<Tensor>& weight, int64_t ignored)
      : planner_(planner),
        scores_(scores.WithRankAtLeast(2)),
        target_(Conformed(target, SamplesOf(scores_.shape()), "the samples have")),
        weight_(weight ? std::optional(Conformed(*weight, Shape::Of({classes()}), "the classes have"))
                       : std::nullopt),
        ignored_(ignored) {}

  int64_t classes() const { return scores_.shape()[1]; }
  const Shape& samples() const { return target_.shape(); }

  // In float64, and 0 for an ignored sample.
  struct Picked {
    Tensor losses;
    Tensor weights;
  };

  Picked Pick() const {
    const Picked picked = {planner_.Temporary(DType::kFloat64, samples()),
                           planner_.Temporary(DType::kFloat64, samples())};
    Plan({picked.losses.As(Access::kWrite), picked.weights.As(Access::kWrite), scores_.As(Access::kRead)},
         AlongAxes::CostOfPasses(picked.losses, 8),
         [](std::span<const View> views, const compute::ClassTargets& targets) {
           compute::PickClasses(views[0], views[1], views[2], targets);
         })
        .UsesOnly(scores_,
                  [ignored = ignored_](std::span<const View> views, const View& whole, PartVisit visit) {
                    VisitPickedScores(visit, whole, views[3], ignored);
                  });
    return picked;
  }

  // The gradient of the result, for each sample.
  Tensor GradientOfSamples(const Tensor& grad, LossReduction reduction) const {
    return Conformed(grad, reduction.is_none() ? samples() : Shape(), "the loss has").BroadcastTo(samples());
  }

  // A step whose body gets the views of `own`, and the targets. Nothing, if there are no samples.
  template <class Body>
  AddedStep Plan(std::initializer_list<Operand> own, Cost cost, const Body& body) const {
    if (target_.IsEmpty()) return {};
    SmallVector<Operand, 5> operands(own);
    operands.push_back(target_.As(Access::kRead));
    if (weight_) operands.push_back(weight_->As(Access::kRead));
    return planner_.AddStep(
        operands, cost, [body, count = own.size(), ignored = ignored_](std::span<const View> views) {
          body(views.first(count),
               {&views[count], views.size() > count + 1 ? &views.back() : nullptr, ignored});
        });
  }

 private:
  static Shape SamplesOf(const Shape& scores) {
    Shape shape;
    for (int axis = 0; axis < scores.rank; ++axis) {
      if (axis != 1) shape.dims[shape.rank++] = scores[axis];
    }
    return shape;
  }

  Planner& planner_;
  Tensor scores_;
  Tensor target_;
  std::optional<Tensor> weight_;
  int64_t ignored_;
};

void PlanLikelihood(Planner& planner, const Classification& task, bool has_batch, LossReduction reduction,
                    const Tensor& out, const Tensor& total_out) {
  const auto [losses, weights] = task.Pick();
  const Tensor total = Conformed(total_out, {}, "the total has");
  // As in PyTorch, the losses of a batch that are not reduced have no total weight.
  if (reduction.is_none() && has_batch) {
    reduction.Store(planner, out, losses);
    return Fill(planner, total, Scalar::Of(0.0));
  }
  const Tensor divisor = SumOfLosses(planner, weights);
  reduction.Store(planner, out, losses, &divisor);
  Store(planner, total, divisor);
}

void PlanLikelihoodBackward(const Classification& task, const Tensor& grad, const Tensor& self,
                            LossReduction reduction, const Tensor& total_weight, const Tensor& out) {
  CheckShape(out, self.shape(), "self has");
  CheckWritable(out);
  const Operand written = out.WithRankAtLeast(2).As(Access::kWrite);
  const Operand grads = task.GradientOfSamples(grad, reduction).As(Access::kRead);
  const Operand divisor = Conformed(total_weight, {}, "the total has").As(Access::kRead);
  const auto body = [](std::span<const View> views, const compute::ClassTargets& targets) {
    compute::PickClassesBackward(views[0], views[1], views.size() > 2 ? &views[2] : nullptr, targets);
  };
  if (reduction.is_mean()) {
    task.Plan({written, grads, divisor}, out.AccessCost(), body);
  } else {
    task.Plan({written, grads}, out.AccessCost(), body);
  }
}

void CheckCrossEntropyOptions(const Tensor& scores, double smoothing, double z_scale) {
  CheckRank(scores, 2);
  if (scores.shape()[1] == 0) Refuse("{} has no classes", scores);
  if (!(smoothing >= 0 && smoothing <= 1)) Refuse("labelSmoothing is {}, but must be from 0 to 1", smoothing);
  if (z_scale != 0) Refuse("lseSquareScaleForZloss is {}, but the z-loss is not supported", z_scale);
}

// The sum over the classes of their weights times the negated log-probabilities.
Tensor LossesOfAllClasses(Planner& planner, const Tensor& x, const std::optional<Tensor>& weight,
                          const Tensor& log_sums) {
  const auto sum_of_rows = [&](const Tensor& matrix) {
    return Sum(planner, matrix, compute::AxisSet().set(1)).Selected(1, 0);
  };
  if (!weight) return Sub(planner, Mul(planner, log_sums, Scalar::Of(x.shape()[1])), sum_of_rows(x));
  const Tensor weights = Conformed(*weight, Shape::Of({x.shape()[1]}), "the classes have");
  return Sub(planner, Mul(planner, log_sums, SumOfLosses(planner, weights)),
             sum_of_rows(Mul(planner, x, weights)));
}

}  // namespace

FOOTHILL_OPERATOR(
    NLLLoss,
    (.header = "nll_loss", .dtypes = kFloatTypes,
     .summary =
         "out = -weight[target] * self[target] for each row, reduced; a mean divides by the total weight"),
    (Input, self), (IndexInput, target), (OptionalInput, weight), (Int64, reduction), (Int64, ignoreIndex),
    (Output, out), (Output, totalWeightOut)) {
  CheckRankBetween(self, 1, 2);
  PlanLikelihood(planner, {planner, self, target, weight, ignoreIndex}, self.rank() == 2,
                 LossReduction(reduction), out, totalWeightOut);
}

FOOTHILL_OPERATOR(NLLLossBackward,
                  (.header = "nll_loss_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of NLLLoss's self"),
                  (Input, gradOutput), (Input, self), (IndexInput, target), (OptionalInput, weight),
                  (Int64, reduction), (Int64, ignoreIndex), (Input, totalWeight), (Output, out)) {
  CheckRankBetween(self, 1, 2);
  PlanLikelihoodBackward({planner, self, target, weight, ignoreIndex}, gradOutput, self,
                         LossReduction(reduction), totalWeight, out);
}

FOOTHILL_OPERATOR(NLLLoss2d,
                  (.header = "nll_loss2d", .dtypes = kFloatTypes,
                   .summary = "the NLLLoss of each pixel, over the channels",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IndexInput, target), (OptionalInput, weight), (Int64, reduction),
                  (Int64, ignoreIndex), (Output, out), (Output, totalWeightOut)) {
  CheckRank(self, 4);
  PlanLikelihood(planner, {planner, self, target, weight, ignoreIndex}, /*has_batch=*/true,
                 LossReduction(reduction), out, totalWeightOut);
}

FOOTHILL_OPERATOR(NLLLoss2dBackward,
                  (.header = "nll_loss2d_backward", .dtypes = kFloatTypes,
                   .summary = "the gradient of NLLLoss2d's self", .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IndexInput, target), (OptionalInput, weight),
                  (Int64, reduction), (Int64, ignoreIndex), (Input, totalWeight), (Output, out)) {
  CheckRank(self, 4);
  PlanLikelihoodBackward({planner, self, target, weight, ignoreIndex}, gradOutput, self,
                         LossReduction(reduction), totalWeight, out);
}

FOOTHILL_OPERATOR(
    CrossEntropyLoss,
    (.header = "cross_entropy_loss", .dtypes = kFloatTypes,
     .summary = "logProbOut = the LogSoftmax of each row; lossOut = its NLLLoss, with smoothed labels"),
    (Input, x), (IndexInput, target), (OptionalInput, weight), (Text, reduction), (Int64, ignoreIndex),
    (Double, labelSmoothing), (Double, lseSquareScaleForZloss), (Flag, returnZloss), (Output, lossOut),
    (Output, logProbOut), (OptionalOutput, zlossOut), (OptionalOutput, lseForZlossOut)) {
  CheckCrossEntropyOptions(x, labelSmoothing, lseSquareScaleForZloss);
  if (returnZloss) Refuse("returnZloss is true, but the z-loss is not supported");
  static_cast<void>(zlossOut);
  static_cast<void>(lseForZlossOut);
  const Classification task(planner, x, target, weight, ignoreIndex);
  const auto [picked, weights] = task.Pick();
  // The two stay apart, since a large peak would round the other away.
  const Tensor peaks = planner.Temporary(DType::kFloat64, task.samples());
  const Tensor log_sums = planner.Temporary(DType::kFloat64, task.samples());
  const AlongAxes along(x, 1);
  constexpr double kPasses = 4;
  along.Plan(planner, {along.Alike(logProbOut), peaks.WithUnitAxis(1), log_sums.WithUnitAxis(1)},
             Access::kReadInStep, kPasses, [](std::span<const View> views) {
               compute::Softmax(views[0], views[3], 1, /*logarithm=*/true, views.subspan(1, 2));
             });
  Tensor losses = Addcmul(planner, Add(planner, picked, Mul(planner, weights, peaks)), weights, log_sums, 1);
  if (labelSmoothing != 0) {
    const Tensor shifted = Sub(planner, x, Cast(planner, peaks, x.dtype).WithUnitAxis(1));
    const Scalar share = Scalar::Of(labelSmoothing / static_cast<double>(task.classes()));
    losses = Add(planner, Mul(planner, losses, Scalar::Of(1 - labelSmoothing)),
                 Mul(planner, LossesOfAllClasses(planner, shifted, weight, log_sums), share));
  }
  const Tensor classes = Cast(planner, Conformed(target, task.samples(), "the samples have"), DType::kInt64);
  const Tensor is_ignored = Pointwise(loops::Eq).Apply(planner, {classes, Scalar::Of(ignoreIndex)});
  const Tensor divisor = SumOfLosses(planner, weights);
  LossReduction(reduction).Store(planner, lossOut, Where(planner, is_ignored, Scalar::Of(0.0), losses),
                                 &divisor);
}

FOOTHILL_OPERATOR(CrossEntropyLossGrad,
                  (.header = "cross_entropy_loss_grad", .dtypes = kFloatTypes,
                   .summary = "the gradient of CrossEntropyLoss's x, from its logProbOut"),
                  (Input, gradLoss), (Input, logProb), (IndexInput, target), (OptionalInput, weight),
                  (OptionalInput, gradZloss), (OptionalInput, lseForZloss), (Text, reduction),
                  (Int64, ignoreIndex), (Double, labelSmoothing), (Double, lseSquareScaleForZloss),
                  (Output, xGradOut)) {
  CheckCrossEntropyOptions(logProb, labelSmoothing, lseSquareScaleForZloss);
  static_cast<void>(gradZloss);
  static_cast<void>(lseForZloss);
  CheckShape(xGradOut, logProb.shape(), "logProb has");
  CheckWritable(xGradOut);
  const LossReduction how(reduction);
  const Classification task(planner, logProb, target, weight, ignoreIndex);
  const compute::CrossEntropyOptions options = {labelSmoothing, how.is_mean()};
  task.Plan({xGradOut.As(Access::kWrite), task.GradientOfSamples(gradLoss, how).As(Access::kRead),
             logProb.As(Access::kReadInStep)},
            AlongAxes::CostOfPasses(logProb, 4),
            [options](std::span<const View> views, const compute::ClassTargets& targets) {
              compute::CrossEntropyBackward(views[0], views[1], views[2], targets, options);
            });
}

FOOTHILL_OPERATOR(MultilabelMarginLoss,
                  (.header = "multilabel_margin_loss", .dtypes = kFloatTypes,
                   .summary = "out = for each row, the sum of max(0, 1 - self[i] + self[j]) over its targets "
                              "i and other classes j, divided by the number of classes, reduced"),
                  (Input, self), (IndexInput, target), (Int64, reduction), (Output, out),
                  (Output, isTarget)) {
  CheckRankBetween(self, 0, 2);
  const Tensor scores = self.WithRankAtLeast(2);
  if (scores.shape()[1] == 0) Refuse("{} has no classes", self);
  const Tensor wanted = Conformed(target, scores.shape(), "self has");
  const Tensor losses = planner.Temporary(DType::kFloat64, Shape::Of({scores.shape()[0]}));
  // For a batch without rows, torch_npu gives isTarget shape [0].
  if (!self.IsEmpty() || !isTarget.IsEmpty()) {
    const Tensor marks = ConformedOutput(isTarget, scores.shape(), "self has");
    planner.AddStep(std::array{losses.As(Access::kWrite), marks.As(Access::kWrite), scores.As(Access::kRead),
                               wanted.As(Access::kRead)},
                    AlongAxes::CostOfPasses(self, 32), [](std::span<const View> views) {
                      compute::MultilabelMargins(views[0], views[1], views[2], views[3]);
                    });
  }
  LossReduction(reduction).Store(planner, out, losses);
}

}  // namespace foothill
