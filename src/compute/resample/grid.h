// Sampling images of two or three axes at given points, and the gradients of that.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// The values of both are PyTorch's.
enum class GridFilter : uint8_t { kLinear, kNearest, kCubic };
enum class GridPadding : uint8_t { kZeros, kBorder, kReflection };

struct GridSampling {
  GridFilter filter;
  GridPadding padding;
  bool aligns_corners;
};

// The views are dense, not empty, and all float32 or all float64. `in` is [N, C, image], `grid` is
// [N, points, axes] and `out` is [N, C, points], where the image and the points have as many axes. A point
// names the last axis first, and an image spans [-1, 1]. NaN counts as -1. The cubic filter needs two axes.
void SampleGrid(const View& out, const View& in, const View& grid, const GridSampling& sampling);

void SampleGridInputBackward(const View& grad_in, const View& grad_out, const View& grid,
                             const GridSampling& sampling);
void SampleGridPointsBackward(const View& grad_grid, const View& grad_out, const View& in, const View& grid,
                              const GridSampling& sampling);

}  // namespace foothill::compute
