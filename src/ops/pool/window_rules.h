// The arguments that say how windows lie on an image, and the shapes that follow from them.
#pragma once

#include <span>

#include "compute/pool/pooling.h"
#include "ops/resample/image_rules.h"

namespace foothill {

using compute::PoolWindows;

// A value for each of the last `axes` axes, of at least `lowest`, which the other axes get. One value serves
// all.
PoolWindows::PerAxis WindowValues(std::span<const int64_t> values, int axes, const char* name,
                                  int32_t lowest);

// An empty `strides` means the kernel. The padding may be at most half of it.
PoolWindows PoolingWindows(int axes, PoolWindows::PerAxis kernel, std::span<const int64_t> strides,
                           PoolWindows::PerAxis pad, PoolWindows::PerAxis dilation = {1, 1, 1});

// With `rounds_up` a last window may reach past the padding, if it starts before the padding does.
ImageExtents WindowCounts(const Tensor& images, int axes, const PoolWindows& windows, bool rounds_up);

// A pooling of one tensor.
struct Pooling {
  static Pooling Sliding(const Tensor& self, int axes, const PoolWindows& windows, bool rounds_up);
  static Pooling Adaptive(const Tensor& self, int axes, std::span<const int64_t> output_size);
  // The gradient tells the size.
  static Pooling AdaptiveTo(const Tensor& self, int axes, const Tensor& grad_output);

  int axes;
  PoolWindows windows;
  Shape result;
};

inline compute::SlidingWindow DownAndAcross(const PoolWindows& windows) {
  return {windows.Axis(1), windows.Axis(2)};
}

}  // namespace foothill
