// Linear maps of images that act on each axis alone, such as interpolation and averaging, and their
// transposes, which are their gradients.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compute/resample/images.h"

namespace foothill::compute {

// One position of the result: a weighted sum of `count` neighbouring positions of the source.
struct TapRun {
  int64_t first;
  int64_t count;
  int64_t weights;  // where its own start in the table. Runs may share them.

  int64_t end() const { return first + count; }
};

// A banded matrix. Neither the starts nor the ends of the runs decrease. With no runs it is the identity.
struct AxisTaps {
  std::vector<TapRun> runs;
  std::vector<double> weights;
};

// For each of the `extent` positions of the source, the runs that have it. Their weights are left at 0.
std::vector<TapRun> RunsCovering(const std::vector<TapRun>& runs, int64_t extent);

AxisTaps TransposedTaps(const AxisTaps& taps, int64_t extent);

// Both have the same dtype: float32, float64, or int64, which wraps and needs whole weights.
void ApplyTaps(const Images& out, const Images& in, const std::array<AxisTaps, 3>& taps);

}  // namespace foothill::compute
