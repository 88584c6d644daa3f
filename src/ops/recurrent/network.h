// What LSTM and GRU share: layers, directions, the layout of sequences, and the products of all steps at
// once.
//
// A pass is one direction of one layer. Sequences here are [steps, batch, width], whatever the caller's
// layout.
#pragma once

#include <initializer_list>
#include <optional>

#include "base/util/function_ref.h"
#include "opbase/planner.h"

namespace foothill {

struct RecurrentArguments {
  int gate_count;
  const Tensor& input;
  const ListArgument<Tensor>& params;
  const std::optional<Tensor>& batch_sizes;
  bool has_bias;
  int64_t layers;
  bool is_bidirectional;
  bool is_batch_first;
  bool is_reversed = false;  // its only direction runs backwards in time
};

class RecurrentNetwork {
 public:
  // Checks the arguments, and adds the step that checks the batch sizes.
  RecurrentNetwork(Planner& planner, const RecurrentArguments& given);

  void CheckDropout(double dropout, bool train) const;
  // Each is [passes, batch, hidden].
  void CheckState(const Tensor& state) const;
  void CheckStateOutput(const Tensor& out) const;
  // It has a sequence for each pass.
  void CheckSaved(const ListArgument<Tensor>& list) const;

  struct Saved {
    const char* name;
    const std::optional<ListArgument<Tensor>>& list;
    Tensor sequence;
  };
  // Checks each list, and stores the sequence in the pass's member.
  void Save(int64_t pass, std::initializer_list<Saved> all) const;

  enum Parameter : uint8_t { kInputWeight, kHiddenWeight, kInputBias, kHiddenBias };
  // Null for a bias that the network lacks.
  const Tensor* ParameterOf(int64_t pass, Parameter which) const;

  // Uninitialised, in float32, and `gates` times as wide as the hidden state.
  Tensor NewSequence(int gates) const;
  Tensor GateOf(const Tensor& sequence, int gate) const;
  // x @ the input weight^T + bias, which may be null.
  Tensor InputSums(int64_t pass, const Tensor& x, const Tensor* bias) const;

  // The states of one pass.
  struct History {
    Tensor all;     // with one step more
    Tensor before;  // each step
    Tensor after;
    Tensor last;  // [batch, hidden]
  };
  // Only the initial state is set, to zeros if there is none.
  History StartHistory(int64_t pass, const Tensor* initial) const;
  // The state before each step, from those that were saved after it.
  Tensor StatesBefore(int64_t pass, const Tensor* initial, const ListArgument<Tensor>& saved) const;
  // A float32 copy of one pass's part, or zeros.
  Tensor StateCopy(int64_t pass, const Tensor* state) const;

  // A step whose views are those given, in the order of the pass's time, and then the batch sizes.
  using StepsBody = void (*)(std::span<const View>);
  void PlanSteps(int64_t pass, std::initializer_list<Tensor> written, std::initializer_list<Tensor> updated,
                 std::initializer_list<Tensor> read, StepsBody body) const;

  // `plan_pass` gets a pass and its input, and returns its hidden states.
  void PlanForward(const Tensor& output, FunctionRef<Tensor(int64_t, const Tensor&)> plan_pass) const;

  struct SumGradients {
    Tensor input_part;
    Tensor hidden_part;
  };
  // `plan_pass` gets a pass, the gradient of its hidden states, and the hidden state before each step.
  void PlanBackward(const Tensor* grad_output, const Tensor* initial_h, const ListArgument<Tensor>& saved_h,
                    const Tensor& grad_input, const ListArgument<Tensor>& grad_params,
                    FunctionRef<SumGradients(int64_t, const Tensor&, const Tensor&)> plan_pass) const;

 private:
  bool IsReversed(int64_t pass) const { return given_.is_reversed || pass % directions_ == 1; }
  Shape SequenceShape(int64_t width) const { return Shape::Of({steps_, batch_, width}); }
  Tensor CallersSequence(const Tensor& tensor, int64_t width) const;
  Tensor RowsOf(const Tensor& sequence) const;
  Tensor LayerOutput(int64_t layer, FunctionRef<Tensor(int64_t)> states_of) const;
  Tensor WithoutPadding(const Tensor& sequence) const;
  void ClearPadding(const Tensor& sequence) const;

  Planner& planner_;
  RecurrentArguments given_;
  bool is_packed_;
  int64_t directions_;
  int64_t parameters_per_pass_;
  int64_t passes_;
  int64_t steps_;
  int64_t batch_;
  int64_t hidden_;
  Tensor input_;
  Tensor batch_sizes_;
};

}  // namespace foothill
