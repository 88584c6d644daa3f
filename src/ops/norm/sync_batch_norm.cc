// Batch normalisation in pieces, between which several devices exchange their statistics.
#include "ops/core/move_rules.h"
#include "ops/norm/channels.h"

namespace foothill {
namespace {

// Counts come as floats or integers.
Tensor CountsAsFloat64(Planner& planner, const Tensor& counts) {
  planner.CheckDType(counts.name, counts.dtype, kNumberTypes);
  return Cast(planner, counts, DType::kFloat64);
}

// Statistics with a row for each device and a column for each channel. They are few, so they are combined in
// float64.
class GatheredStatistics {
 public:
  GatheredStatistics(Planner& planner, const Tensor& first, const Tensor& second, const Tensor& counts)
      : planner_(planner),
        counts_(CountsOfRows(planner, first, second, counts)),
        total_(Sum(planner, counts_, kDevices)),
        shape_(Shape::Of({1, first.shape()[1]})) {}

  Tensor PerChannel(const Tensor& given) const { return Conformed(given, shape_, "the channels have"); }
  Tensor Wide(const Tensor& given) const { return Cast(planner_, given, DType::kFloat64); }

  // Over the elements of all devices, from a sum for each.
  Tensor Average(const Tensor& sums) const { return Div(planner_, Sum(planner_, sums, kDevices), total_); }

  // The sums, from an average for each device. That of a device without elements is NaN, and counts for
  // nothing.
  Tensor Sums(const Tensor& averages) const {
    const Tensor is_empty = Pointwise(loops::Eq).Apply(planner_, {counts_, Scalar::Of(0.0)});
    return Where(planner_, is_empty, Scalar::Of(0.0), Mul(planner_, averages, counts_));
  }

  void Update(const std::optional<Tensor>& running_mean, const std::optional<Tensor>& running_variance,
              const Tensor& mean, const Tensor& variance, double momentum) const {
    if (running_mean) UpdateRunningStatistic(planner_, PerChannel(*running_mean), mean, momentum);
    if (!running_variance) return;
    const Tensor unbiased =
        Div(planner_, Mul(planner_, variance, total_), Sub(planner_, total_, Scalar::Of(1.0)));
    UpdateRunningStatistic(planner_, PerChannel(*running_variance), unbiased, momentum);
  }

 private:
  static constexpr compute::AxisSet kDevices = 1;

  static Tensor CountsOfRows(Planner& planner, const Tensor& first, const Tensor& second,
                             const Tensor& counts) {
    CheckRank(first, 2);
    CheckShape(second, first.shape(), Format("{} has", first.name).c_str());
    return CountsAsFloat64(planner,
                           Conformed(counts, Shape::Of({first.shape()[0], 1}), "one for each device has"));
  }

