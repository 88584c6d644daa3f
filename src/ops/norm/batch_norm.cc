// Normalisation of each channel over a batch.
#include "ops/norm/channels.h"
#include "ops/norm/gradient_plan.h"

namespace foothill {
namespace {

const Tensor& NeededStatistic(const std::optional<Tensor>& statistic, const char* name, bool training) {
  if (!statistic)
    Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but training is {}", name, training ? "true" : "false");
  return *statistic;
}

}  // namespace

FOOTHILL_OPERATOR(
    BatchNorm,
    (.header = "batch_norm", .dtypes = kFloatTypes,
     .summary = "out = (input - mean) * invstd * weight + bias for each channel; in training, by the "
                "batch's statistics, which update the running ones",
     .formats = Formats::kChannelsFirst),
    (Input, input), (OptionalInput, weight), (OptionalInput, bias), (OptionalInPlace, runningMean),
    (OptionalInPlace, runningVar), (Flag, training), (Double, momentum), (Double, eps), (Output, out),
    (OptionalOutput, saveMean), (OptionalOutput, saveInvstd)) {
  const BatchChannels channels(planner, input);
  const auto [mean, variance] =
      training
          ? channels.MomentsOfBatch()
          : BatchChannels::Moments{channels.PerChannel(NeededStatistic(runningMean, "runningMean", training)),
                                   channels.PerChannel(NeededStatistic(runningVar, "runningVar", training))};
  const Tensor invstd = InverseDeviation(planner, variance, eps, Promote(input.dtype, variance.dtype));
  channels.Normalize(out, mean, invstd, channels.PerChannel(weight), channels.PerChannel(bias));
  // Outside training, PyTorch's are empty.
  if (saveMean && (training || !saveMean->IsEmpty())) Store(planner, channels.PerChannel(*saveMean), mean);
  if (saveInvstd && (training || !saveInvstd->IsEmpty()))
    Store(planner, channels.PerChannel(*saveInvstd), invstd);
  if (!training) return;
  for (const auto* running : {&runningMean, &runningVar}) {
    if (*running) CheckWritable(channels.PerChannel(**running));
  }
  if (input.IsEmpty()) return;
  const double count = channels.count();
  if (runningMean) UpdateRunningStatistic(planner, channels.PerChannel(*runningMean), mean, momentum);
  if (runningVar)
    UpdateRunningStatistic(planner, channels.PerChannel(*runningVar), variance, momentum,
                           count / (count - 1));
}

FOOTHILL_OPERATOR(
    BatchNormBackward,
    (.header = "batch_norm_backward", .dtypes = kFloatTypes,
     .summary = "those gradients of BatchNorm's input, weight and bias that outputMask asks for",
     .formats = Formats::kChannelsFirst),
    (Input, gradOut), (Input, input), (OptionalInput, weight), (OptionalInput, runningMean),
    (OptionalInput, runningVar), (OptionalInput, saveMean), (OptionalInput, saveInvstd), (Flag, training),
    (Double, eps), (BoolArray, outputMask), (OptionalOutput, gradInput), (OptionalOutput, gradWeight),
    (OptionalOutput, gradBias)) {
  const BatchChannels channels(planner, input);
  CheckShape(gradOut, input.shape(), "the input has");
  CheckOutputMask(outputMask, {{"gradInput", gradInput}, {"gradWeight", gradWeight}, {"gradBias", gradBias}});
  const Tensor mean = channels.PerChannel(training ? NeededStatistic(saveMean, "saveMean", training)
                                                   : NeededStatistic(runningMean, "runningMean", training));
  const Tensor spread = channels.PerChannel(training ? NeededStatistic(saveInvstd, "saveInvstd", training)
                                                     : NeededStatistic(runningVar, "runningVar", training));
  const Tensor invstd =
      training ? spread : InverseDeviation(planner, spread, eps, Promote(input.dtype, spread.dtype));
  const std::optional<Tensor> weights = channels.PerChannel(weight);
  if (training && channels.HasLongImages()) {
    const auto run = [](const compute::NormalizationGradient& operands, int64_t) {
      compute::NormalizeChannelsBackward(operands);
    };
    return PlanNormalizationGradient(
        planner,
        {gradOut, input, mean, invstd, weights, IfAskedFor(outputMask[0], gradInput),
         IfAskedFor(outputMask[1], gradWeight), IfAskedFor(outputMask[2], gradBias)},
        channels.shape(), channels.shape(), {run, 0});
  }
  if (outputMask[1] || outputMask[2] || (training && outputMask[0])) {
    const BatchChannels::GradientSums sums = channels.SumGradient(gradOut, mean);
    if (training && outputMask[0])
      channels.StoreGradient(*gradInput, gradOut, mean, invstd, weights, sums, Scalar::Of(channels.count()));
    // The statistics of an empty batch are NaN.
    if (outputMask[1])
      Store(planner, channels.PerChannel(*gradWeight),
            input.IsEmpty() ? sums.dot : Mul(planner, sums.dot, invstd));
    if (outputMask[2]) Store(planner, channels.PerChannel(*gradBias), sums.sum);
  }
  if (!training && outputMask[0])
    Store(planner, *gradInput, Mul(planner, gradOut, weights ? Mul(planner, invstd, *weights) : invstd));
}

}  // namespace foothill
