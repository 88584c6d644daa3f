// The loops of activations' gradients, described as in loops.h. `grad` is the gradient of the result.
#pragma once

#include "compute/elementwise/loops.h"

namespace foothill::compute::loops {

// gradients_simd.cc
Loops SigmoidBackward, TanhBackward;                 // grad, the result
Loops GeluBackward, GeluTanhBackward, MishBackward;  // grad, x
Loops SiluBackward;                                  // grad, x; beta. Of x * sigmoid(beta * x)
Loops SoftplusBackward;                              // grad, x; beta, threshold
Loops EluBackward, EluBackwardOfResult;              // grad, x or the result; alpha, scale, input_scale
Loops ThresholdBackward;                             // grad, x; threshold
Loops HardtanhBackward;                              // grad, x; min, max, the slope between them
Loops HardswishBackward;                             // grad, x; the end of the curved part, which it excludes
Loops HardshrinkBackward;                            // grad, x; lambd
Loops PreluBackward;                                 // grad, x, slope
Loops PreluWeightTerms;                              // grad, x. Their sum is the gradient of the slope
Loops LogitGrad;                                     // grad, x; min, max, the result outside them

// math_simd.cc
Loops FastGelu;  // x; beta. It is x * sigmoid(beta * x)
Loops Logit;     // x; min, max

}  // namespace foothill::compute::loops
