// Reductions that combine neighbours, level by level, as a device's vector unit does.
#pragma once

#include <cstdint>

#include "compute/core/per_isa.h"

namespace foothill::compute {

// Each group of `size` floats, a power of two above 1, gives one result. `results` has room for half as many
// floats as there are values, and may be `values`.
using PairwiseLoop = void (*)(float* results, const float* values, int64_t groups, int64_t size);

struct PairwiseKernels {
  PairwiseLoop sum;
  PairwiseLoop half_sum;  // every finite sum is clamped and rounded to float16
  // The first NaN wins, and else the first of equal values.
  PairwiseLoop max;
  PairwiseLoop min;
};

FOOTHILL_PER_ISA(PairwiseKernels, PairwiseKernels)

}  // namespace foothill::compute
