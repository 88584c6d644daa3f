// Convolution, ordinary and transposed, and its gradients.
#include "compute/conv/convolution.h"

#include <algorithm>
#include <array>

#include "compute/conv/filter_gradient.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"

namespace foothill {
namespace {

using compute::kSpatialAxes;
using PerAxis = std::array<int64_t, kSpatialAxes>;

// With these limits no position overflows.
constexpr int64_t kMaxSetting = INT32_MAX;
constexpr double kMaxReach = 0x1p58;

// One value serves every axis. Axes that the tensors lack come first, and get `lowest`.
PerAxis Setting(std::span<const int64_t> values, const char* name, int axes, int64_t lowest) {
  if (values.size() != 1 && std::ssize(values) != axes)
    Refuse("{} is [{}], but must have one value, or one for each of {} spatial axes", name, Join(values),
           axes);
  if (std::ranges::min(values) < lowest || std::ranges::max(values) > kMaxSetting)
    Refuse("{} is [{}], but its values must be from {} to {}", name, Join(values), lowest, kMaxSetting);
  PerAxis setting = {lowest, lowest, lowest};
  for (int axis = 0; axis < axes; ++axis)
    setting[kSpatialAxes - axes + axis] = values[values.size() > 1 ? axis : 0];
  return setting;
}

// There may also be two values for each axis: the amounts before and after it.
PerAxis PaddingSetting(std::span<const int64_t> values, int axes) {
  if (std::ssize(values) != int64_t{2} * axes) return Setting(values, "padding", axes, 0);
  SmallVector<int64_t, kSpatialAxes> before;
  for (size_t index = 0; index < values.size(); index += 2) {
    if (values[index] != values[index + 1])
      Refuse("padding is [{}], but must be the same at both ends of an axis", Join(values));
    before.push_back(values[index]);
  }
  return Setting(before, "padding", axes, 0);
}

Tensor AsVolume(Tensor tensor) {
  while (tensor.rank() < 2 + kSpatialAxes) tensor = tensor.WithUnitAxis(2);
  return tensor;
}

int64_t OutputChannels(const Tensor& input, const Tensor& weight, bool transposed, int64_t groups) {
  if (weight.IsEmpty()) Refuse("{} is empty, but must have a channel and a tap", weight);
  if (groups < 1 || weight.shape()[0] % groups != 0)
    Refuse("groups is {}, but must be positive and divide the first extent of {}", groups, weight);
  const int64_t grouped = weight.shape()[1] * groups;
  const int64_t channels = transposed ? weight.shape()[0] : grouped;
  if (input.shape()[1] != channels)
    Refuse("{} has {} channels, but {} in {} groups takes {}", input, input.shape()[1], weight, groups,
           channels);
  return transposed ? grouped : weight.shape()[0];
}

Shape OutputShape(const Tensor& input, const Tensor& weight, const compute::ConvolutionOptions& options,
                  const PerAxis& output_padding) {
  Shape shape = input.shape();
  shape.dims[1] = OutputChannels(input, weight, options.transposed, options.groups);
  for (int axis = 2; axis < shape.rank; ++axis) {
    const int at = kSpatialAxes - shape.rank + axis;
    const int64_t inputs = shape[axis];
    const int64_t stride = options.stride[at];
    const int64_t dilation = options.dilation[at];
    if (inputs == 0) Refuse("{} is empty on axis {}, but only the batch may be empty", input, axis);
    if (static_cast<double>(inputs) * static_cast<double>(options.transposed ? stride : 1) +
            static_cast<double>(weight.shape()[axis]) * static_cast<double>(dilation) >
        kMaxReach) {
      Refuse("the size of the convolution of {} with {} overflows on axis {}", input, weight, axis);
    }
    const int64_t span = (weight.shape()[axis] - 1) * dilation + 1;
    const int64_t padding = 2 * options.padding[at];
    if (options.transposed) {
      if (output_padding[at] >= std::max(stride, dilation)) {
        Refuse("outputPadding is {} on axis {}, but must be less than the stride or the dilation",
               output_padding[at], axis);
      }
      shape.dims[axis] = (inputs - 1) * stride + span - padding + output_padding[at];
      if (shape[axis] < 1)
        Refuse("padding is {} on axis {}, which leaves no output", options.padding[at], axis);
    } else {
      if (span > inputs + padding)
        Refuse("{} spans {} on axis {}, but {} has only {} with its padding", weight, span, axis, input,
               inputs + padding);
      shape.dims[axis] = (inputs + padding - span) / stride + 1;
    }
  }
  return shape;
}

// A convolution's tensors and settings, checked against each other.
struct CheckedConvolution {
  using Values = std::span<const int64_t>;

