// Normalisation of each channel over a batch.
#include "compute/norm/small_images.h"
#include "compute/reduce/reduce.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"

namespace foothill {
namespace {

// A value for each channel.
struct Moments {
  Tensor mean;
  Tensor variance;
};

Moments MomentsOfBatch(Planner& planner, const Tensor& input, const Shape& per_channel) {
  const Moments moments = {planner.Temporary(WidenedDType(input.dtype), per_channel),
                           planner.Temporary(WidenedDType(input.dtype), per_channel)};
  const compute::AxisSet others = ((1U << input.rank()) - 1) & ~0b10U;
  const std::array operands = {moments.variance.As(Access::kWrite), moments.mean.As(Access::kWrite),
                               input.As(Access::kRead)};
  if (per_channel.IsEmpty()) return moments;
  planner.AddStep(operands, AlongAxes::CostOfPasses(input, 2), [others](std::span<const View> views) {
    compute::ReduceSpread(views[0], &views[1], views[2], others, {.correction = 0, .takes_root = false});
  });
  return moments;
}

// running = (1 - momentum) * running + momentum * factor * latest
void Update(Planner& planner, const Tensor& running, const Tensor& latest, double momentum, double factor) {
  const Tensor kept = Mul(planner, running, Scalar::Of(1 - momentum));
  Store(planner, running,
        Pointwise(loops::Add).With({Scalar::Of(momentum * factor)}).Apply(planner, {kept, latest}));
}

// `scale` and `shift` are temporaries, and `shift` is at least as wide as the other inputs.
void PlanScaling(Planner& planner, const Tensor& out, const Tensor& x, const Tensor& scale,
                 const Tensor& shift) {
  if (x.IsEmpty() || out.dtype != x.dtype || shift.dtype != x.dtype ||
      !compute::AreSmallImages(x.dtype, x.layout, out.layout)) {
    Pointwise(loops::Addcmul).With({Scalar::Of(1)}).Plan(planner, {shift, x, scale}, out);
    return;
  }
  planner.AddElementwiseStep(out, {&x, &scale, &shift}, [](std::span<const View> views) {
    compute::ScaleSmallImages(views[0], views[1], views[2], views[3]);
  });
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
  CheckRankBetween(input, 2, kMaxRank);
  CheckShape(out, input.shape(), "input has");
  if (!training && (!runningMean || !runningVar))
    Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but training is false",
         runningMean ? "runningVar" : "runningMean");
  Shape shape = input.shape();
  for (int axis = 0; axis < shape.rank; ++axis) shape.dims[axis] = axis == 1 ? shape[axis] : 1;
  const auto per_channel = [&](const Tensor& each) { return Conformed(each, shape, "the channels have"); };
  const auto [mean, variance] = training ? MomentsOfBatch(planner, input, shape)
                                         : Moments{per_channel(*runningMean), per_channel(*runningVar)};
  const DType dtype = WidenedDType(Promote(input.dtype, variance.dtype));
  const Tensor invstd = Pointwise(loops::Rsqrt)
                            .Apply(planner, {Pointwise(loops::Add)
                                                 .With({Scalar::Of(1)})
                                                 .In(dtype)
                                                 .Apply(planner, {variance, Scalar::Of(eps)})});
  const Tensor scale = weight ? Mul(planner, invstd, per_channel(*weight)) : invstd;
  const Tensor shift = bias ? Addcmul(planner, per_channel(*bias), mean, scale, -1)
                            : Mul(planner, Mul(planner, mean, scale), Scalar::Of(-1.0));
  PlanScaling(planner, out, input, scale, shift);
  // Outside training, PyTorch's are empty.
  if (saveMean && (training || !saveMean->IsEmpty())) Store(planner, per_channel(*saveMean), mean);
  if (saveInvstd && (training || !saveInvstd->IsEmpty())) Store(planner, per_channel(*saveInvstd), invstd);
  if (!training) return;
  for (const auto* running : {&runningMean, &runningVar}) {
    if (*running) CheckWritable(per_channel(**running));
  }
  if (input.IsEmpty()) return;
  const double count = static_cast<double>(input.shape().ElementCount()) / static_cast<double>(shape[1]);
  if (runningMean) Update(planner, per_channel(*runningMean), mean, momentum, 1);
  if (runningVar) Update(planner, per_channel(*runningVar), variance, momentum, count / (count - 1));
}

}  // namespace foothill
