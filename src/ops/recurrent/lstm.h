// The plans of an LSTM and of its gradient, which the aclnn and the aclop operators share.
#pragma once

#include "ops/recurrent/network.h"

namespace foothill {

// What the gradient needs. Each list has a sequence for each pass, and j is the cell gate.
struct LstmTrace {
  std::optional<ListArgument<Tensor>> i, j, f, o, h, c, tanh_c;
};

// `hx` has the initial h and c. `trace` is null outside training.
void PlanLstm(Planner& planner, const RecurrentNetwork& network,
              const std::optional<ListArgument<Tensor>>& hx, const Tensor& output, const Tensor& hy,
              const Tensor& cy, const LstmTrace* trace);

// One that is missing counts as zeros.
struct LstmOutputGradients {
  std::optional<Tensor> y, h, c;
};

void PlanLstmBackward(Planner& planner, const RecurrentNetwork& network,
                      const std::optional<ListArgument<Tensor>>& hx, const LstmOutputGradients& grads,
                      const LstmTrace& trace, const Tensor& of_x, const Tensor& of_h, const Tensor& of_c,
                      const ListArgument<Tensor>& of_params);

}  // namespace foothill
