// The inner loops of updates.h. They need more numbers than a loop has parameters, so the one parameter of
// each holds the address of its rule.
#pragma once

#include <atomic>

#include "compute/elementwise/loops.h"
#include "compute/optim/updates.h"

namespace foothill::compute {

struct ScaleRule {
  double factor;
  std::atomic<bool>* found_non_finite;
};

namespace loops {

Loops Adam;           // param, mean, square, grad; an AdamRule. The outputs are the first three
Loops Amsgrad;        // the same, and then peak
Loops Sgd;            // param, grad; an SgdRule
Loops MomentumSgd;    // param, grad, buffer; an SgdRule. The outputs are param and buffer
Loops ScaleAndCheck;  // grad; a ScaleRule

}  // namespace loops
}  // namespace foothill::compute
