// More loops of gating_simd.cc. A comment gives the inputs, and after an arrow the outputs.
#pragma once

#include "compute/elementwise/loops.h"

namespace foothill::compute::loops {

Loops GluBackward, SwiGluGrad;  // grad, gate, value -> the gradients of gate and value

// Recurrent cells, in float32 and with PyTorch's letters. The gradient of a gate is that of the sum to which
// its activation is applied. A GRU's sums have a part from the input and one from the hidden state.
Loops LstmState;         // i, f, g, o, the old c -> c, tanh(c), h
Loops LstmOutputGrad;    // the gradients of h and c, o, tanh(c) -> the gradient of o, the whole gradient of c
Loops LstmStateGrad;     // the whole gradient of c, i, f, g, the old c -> the gradients of i, f and g
Loops GruCandidate;      // both parts of r, both parts of n -> r, n
Loops GruState;          // both parts of z, n, the old h -> z, h
Loops GruStateGrad;      // the gradient of h, z, n, the old h -> those of z, n and, by this way, the old h
Loops GruCandidateGrad;  // the gradient of n, r, the hidden part of n -> those of r and that part

}  // namespace foothill::compute::loops
