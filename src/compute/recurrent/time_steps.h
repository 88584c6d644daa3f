// The part of a recurrent layer that must go one time step after another.
//
// Views are [steps, batch, width] unless a comment says otherwise, and are not empty. Those that are written
// are float32. A layer that runs backwards in time gets views whose first stride is negative.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// `batch_sizes` is int64 [steps]: how many of the first rows take part in each step. The states of the others
// pass through it unchanged, and the gradients of their gates are 0.

// Converts a list of batch sizes to int64, and throws a fault unless they descend from at most `batch`.
void ReadBatchSizes(const View& batch_sizes, const View& given, int64_t batch);

// From dense bools [steps, batch]. Throws a fault unless the rows that take part come first in each step.
void CountLeadingRows(const View& batch_sizes, const View& takes_part);

// Zeros in the rows that take no part.
void ClearPadding(const View& sequence, const View& batch_sizes);

// Turns the sums i, f, g and o, which lie side by side on the last axis, into the gates.
void ActivateLstmGates(const View& gates);

struct LstmSteps {
  View tanh_c;
  View gates;   // they start as the sums without the hidden state's part
  View h, c;    // with one step more: the first holds the initial state
  View weight;  // [hidden, 4 * hidden]
  View batch_sizes;
};
void RunLstm(const LstmSteps& steps);

struct LstmGradSteps {
  View grad_gates;
  View grad_h, grad_c;  // [batch, hidden]: of the final state at first, and of the initial one in the end
  View grad_y, i, f, g, o, tanh_c, old_c;
  View weight;  // [4 * hidden, hidden]
  View batch_sizes;
};
void RunLstmGrad(const LstmGradSteps& steps);

struct GruSteps {
  View gates;        // r, z and n, which start as the input's part of the sums
  View hidden_sums;  // the hidden state's part, which starts as the bias
  View h;            // as in LstmSteps
  View weight;       // [hidden, 3 * hidden]
  View batch_sizes;
};
void RunGru(const GruSteps& steps);

struct GruGradSteps {
  View grad_input_sums, grad_hidden_sums;
  View grad_h;  // as in LstmGradSteps
  View grad_y, r, z, n, hidden_n, old_h;
  View weight;  // [3 * hidden, hidden]
  View batch_sizes;
};
void RunGruGrad(const GruGradSteps& steps);

}  // namespace foothill::compute
