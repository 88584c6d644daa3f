// Work on the windows that slide over an image. Inputs are [N, C, H, W], and no view is empty.
#pragma once

#include <array>
#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// How windows lie along one axis. Each number is below 2^31, so that products do not overflow.
struct WindowAxis {
  int64_t kernel;
  int64_t stride;
  int64_t pad;
  int64_t dilation;

  int64_t Reach() const { return (kernel - 1) * dilation + 1; }
  int64_t Start(int64_t window) const { return window * stride - pad; }
};

using SlidingWindow = std::array<WindowAxis, 2>;  // down, then across

// `out` is [N, C * kernel elements, windows], and `windows_across` of the windows make one row.
void UnfoldWindows(const View& out, const View& in, const SlidingWindow& window, int64_t windows_across);

// For both kinds of pooling `out` is [N, C, windows down, windows across], of a float dtype, and padding is
// at most half the kernel.
void PoolMaximum(const View& out, const View& in, const SlidingWindow& window);

// A `divisor` of 0 stands for the number of elements in each window.
void PoolAverage(const View& out, const View& in, const SlidingWindow& window, bool counts_padding,
                 int64_t divisor);

}  // namespace foothill::compute
