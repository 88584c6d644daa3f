// The inner loops of losses and distances.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compute/core/per_isa.h"
#include "compute/core/plane.h"
#include "compute/elementwise/loops.h"

namespace foothill::compute {

namespace loops {

Loops MseLoss;
Loops MseLossBackward;       // grad, x, target; scale
Loops SmoothL1Loss;          // x, target; beta
Loops SmoothL1LossBackward;  // grad, x, target; beta, scale

}  // namespace loops

// Folds the differences between `point` and each column of `others` into that column's total. Both have
// float64 elements, at any alignment and in dense rows.
using DistanceLoop = void (*)(double* totals, const std::byte* point, Plane others, int64_t depth,
                              int64_t cols);

struct DistanceLoops {
  DistanceLoop count_nonzero;
  DistanceLoop sum_magnitudes;
  DistanceLoop sum_squares;
  DistanceLoop largest_magnitude;
};

FOOTHILL_PER_ISA(DistanceLoops, DistanceLoops)

}  // namespace foothill::compute
