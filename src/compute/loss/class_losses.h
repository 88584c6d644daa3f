// Losses of float scores that have their classes on axis 1. Every position of the other axes is a sample, and
// there is at least one. Each function throws a fault for a class that is out of range, before it writes
// anything. No output shares memory with an input, unless that is said.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

struct ClassTargets {
  const View* classes;  // an integer for each sample
  const View* weight;   // a float for each class; null means 1
  int64_t ignored;      // a class that counts for nothing, and may be out of range
};

// For each sample, the weight of its class, and that times the negated score. Both outputs are dense float64.
void PickClasses(const View& losses, const View& weights, const View& scores, const ClassTargets& targets);

// The gradient of those losses, from a `grad` for each sample, which is divided by `divisor` unless that is
// null.
void PickClassesBackward(const View& out, const View& grad, const View* divisor, const ClassTargets& targets);

struct CrossEntropyOptions {
  double smoothing;
  bool averages;  // `grad` is divided by the sum of the samples' weights
};

// The gradient of the logits, of rank 2. `out` may be the very same elements as `log_probabilities`.
void CrossEntropyBackward(const View& out, const View& grad, const View& log_probabilities,
                          const ClassTargets& targets, CrossEntropyOptions options);

// `scores`, `targets` and `is_target` have one shape, of rank 2, and `losses` is dense float64.
void MultilabelMargins(const View& losses, const View& is_target, const View& scores, const View& targets);

}  // namespace foothill::compute
