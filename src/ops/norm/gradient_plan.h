// The step that the backward operators of normalisations share.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "compute/norm/gradients.h"
#include "opbase/planner.h"

namespace foothill {

// The tensors of a compute::NormalizationGradient.
struct NormalizedGradient {
  Tensor grad;
  Tensor x;
  std::optional<Tensor> mean = std::nullopt;
  Tensor rstd;
  std::optional<Tensor> weight = std::nullopt;
  std::optional<Tensor> of_x = std::nullopt;
  std::optional<Tensor> of_weight = std::nullopt;
  std::optional<Tensor> of_bias = std::nullopt;
};

// A compute function, and its argument after the operands.
struct GradientRoutine {
  void (*run)(const compute::NormalizationGradient&, int64_t);
  int64_t argument;
};

// Checks the shapes, and that the outputs are writable.
void PlanNormalizationGradient(Planner& planner, const NormalizedGradient& given, const Shape& weights,
                               const Shape& statistics, GradientRoutine routine);

// The output, if its place in outputMask asks for it.
inline std::optional<Tensor> IfAskedFor(bool is_wanted, const std::optional<Tensor>& output) {
  return is_wanted ? output : std::nullopt;
}

}  // namespace foothill
