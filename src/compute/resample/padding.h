// Padding that repeats elements, on the last one to three axes.
#pragma once

#include <array>
#include <cstdint>

#include "compute/resample/images.h"

namespace foothill::compute {

enum class EdgeRule : uint8_t { kReflect, kReplicate };

// A position of the result, less `before`, is one of the input. If that lies outside, it is mirrored at the
// first or last element, which once must be enough, or it is clamped.
struct EdgePadding {
  EdgeRule rule;
  int axes;
  std::array<int64_t, 3> before;  // the last axis comes first
};

// The views have one dtype, and any strides. Neither is empty.
void PadEdges(const View& out, const View& in, const EdgePadding& padding);

// In float32 or float64.
void PadEdgesBackward(const Images& grad_in, const Images& grad_out, const EdgePadding& padding);

}  // namespace foothill::compute
