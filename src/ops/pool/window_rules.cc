#include "ops/pool/window_rules.h"

namespace foothill {

PoolWindows::PerAxis WindowValues(std::span<const int64_t> values, int axes, const char* name,
                                  int32_t lowest) {
  if (values.size() != 1 && std::ssize(values) != axes)
    Refuse("{} has {} values, but must have 1 or {}", name, values.size(), axes);
  PoolWindows::PerAxis result = {lowest, lowest, lowest};
  for (int at = 0; at < axes; ++at) {
    const int64_t value = values[values.size() == 1 ? 0 : at];
    if (value < lowest || value > INT32_MAX)
      Refuse("{} is [{}], but its values must be from {} to {}", name, Join(values), lowest, INT32_MAX);
    result[3 - axes + at] = static_cast<int32_t>(value);
  }
  return result;
}

PoolWindows PoolingWindows(int axes, PoolWindows::PerAxis kernel, std::span<const int64_t> strides,
                           PoolWindows::PerAxis pad, PoolWindows::PerAxis dilation) {
  for (int axis = 0; axis < 3; ++axis) {
    if (pad[axis] <= kernel[axis] / 2) continue;
    Refuse("the padding is [{}], but must be at most half of the kernel, [{}]",
           Join(std::span(pad).last(axes)), Join(std::span(kernel).last(axes)));
  }
  return {false, kernel, strides.empty() ? kernel : WindowValues(strides, axes, "strides", 1), pad, dilation};
}

ImageExtents WindowCounts(const Tensor& images, int axes, const PoolWindows& windows, bool rounds_up) {
  ImageExtents counts = CheckedImageExtents(images, axes);
  for (int at = 3 - axes; at < 3; ++at) {
    const compute::WindowAxis axis = windows.Axis(at);
    const int64_t extent = counts[at];
    const int64_t room =
        ExtentSum(extent, 2 * axis.pad + (rounds_up ? axis.stride - 1 : 0), "the padding") - axis.Reach();
    if (room < 0) {
      constexpr const char* kNames[] = {"depth", "height", "width"};
      Refuse("the kernel spans {} elements, which is more than the padded {} of {}", axis.Reach(), kNames[at],
             images);
    }
    counts[at] = room / axis.stride + 1;
    if (rounds_up && axis.Start(counts[at] - 1) >= extent) --counts[at];
  }
  return counts;
}

Pooling Pooling::Sliding(const Tensor& self, int axes, const PoolWindows& windows, bool rounds_up) {
  return {axes, windows, WithImageExtents(self.shape(), axes, WindowCounts(self, axes, windows, rounds_up))};
}

Pooling Pooling::Adaptive(const Tensor& self, int axes, std::span<const int64_t> output_size) {
  CheckedImageExtents(self, axes);
  return {axes,
          {.is_adaptive = true},
          WithImageExtents(self.shape(), axes, CheckedImageSize(output_size, axes, "outputSize", 0))};
}

Pooling Pooling::AdaptiveTo(const Tensor& self, int axes, const Tensor& grad_output) {
  CheckRankBetween(grad_output, axes + 1, axes + 2);
  return Adaptive(self, axes, grad_output.shape().extents().last(axes));
}

}  // namespace foothill
