// The inner loops of the gradients of normalisations and softmaxes. Elements may have any alignment, and
// `out` may be `grad` or `x`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/types/dtype.h"
#include "compute/core/per_isa.h"

namespace foothill::compute {

// Dense runs of the loops' dtype. Below, g is grad times the weights, if there are any, and d is x - centre.
struct GradientRun {
  const std::byte* grad;
  const std::byte* x;
  int64_t count;
  double centre = 0;
  const std::byte* weights = nullptr;  // of the WidenedDType
  bool bypass_cache = false;           // as in a RowAffine
};

struct GradientSums {
  double sum = 0;  // of g
  double dot = 0;  // of g * d
};

// Running sums for each column, of the WidenedDType. They take no weights.
struct ColumnSums {
  std::byte* sums = nullptr;  // of grad
  std::byte* dots = nullptr;  // of grad * d * scale
  double scale = 1;
};

// out = g * of_grad + d * of_x + offset
struct GradientSlopes {
  double of_grad;
  double of_x;
  double offset;
};

// For a float dtype. Half types are computed in float32.
struct GradientLoops {
  // Also adds to the columns, if there are any.
  GradientSums (*sum)(const GradientRun& run, const ColumnSums& columns);
  // Only adds to the columns, each of which has its own centre, of the WidenedDType, and a scale of 1.
  void (*sum_columns)(const GradientRun& run, const std::byte* centres, const ColumnSums& columns);
  // Adds running sums to `totals`, and clears them.
  void (*drain)(double* totals, std::byte* sums, int64_t count);
  void (*combine)(std::byte* out, const GradientRun& run, const GradientSlopes& slopes);
  // out = x * (grad - total), or for the logarithm grad - e^x * total. Each column has a total of its own, of
  // the WidenedDType, unless `totals` is null.
  void (*softmax)(std::byte* out, const GradientRun& run, double total, const std::byte* totals,
                  bool logarithm);
};

FOOTHILL_PER_ISA(PerDType<GradientLoops>, GradientLoops)

}  // namespace foothill::compute
