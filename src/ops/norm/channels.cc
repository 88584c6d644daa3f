#include "ops/norm/channels.h"

#include <cmath>

#include "compute/norm/gradients.h"
#include "compute/norm/images.h"
#include "ops/core/move_rules.h"

namespace foothill {

BatchChannels::BatchChannels(Planner& planner, const Tensor& input)
    : planner_(planner), input_(input), shape_(input.shape()), member_(input.shape()) {
  CheckRankBetween(input, 2, kMaxRank);
  shape_.dims[0] = member_.dims[0] = 1;
  for (int axis = 2; axis < shape_.rank; ++axis) shape_.dims[axis] = 1;
}

double BatchChannels::count() const {
  return input_.IsEmpty()
             ? 0
             : static_cast<double>(input_.shape().ElementCount()) / static_cast<double>(shape_[1]);
}

bool BatchChannels::HasLongImages() const {
  return !input_.IsEmpty() && member_.ElementCount() / shape_[1] >= compute::kLongImage &&
         input_.layout.strides[1] != 1;
}

bool BatchChannels::HasShortImages() const {
  return !input_.IsEmpty() && member_ != shape_ && !HasLongImages() && input_.layout.strides[1] != 1;
}

Tensor BatchChannels::OverImage(const Tensor& per_channel) const {
  if (!HasShortImages()) return per_channel;
  return Cast(planner_, per_channel.BroadcastTo(member_), WidenedDType(per_channel.dtype));
}

BatchChannels::Moments BatchChannels::MomentsOfBatch() const {
  const Moments moments = {planner_.Temporary(WidenedDType(input_.dtype), shape_),
                           planner_.Temporary(WidenedDType(input_.dtype), shape_)};
  if (input_.IsEmpty()) {
    for (const Tensor& each : {moments.mean, moments.variance}) Fill(planner_, each, Scalar::Of(NAN));
    return moments;
  }
  const std::array operands = {moments.variance.As(Access::kWrite), moments.mean.As(Access::kWrite),
                               input_.As(Access::kRead)};
  planner_.AddStep(operands, AlongAxes::CostOfPasses(input_, 2), [](std::span<const View> views) {
    compute::ChannelMoments(views[0], views[1], views[2]);
  });
  return moments;
}

void BatchChannels::Normalize(const Tensor& out, const Tensor& mean, const Tensor& invstd,
                              const std::optional<Tensor>& weight, const std::optional<Tensor>& bias) const {
  CheckShape(out, input_.shape(), "input has");
  const Tensor scale =
      weight ? Mul(planner_, invstd, *weight) : Cast(planner_, invstd, WidenedDType(invstd.dtype));
  const Tensor shift = bias ? Addcmul(planner_, *bias, mean, scale, -1)
                            : Mul(planner_, Mul(planner_, mean, scale), Scalar::Of(-1.0));
  if (input_.IsEmpty() || out.dtype != input_.dtype || shift.dtype != DType::kFloat32 ||
      !compute::SuitsScaleImages(input_.dtype, input_.layout, out.layout)) {
    Pointwise(loops::Addcmul)
        .With({Scalar::Of(1)})
        .Plan(planner_, {OverImage(shift), input_, OverImage(scale)}, out);
    return;
  }
  planner_.AddElementwiseStep(out, {&input_, &scale, &shift}, [](std::span<const View> views) {
    compute::ScaleImages(views[0], views[1], views[2], views[3]);
  });
}

BatchChannels::GradientSums BatchChannels::SumGradient(const Tensor& grad, const Tensor& mean) const {
  CheckShape(grad, input_.shape(), "the input has");
  const DType dtype = WidenedDType(ResultType({grad, input_, mean}));
  const Shape& columns = HasShortImages() ? member_ : shape_;
  const GradientSums sums = {planner_.Temporary(dtype, columns), planner_.Temporary(dtype, columns)};
  if (input_.IsEmpty()) {
    for (const Tensor& each : {sums.sum, sums.dot}) Fill(planner_, each, Scalar::Of(0.0));
    return sums;
  }
  const std::array operands = {sums.sum.As(Access::kWrite), sums.dot.As(Access::kWrite),
                               grad.As(Access::kRead), input_.As(Access::kRead),
                               mean.BroadcastTo(columns).As(Access::kRead)};
  const compute::AxisSet axes = HasShortImages() ? compute::AxisSet(1) : other_axes();
  planner_.AddStep(operands, AlongAxes::CostOfPasses(input_, 2),
                   [axes, by_image = HasLongImages()](std::span<const View> views) {
                     if (!by_image)
                       return compute::SumGradientColumns(views[0], views[1], views[2], views[3], views[4],
                                                          axes);
                     compute::NormalizeChannelsBackward(
                         {&views[2], &views[3], &views[4], nullptr, nullptr, nullptr, &views[1], &views[0]});
                   });
  if (!HasShortImages()) return sums;
  return {Sum(planner_, sums.sum, other_axes()), Sum(planner_, sums.dot, other_axes())};
}

void BatchChannels::StoreGradient(const Tensor& out, const Tensor& grad, const Tensor& mean,
                                  const Tensor& invstd, const std::optional<Tensor>& weight,
                                  const GradientSums& sums, Term count) const {
  CheckShape(grad, input_.shape(), "the input has");
  const Tensor of_grad = weight ? Mul(planner_, invstd, *weight) : invstd;
  const Tensor share = Div(planner_, Mul(planner_, of_grad, Scalar::Of(-1.0)), count);
  const Tensor of_x = Mul(planner_, Mul(planner_, Mul(planner_, sums.dot, invstd), invstd), share);
  const Tensor offset = Mul(planner_, sums.sum, share);
  Pointwise(loops::BatchNormElemtBackward)
      .Plan(planner_, {grad, input_, OverImage(mean), OverImage(of_grad), OverImage(of_x), OverImage(offset)},
            out);
}

Tensor InverseDeviation(Planner& planner, const Tensor& variance, double eps, DType dtype) {
  const Tensor padded =
      Pointwise(loops::Add).With({Scalar::Of(1)}).In(dtype).Apply(planner, {variance, Scalar::Of(eps)});
  return Pointwise(loops::Rsqrt).Apply(planner, {padded});
}

void UpdateRunningStatistic(Planner& planner, const Tensor& running, const Tensor& latest, double momentum,
                            double factor) {
  const Tensor kept = Mul(planner, running, Scalar::Of(1 - momentum));
  Store(planner, running,
        Pointwise(loops::Add).With({Scalar::Of(momentum * factor)}).Apply(planner, {kept, latest}));
}

}  // namespace foothill