  Planner& planner_;
  Tensor counts_;
  Tensor total_;
  Shape shape_;
};

}  // namespace

FOOTHILL_OPERATOR(BatchNormStats,
                  (.header = "batch_norm_stats", .dtypes = kFloatTypes,
                   .summary = "the mean of each channel, and invstd = 1 / sqrt(its variance + eps)",
                   .formats = Formats::kChannelsFirst),
                  (Input, input), (Double, eps), (Output, meanOut), (Output, invstdOut)) {
  const BatchChannels channels(planner, input);
  const auto [mean, variance] = channels.MomentsOfBatch();
  Store(planner, channels.PerChannel(meanOut), mean);
  Store(planner, channels.PerChannel(invstdOut), InverseDeviation(planner, variance, eps, variance.dtype));
}

FOOTHILL_OPERATOR(BatchNormReduce,
                  (.header = "batch_norm_reduce", .dtypes = kFloatTypes,
                   .summary = "the sum of each channel, and that of its squares",
                   .formats = Formats::kChannelsFirst),
                  (Input, x), (Output, sum), (Output, squareSum)) {
  const BatchChannels channels(planner, x);
  const Tensor zero = planner.Temporary(WidenedDType(x.dtype), channels.shape());
  Fill(planner, zero, Scalar::Of(0.0));
  const BatchChannels::GradientSums sums = channels.SumGradient(x, zero);
  Store(planner, channels.PerChannel(sum), sums.sum);
  Store(planner, channels.PerChannel(squareSum), sums.dot);
}

FOOTHILL_OPERATOR(
    BatchNormGatherStatsWithCounts,
    (.header = "batch_norm_gather_stats_with_counts", .dtypes = kFloatTypes,
     .summary =
         "the mean and invstd of all devices' batches, from those of each; it updates the running statistics",
     .formats = Formats::kChannelsFirst),
    (Input, input), (Input, mean), (Input, invstd), (OptionalInPlace, runningMean),
    (OptionalInPlace, runningVar), (Double, momentum), (Double, eps), (AnyInput, counts), (Output, meanAll),
    (Output, invstdAll)) {
  CheckRankBetween(input, 2, kMaxRank);
  const GatheredStatistics all(planner, mean, invstd, counts);
  CheckShape(mean, Shape::Of({mean.shape()[0], input.shape()[1]}), "the channels of input need");
  const Tensor whole_mean = all.Average(all.Sums(mean));
  const Tensor gap = Sub(planner, mean, whole_mean);
  const Tensor deviation = Div(planner, Scalar::Of(1.0), all.Wide(invstd));
  const Tensor own_variance = Sub(planner, Mul(planner, deviation, deviation), Scalar::Of(eps));
  const Tensor variance = all.Average(all.Sums(Addcmul(planner, own_variance, gap, gap, 1)));
  Store(planner, all.PerChannel(meanAll), whole_mean);
  Store(planner, all.PerChannel(invstdAll), InverseDeviation(planner, variance, eps, variance.dtype));
  all.Update(runningMean, runningVar, whole_mean, variance, momentum);
}

FOOTHILL_OPERATOR(SyncBatchNormGatherStats,
                  (.header = "sync_batch_norm_gather_stats", .dtypes = kFloatTypes,
                   .summary = "the mean and invstd of all devices' batches, from the sums of each; it "
                              "updates the running statistics"),
                  (Input, totalSum), (Input, totalSquareSum), (AnyInput, sampleCount),
                  (OptionalInPlace, mean), (OptionalInPlace, variance), (Float, momentum), (Float, eps),
                  (Output, batchMean), (Output, batchInvstd)) {
  const GatheredStatistics all(planner, totalSum, totalSquareSum, sampleCount);
  const Tensor whole_mean = all.Average(all.Wide(totalSum));
  // The rounding of the sums can make the difference negative.
  const Tensor difference =
      Addcmul(planner, all.Average(all.Wide(totalSquareSum)), whole_mean, whole_mean, -1);
  const Tensor whole_variance = Pointwise(loops::Maximum).Apply(planner, {difference, Scalar::Of(0.0)});
  Store(planner, all.PerChannel(batchMean), whole_mean);
  Store(planner, all.PerChannel(batchInvstd),
        InverseDeviation(planner, whole_variance, eps, whole_variance.dtype));
  all.Update(mean, variance, whole_mean, whole_variance, momentum);
}

FOOTHILL_OPERATOR(
    BatchNormElemt,
    (.header = "batch_norm_elemt", .dtypes = kFloatTypes,
     .summary = "out = (input - mean) * invstd * weight + bias for each channel; eps is not used",
     .formats = Formats::kChannelsFirst),
    (Input, input), (OptionalInput, weight), (OptionalInput, bias), (Input, mean), (Input, invstd),
    (Double, eps), (Output, out)) {
  static_cast<void>(eps);
  const BatchChannels channels(planner, input);
  channels.Normalize(out, channels.PerChannel(mean), channels.PerChannel(invstd), channels.PerChannel(weight),
                     channels.PerChannel(bias));
}

FOOTHILL_OPERATOR(BatchNormReduceBackward,
                  (.header = "batch_norm_backward_reduce", .dtypes = kFloatTypes,
                   .summary = "for each channel, the sums of gradOut and of gradOut * (input - mean), and "
                              "the gradients of the weight and bias",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOut), (Input, input), (Input, mean), (Input, invstd), (OptionalInput, weight),
                  (Flag, inputG), (Flag, weightG), (Flag, biasG), (OptionalOutput, sumDy),
                  (OptionalOutput, sumDyXmu), (OptionalOutput, gradWeight), (OptionalOutput, gradBias)) {
  const BatchChannels channels(planner, input);
  channels.PerChannel(weight);
  const Tensor scale = channels.PerChannel(invstd);
  const BatchChannels::GradientSums sums = channels.SumGradient(gradOut, channels.PerChannel(mean));
  const auto store = [&](const std::optional<Tensor>& out, const char* name, const char* flag,
                         const Tensor& value) {
    if (!out) Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but {} asks for it", name, flag);
    Store(planner, channels.PerChannel(*out), value);
  };
  if (inputG) store(sumDy, "sumDy", "inputG", sums.sum);
  if (inputG) store(sumDyXmu, "sumDyXmu", "inputG", sums.dot);
  if (weightG) store(gradWeight, "gradWeight", "weightG", Mul(planner, sums.dot, scale));
  if (biasG) store(gradBias, "gradBias", "biasG", sums.sum);
}

FOOTHILL_OPERATOR(
    BatchNormElemtBackward,
    (.header = "batch_norm_elemt_backward", .dtypes = kFloatTypes,
     .summary = "the gradient of BatchNorm's input, from BatchNormReduceBackward's sums over all devices",
     .formats = Formats::kChannelsFirst),
    (Input, gradOut), (Input, input), (Input, mean), (Input, invstd), (OptionalInput, weight), (Input, sumDy),
    (Input, sumDyXmu), (AnyInput, counter), (Output, gradInput)) {
  const BatchChannels channels(planner, input);
  // At rank 0 it does not widen the other terms.
  const Tensor count = Sum(planner, CountsAsFloat64(planner, counter), compute::AxisSet().set()).With({});
  channels.StoreGradient(gradInput, gradOut, channels.PerChannel(mean), channels.PerChannel(invstd),
                         channels.PerChannel(weight),
                         {channels.PerChannel(sumDy), channels.PerChannel(sumDyXmu)}, count);
}

}  // namespace foothill
