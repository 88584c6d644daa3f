// The steps of optimizers, each in one pass over memory. The views of a call have one shape, which is not
// empty, and float dtypes. They are computed in float64 if `param` has that dtype, and else in float32.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// A tensor that a step changes. The two differ only if the old values had to be copied.
struct Updated {
  View after;
  View before;
};

// With g = grad * grad_sign:
//   mean = beta1 * mean + (1 - beta1) * g
//   square = beta2 * square + (1 - beta2) * g^2
//   param = decay * param - step_size * mean / (root_scale * sqrt(square) + epsilon)
struct AdamRule {
  double beta1;
  double beta2;
  double epsilon;
  double step_size;
  double root_scale = 1;
  double decay = 1;
  double grad_sign = 1;
  bool nesterov = false;  // the last line has beta1 * mean + (1 - beta1) * g in place of mean
};

// If there is a `peak`, the last line has the larger of it and square, as in AMSGrad.
void AdamStep(const Updated& param, const Updated& mean, const Updated& square, const View& grad,
              const View* peak, const AdamRule& rule);

// With g = grad / grad_divisor + weight_decay * param:
//   buffer = momentum * buffer + (1 - dampening) * g, or g in the first step
//   param = param - lr * (g + momentum * buffer if nesterov, else buffer)
struct SgdRule {
  double lr;
  double momentum;
  double dampening;
  double weight_decay;
  double grad_divisor;
  bool nesterov;
  bool is_first_step;
};

// Without a buffer, param = param - lr * g. In the first step its old values are not used, and may be any.
void SgdStep(const Updated& param, const Updated* buffer, const View& grad, const SgdRule& rule);

// Multiplies by `factor`, and returns whether all the old values were finite.
bool ScaleAndCheck(const Updated& grad, double factor);

}  // namespace foothill::compute
