// Resizing images on their last one to three axes, by PyTorch's rules for where a position of the result
// lies.
#pragma once

#include <array>
#include <cstdint>

#include "compute/resample/images.h"

namespace foothill::compute {

enum class ResizeFilter : uint8_t {
  kNearest,  // towards the origin
  kNearestExact,
  kLinear,
  kCubic,
  // When they shrink an axis, these two widen so that every element counts.
  kAntialiasedLinear,
  kAntialiasedCubic,
};

struct Resizing {
  ResizeFilter filter;
  int axes;
  bool aligns_corners;
  // For depth, height and width. One above 0 takes the place of the ratio of the extents, unless the corners
  // are aligned.
  std::array<double, 3> scales;

  bool OnlyMoves() const { return filter == ResizeFilter::kNearest || filter == ResizeFilter::kNearestExact; }
};

// For the nearest filters. The views have one dtype, and any strides. Neither is empty.
void ResizeByMoving(const View& out, const View& in, const Resizing& resizing);

// For any filter, in float32 or float64.
void ResizeImages(const Images& out, const Images& in, const Resizing& resizing);
void ResizeImagesBackward(const Images& grad_in, const Images& grad_out, const Resizing& resizing);

}  // namespace foothill::compute
