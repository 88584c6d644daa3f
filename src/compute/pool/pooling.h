// Pooling on one to three axes, with sliding or adaptive windows, and its gradients. All tensors of a call
// have as many images. Their dtype is float32 or float64, or in a forward pass int64.
#pragma once

#include <array>
#include <cstdint>

#include "compute/pool/windows.h"
#include "compute/resample/images.h"

namespace foothill::compute {

// For depth, height and width. The numbers are narrow so that a step can hold them.
struct PoolWindows {
  using PerAxis = std::array<int32_t, 3>;

  // Window i of n then covers the positions from floor(i * extent / n) up to ceil((i + 1) * extent / n).
  bool is_adaptive = false;
  PerAxis kernel = {1, 1, 1};
  PerAxis stride = {1, 1, 1};
  PerAxis pad = {0, 0, 0};
  PerAxis dilation = {1, 1, 1};

  WindowAxis Axis(int axis) const { return {kernel[axis], stride[axis], pad[axis], dilation[axis]}; }
};

// What the sum of a window is divided by: `fixed`, or if that is 0 its number of elements.
struct PoolDivisor {
  bool counts_padding = false;
  int64_t fixed = 0;
};

// Integers are rounded towards 0.
void AverageWindows(const Images& out, const Images& in, const PoolWindows& windows, PoolDivisor divisor);
void AverageWindowsBackward(const Images& grad_in, const Images& grad_out, const PoolWindows& windows,
                            PoolDivisor divisor);

// A position counts the elements of an image in row-major order. That of a maximum is the first one, or the
// last NaN, or -1 if the window has only padding. Positions are integers as wide as the values.
void FindMaxima(const Images& out, const Images& positions, const Images& in, const PoolWindows& windows);

// It finds the maxima of `in` again.
void MaximaBackward(const Images& grad_in, const Images& grad_out, const Images& in,
                    const PoolWindows& windows);

// `out` gets zeros, and each value at its position, which is int32 or int64. With `adds`, values that meet
// are summed and a position of -1 is skipped; otherwise the last one stays. Throws a fault for a position
// that is out of range, before it writes.
void PlaceAtPositions(const Images& out, const Images& values, const Images& positions, bool adds);

// The transpose of UnfoldWindows, for floats. `columns` has an image of windows for each channel and element
// of the kernel.
void FoldWindows(const Images& out, const Images& columns, const SlidingWindow& window);

}  // namespace foothill::compute
