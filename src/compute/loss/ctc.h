// Connectionist temporal classification. Both functions throw a fault for a label that is no class, before
// they write anything. No output shares memory with an input.
#pragma once

#include <cstdint>
#include <vector>

#include "base/types/view.h"

namespace foothill::compute {

// A member of the batch.
struct CtcSequence {
  int64_t steps;
  int64_t first_label;  // among the elements of the targets, in row-major order
  int64_t labels;
};

struct CtcBatch {
  std::vector<CtcSequence> sequences;  // at least one
  int64_t blank;
  bool zeroes_infinity;  // the gradient of an infinite loss is 0
};

// `log_probabilities` is [steps, batch, classes], `losses` [batch], and `log_alpha` [batch, steps, states],
// with room for 2 * labels + 1 states.
void CtcLoss(const View& losses, const View& log_alpha, const View& log_probabilities, const View& targets,
             const CtcBatch& batch);

// As in PyTorch, it is the gradient of the logits whose log-softmax the log-probabilities are.
void CtcLossBackward(const View& out, const View& grad, const View& log_probabilities, const View& targets,
                     const CtcBatch& batch);

}  // namespace foothill::compute
