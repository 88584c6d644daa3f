// Convolution, ordinary and transposed.
#include "compute/conv/convolution.h"

#include <algorithm>
#include <array>

#include "ops/core/cube.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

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

}  // namespace

FOOTHILL_OPERATOR(
    Convolution,
    (.header = "convolution", .dtypes = kCubeTypes,
     .summary = "Convolves input with weight over 1 to 3 axes and adds bias, as torch.convolution does",
     .formats = Formats::kChannelsFirst),
    (Input, input), (Input, weight), (OptionalInput, bias), (IntArray, stride), (IntArray, padding),
    (IntArray, dilation), (Flag, transposed), (IntArray, outputPadding), (Int64, groups), (Output, output),
    (Int8, cubeMathType)) {
  const int axes = input.rank() - 2;
  if (axes < 1 || axes > kSpatialAxes)
    Refuse("{} has rank {}, but must have rank 3, 4 or 5", input, input.rank());
  CheckRank(weight, input.rank());
  const compute::ConvolutionOptions options = {
      .stride = Setting(stride, "stride", axes, 1),
      .padding = Setting(padding, "padding", axes, 0),
      .dilation = Setting(dilation, "dilation", axes, 1),
      .groups = groups,
      .transposed = transposed,
      .rounding = CubeRounding(planner.chip(), cubeMathType, input, weight)};
  const Shape shape = OutputShape(input, weight, options,
                                  transposed ? Setting(outputPadding, "outputPadding", axes, 0) : PerAxis{});
  CheckShape(output, shape, "the convolution has");
  CheckWritable(output);
  SmallVector<Operand, 4> operands;
  operands.push_back(AsVolume(output).As(Access::kWrite));
  operands.push_back(AsVolume(input).As(Access::kRead));
  operands.push_back(AsVolume(weight).As(Access::kRead));
  if (bias)
    operands.push_back(Conformed(*bias, Shape::Of({shape[1]}), "the output channels have").As(Access::kRead));
  if (output.IsEmpty()) return;
  planner.AddStep(operands, ProductCost(input, weight, output, weight.shape().ElementCount() / shape[1]),
                  [options](std::span<const View> views) {
                    compute::Convolve(views[0], views[1], views[2], views.size() > 3 ? &views[3] : nullptr,
                                      options);
                  });
}

}  // namespace foothill