  CheckedConvolution(const Planner& planner, const Tensor& input, const Tensor& weight, Values stride,
                     Values padding, Values dilation, bool transposed, Values output_padding, int64_t groups,
                     int8_t cube_math_type) {
    const int axes = input.rank() - 2;
    if (axes < 1 || axes > kSpatialAxes)
      Refuse("{} has rank {}, but must have rank 3, 4 or 5", input, input.rank());
    CheckRank(weight, input.rank());
    options = {.stride = Setting(stride, "stride", axes, 1),
               .padding = PaddingSetting(padding, axes),
               .dilation = Setting(dilation, "dilation", axes, 1),
               .groups = groups,
               .transposed = transposed,
               .rounding = CubeRounding(planner.chip(), cube_math_type, input, weight),
               .allows_winograd = cube_math_type != 0};
    shape = OutputShape(input, weight, options,
                        transposed ? Setting(output_padding, "outputPadding", axes, 0) : PerAxis{});
  }

  compute::ConvolutionOptions options;
  Shape shape;  // of the result
};

void PlanConvolve(Planner& planner, const Tensor& output, const Tensor& input, const Tensor& weight,
                  const std::optional<Tensor>& bias, const compute::ConvolutionOptions& options) {
  CheckWritable(output);
  const int64_t channels = output.shape()[1];
  SmallVector<Operand, 4> operands;
  operands.push_back(AsVolume(output).As(Access::kWrite));
  operands.push_back(AsVolume(input).As(Access::kRead));
  operands.push_back(AsVolume(weight).As(Access::kRead));
  if (bias)
    operands.push_back(Conformed(*bias, Shape::Of({channels}), "the output channels have").As(Access::kRead));
  if (output.IsEmpty()) return;
  planner.AddStep(operands, ProductCost(input, weight, output, weight.shape().ElementCount() / channels),
                  [options](std::span<const View> views) {
                    compute::Convolve(views[0], views[1], views[2], views.size() > 3 ? &views[3] : nullptr,
                                      options);
                  });
}

// For the ordinary convolution that takes `input` to the shape of `of_out`.
void PlanFilterGradient(Planner& planner, const Tensor& gradient, Tensor of_out, const Tensor& input,
                        const compute::ConvolutionOptions& options) {
  CheckWritable(gradient);
  if (of_out.IsEmpty()) return Fill(planner, gradient, Scalar::Of(0));
  const Layout channel = of_out.Selected(0, 0).Selected(0, 0).layout;
  if (!channel.Reshaped(Shape::Of({channel.shape.ElementCount()})))
    of_out = Cast(planner, of_out, of_out.dtype);
  of_out = AsVolume(of_out);
  const Shape filters = AsVolume(gradient).shape();
  const Shape shape = Shape::Of({compute::FilterGradientShares(filters, of_out.shape(), options.groups),
                                 filters[0], filters.ElementCount() / filters[0]});
  const bool is_direct = shape[0] == 1 && gradient.dtype == DType::kFloat32 &&
                         gradient.layout == Layout::Dense(gradient.shape());
  Tensor shares = is_direct ? gradient.With(Layout::Dense(shape)) : planner.Temporary(DType::kFloat32, shape);
  const auto& settings = planner.Keep(std::pair(filters, options));
  planner.AddStep(
      std::array{shares.As(Access::kWrite), of_out.As(Access::kRead), AsVolume(input).As(Access::kRead)},
      ProductCost(input, gradient, of_out, shape[2]), [&settings](std::span<const View> views) {
        compute::FilterGradient(views[0], views[1], views[2], settings.first, settings.second);
      });
  if (is_direct) return;
  if (shape[0] > 1) shares = Sum(planner, shares, compute::AxisSet(1));
  Store(planner, gradient, shares.With(Layout::Dense(gradient.shape())));
}

// ConvTbc's data is [time, batch, channel], and its weight [tap, input channel, output channel].
Tensor FromTimeFirst(const Tensor& tensor) {
  CheckRank(tensor, 3);
  return tensor.Transposed(0, 1).Transposed(1, 2);
}

Tensor FromTapFirst(const Tensor& weight) {
  CheckRank(weight, 3);
  return weight.Transposed(0, 2);
}

constexpr std::array<int64_t, 1> kUnitSetting = {1};

}  // namespace

FOOTHILL_OPERATOR(
    Convolution,
    (.header = "convolution", .dtypes = kCubeTypes,
     .summary = "Convolves input with weight over 1 to 3 axes and adds bias, as torch.convolution does",
     .formats = Formats::kChannelsFirst),
    (Input, input), (Input, weight), (OptionalInput, bias), (IntArray, stride), (IntArray, padding),
    (IntArray, dilation), (Flag, transposed), (IntArray, outputPadding), (Int64, groups), (Output, output),
    (Int8, cubeMathType)) {
  const CheckedConvolution checked(planner, input, weight, stride, padding, dilation, transposed,
                                   outputPadding, groups, cubeMathType);
  CheckShape(output, checked.shape, "the convolution has");
  PlanConvolve(planner, output, input, weight, bias, checked.options);
}

FOOTHILL_OPERATOR(
    ConvolutionBackward,
    (.header = "convolution_backward", .dtypes = kCubeTypes,
     .summary = "The gradients of Convolution's input, weight and bias, as far as outputMask asks for them",
     .formats = Formats::kChannelsFirst),
    (Input, gradOutput), (Input, input), (Input, weight), (OptionalIntArray, biasSizes), (IntArray, stride),
    (IntArray, padding), (IntArray, dilation), (Flag, transposed), (IntArray, outputPadding), (Int64, groups),
    (BoolArray, outputMask), (Int8, cubeMathType), (OptionalOutput, gradInput), (OptionalOutput, gradWeight),
    (OptionalOutput, gradBias)) {
  static_cast<void>(biasSizes);  // gradBias has them too
  CheckOutputMask(outputMask, {{"gradInput", gradInput}, {"gradWeight", gradWeight}, {"gradBias", gradBias}});
  const CheckedConvolution checked(planner, input, weight, stride, padding, dilation, transposed,
                                   outputPadding, groups, cubeMathType);
  CheckShape(gradOutput, checked.shape, "the convolution has");
  // An ordinary convolution and a transposed one are each other's gradient.
  compute::ConvolutionOptions options = checked.options;
  options.transposed = !transposed;
  if (outputMask[0]) {
    CheckShape(*gradInput, input.shape(), "input has");
    PlanConvolve(planner, *gradInput, gradOutput, weight, std::nullopt, options);
  }
  if (outputMask[1]) {
    CheckShape(*gradWeight, weight.shape(), "weight has");
    PlanFilterGradient(planner, *gradWeight, transposed ? input : gradOutput, transposed ? gradOutput : input,
                       options);
  }
  if (outputMask[2]) {
    const Tensor sums = Sum(planner, gradOutput, ~compute::AxisSet(2));
    Store(planner, Conformed(*gradBias, sums.shape(), "the output channels have"), sums);
  }
}

FOOTHILL_OPERATOR(ConvDepthwise2d,
                  (.header = "convolution", .dtypes = kCubeTypes,
                   .summary = "Convolution over two axes, with a group for each channel of self",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (Input, weight), (IntArray, kernelSize), (OptionalInput, bias),
                  (IntArray, stride), (IntArray, padding), (IntArray, dilation), (Output, out),
                  (Int8, cubeMathType)) {
  CheckRank(self, 4);
  CheckRank(weight, 4);
  const PerAxis taps = Setting(kernelSize, "kernelSize", 2, 1);
  CheckShape(weight, Shape::Of({weight.shape()[0], 1, taps[1], taps[2]}),
             "with this kernelSize it must have");
  FrontEndOfConvolution(planner, self, weight, bias, stride, padding, dilation, false, {}, self.shape()[1],
                        out, cubeMathType);
}

FOOTHILL_OPERATOR(ConvTbc,
                  (.header = "convolution", .dtypes = kCubeTypes,
                   .summary = "Convolves self, which is [time, batch, channel], as torch.conv_tbc does"),
                  (Input, self), (Input, weight), (Input, bias), (Int64, pad), (Output, output),
                  (Int8, cubeMathType)) {
  FrontEndOfConvolution(planner, FromTimeFirst(self), FromTapFirst(weight), bias, kUnitSetting,
                        std::span(&pad, 1), kUnitSetting, false, {}, 1, FromTimeFirst(output), cubeMathType);
}

FOOTHILL_OPERATOR(ConvTbcBackward,
                  (.header = "convolution_backward", .dtypes = kCubeTypes,
                   .summary = "The gradients of ConvTbc, from that of its result, self"),
                  (Input, self), (Input, input), (Input, weight), (Input, bias), (Int64, pad),
                  (Int8, cubeMathType), (Output, gradInput), (Output, gradWeight), (Output, gradBias)) {
  CheckShape(gradBias, bias.shape(), "bias has");
  FrontEndOfConvolutionBackward(planner, FromTimeFirst(self), FromTimeFirst(input), FromTapFirst(weight), {},
                                kUnitSetting, std::span(&pad, 1), kUnitSetting, false, {}, 1,
                                std::array{true, true, true}, cubeMathType, FromTimeFirst(gradInput),
                                FromTapFirst(gradWeight), gradBias);
}

}  // namespace foothill
