#include "ops/recurrent/network.h"

#include <vector>

#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/index/host_lists.h"
#include "compute/recurrent/time_steps.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"

namespace foothill {

RecurrentNetwork::RecurrentNetwork(Planner& planner, const RecurrentArguments& given)
    : planner_(planner),
      given_(given),
      is_packed_(given.batch_sizes && !given.batch_sizes->IsEmpty()),
      directions_(given.is_bidirectional ? 2 : 1),
      parameters_per_pass_(given.has_bias ? 4 : 2),
      passes_(std::ssize(given.params) / parameters_per_pass_) {
  const ListArgument<Tensor>& params = given.params;
  if (given.layers < 1) Refuse("numLayers is {}, but must be positive", given.layers);
  if (std::ssize(params) % (parameters_per_pass_ * directions_) != 0 ||
      passes_ / directions_ != given.layers) {
    Refuse("params has {} members, but must have {} for each of {} layers", params.size(),
           parameters_per_pass_ * directions_, given.layers);
  }
  const Tensor& input = given.input;
  CheckRank(input, is_packed_ ? 2 : 3);
  if (is_packed_) {
    CheckRank(*given.batch_sizes, 1);
    steps_ = given.batch_sizes->shape()[0];
    batch_ = input.shape()[0] / steps_;
    if (input.shape()[0] % steps_ != 0)
      Refuse("{} must be padded to the same number of rows for each of {} steps", input, steps_);
  } else {
    steps_ = input.shape()[given.is_batch_first ? 1 : 0];
    batch_ = input.shape()[given.is_batch_first ? 0 : 1];
  }
  if (steps_ == 0) Refuse("{} must have at least one time step", input);
  const int64_t input_size = input.shape()[input.rank() - 1];
  input_ = CallersSequence(input, input_size);

  CheckRank(params[kHiddenWeight], 2);
  hidden_ = params[kHiddenWeight].shape()[1];
  if (hidden_ == 0) Refuse("{} gives a hidden state of no elements", params[kHiddenWeight]);
  const int64_t sums = ExtentProduct(given.gate_count, hidden_, "params");
  // No temporary is larger.
  ExtentProduct(std::array{ExtentSum(steps_, 1, "input"), batch_, sums}, "input");
  for (int64_t pass = 0; pass < passes_; ++pass) {
    const Shape shapes[] = {Shape::Of({sums, pass < directions_ ? input_size : directions_ * hidden_}),
                            Shape::Of({sums, hidden_}), Shape::Of({sums}), Shape::Of({sums})};
    for (int64_t which = 0; which < parameters_per_pass_; ++which)
      CheckShape(params[pass * parameters_per_pass_ + which], shapes[which], "the network needs");
  }

  batch_sizes_ = planner.Temporary(DType::kInt64, Shape::Of({is_packed_ ? steps_ : 1}));
  if (is_packed_) {
    AddUnaryStep(planner, batch_sizes_, *given.batch_sizes, [batch = batch_](std::span<const View> views) {
      compute::ReadBatchSizes(views[0], views[1], batch);
    });
    input_ = WithoutPadding(input_);
  } else {
    Fill(planner, batch_sizes_, Scalar::Of(batch_));
    batch_sizes_ = batch_sizes_.BroadcastTo(Shape::Of({steps_}));
  }
}

void RecurrentNetwork::CheckDropout(double dropout, bool train) const {
  if (!(dropout >= 0 && dropout <= 1)) Refuse("dropout is {}, but must be from 0 to 1", dropout);
  if (dropout > 0 && train && given_.layers > 1) {
    Refuse(
        "dropout is {}, but must be 0 in training, since the call has no seed and no place for a mask; apply "
        "dropout between networks of one layer",
        dropout);
  }
}

void RecurrentNetwork::CheckState(const Tensor& state) const {
  CheckShape(state, Shape::Of({passes_, batch_, hidden_}), "the state has");
}

void RecurrentNetwork::CheckStateOutput(const Tensor& out) const {
  CheckState(out);
  CheckWritable(out);
}

void RecurrentNetwork::CheckSaved(const ListArgument<Tensor>& list) const {
  if (std::ssize(list) != passes_)
    Refuse("{} has {} members, but must have {}, one for each layer and direction", list.name, list.size(),
           passes_);
  for (const Tensor& member : list) CheckShape(member, SequenceShape(hidden_), "a gate of all steps has");
}

void RecurrentNetwork::Save(int64_t pass, std::initializer_list<Saved> all) const {
  for (const auto& [name, list, sequence] : all) {
    if (!list) Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but train is true", name);
    if (pass == 0) CheckSaved(*list);
    Store(planner_, (*list)[pass], sequence);
  }
}

const Tensor* RecurrentNetwork::ParameterOf(int64_t pass, Parameter which) const {
  return which < parameters_per_pass_ ? &given_.params[pass * parameters_per_pass_ + which] : nullptr;
}

Tensor RecurrentNetwork::NewSequence(int gates) const {
  return planner_.Temporary(DType::kFloat32, SequenceShape(gates * hidden_));
}

Tensor RecurrentNetwork::GateOf(const Tensor& sequence, int gate) const {
  return sequence.Sliced(2, gate * hidden_, hidden_);
}

Tensor RecurrentNetwork::InputSums(int64_t pass, const Tensor& x, const Tensor* bias) const {
  const Tensor sums = NewSequence(given_.gate_count);
  PlanProduct(planner_, RowsOf(x), ParameterOf(pass, kInputWeight)->Transposed(0, 1), bias, RowsOf(sums),
              {.beta = bias != nullptr ? 1.0F : 0.0F});
  return sums;
}

RecurrentNetwork::History RecurrentNetwork::StartHistory(int64_t pass, const Tensor* initial) const {
  const Tensor all = planner_.Temporary(DType::kFloat32, Shape::Of({steps_ + 1, batch_, hidden_}));
  const bool is_reversed = IsReversed(pass);
  const Tensor first = all.Selected(0, is_reversed ? steps_ : 0);
  if (initial != nullptr) {
    planner_.AddCopy(first, initial->Selected(0, pass));
  } else {
    Fill(planner_, first, Scalar::Of(0));
  }
  return {all, all.Sliced(0, is_reversed ? 1 : 0, steps_), all.Sliced(0, is_reversed ? 0 : 1, steps_),
          all.Selected(0, is_reversed ? 0 : steps_)};
}

Tensor RecurrentNetwork::StatesBefore(int64_t pass, const Tensor* initial,
                                      const ListArgument<Tensor>& saved) const {
  const History history = StartHistory(pass, initial);
  planner_.AddCopy(history.after, saved[pass]);
  return history.before;
}

Tensor RecurrentNetwork::StateCopy(int64_t pass, const Tensor* state) const {
  if (state != nullptr) return Cast(planner_, state->Selected(0, pass), DType::kFloat32);
  const Tensor zeros = planner_.Temporary(DType::kFloat32, Shape::Of({batch_, hidden_}));
  Fill(planner_, zeros, Scalar::Of(0));
  return zeros;
}

void RecurrentNetwork::PlanSteps(int64_t pass, std::initializer_list<Tensor> written,
                                 std::initializer_list<Tensor> updated, std::initializer_list<Tensor> read,
                                 StepsBody body) const {
  if (batch_ == 0) return;
  std::vector<Operand> operands;
  const auto add = [&](std::initializer_list<Tensor> tensors, Access access) {
    for (const Tensor& tensor : tensors) {
      const int64_t steps = tensor.shape()[0];
      const bool is_flipped = tensor.rank() != 2 && IsReversed(pass);
      operands.push_back((is_flipped ? tensor.Sliced(0, steps - 1, steps, -1) : tensor).As(access));
    }
  };
  add(written, Access::kWrite);
  add(updated, Access::kWrite);
  add(read, Access::kRead);
  add({batch_sizes_}, Access::kRead);
  add(updated, Access::kReadInStep);
  const Tensor& weight = *ParameterOf(pass, kHiddenWeight);
  planner_.AddStep(operands,
                   Cost::OfMultiplyAdds(static_cast<double>(steps_ * batch_) *
                                        static_cast<double>(weight.shape().ElementCount())),
                   [body](std::span<const View> views) { body(views); });
}

void RecurrentNetwork::PlanForward(const Tensor& output,
                                   FunctionRef<Tensor(int64_t, const Tensor&)> plan_pass) const {
  const Tensor out = CallersSequence(output, directions_ * hidden_);
  CheckWritable(output);
  Tensor x = input_;
  for (int64_t layer = 0; layer < given_.layers; ++layer)
    x = LayerOutput(layer, [&](int64_t pass) { return plan_pass(pass, x); });
  ClearPadding(x);
  Store(planner_, out, x);
}

void RecurrentNetwork::PlanBackward(
    const Tensor* grad_output, const Tensor* initial_h, const ListArgument<Tensor>& saved_h,
    const Tensor& grad_input, const ListArgument<Tensor>& grad_params,
    FunctionRef<SumGradients(int64_t, const Tensor&, const Tensor&)> plan_pass) const {
  CheckShape(grad_input, given_.input.shape(), "input has");
  CheckWritable(grad_input);
  if (grad_params.size() != given_.params.size())
    Refuse("{} has {} members, but params has {}", grad_params.name, grad_params.size(),
           given_.params.size());
  for (size_t index = 0; index < grad_params.size(); ++index)
    CheckShape(grad_params[index], given_.params[index].shape(), "its parameter has");
  Tensor grad_y = grad_output != nullptr ? CallersSequence(*grad_output, directions_ * hidden_)
                                         : NewSequence(static_cast<int>(directions_));
  if (grad_output == nullptr) Fill(planner_, grad_y, Scalar::Of(0));

  for (int64_t layer = given_.layers - 1; layer >= 0; --layer) {
    const Tensor x = layer > 0 ? LayerOutput(layer - 1, [&](int64_t pass) { return saved_h[pass]; }) : input_;
    const Tensor x_rows = RowsOf(x);
    const Tensor grad_x = planner_.Temporary(DType::kFloat32, x.shape());
    const Tensor grad_x_rows = RowsOf(grad_x);
    for (int direction = 0; direction < directions_; ++direction) {
      const int64_t pass = layer * directions_ + direction;
      const Tensor old_h = StatesBefore(pass, initial_h, saved_h);
      const SumGradients grads = plan_pass(pass, GateOf(grad_y, direction), old_h);
      const Tensor parts[] = {RowsOf(grads.input_part), RowsOf(grads.hidden_part)};
      const Tensor* outs = &grad_params[pass * parameters_per_pass_];
      PlanProduct(planner_, parts[0], *ParameterOf(pass, kInputWeight),
                  direction > 0 ? &grad_x_rows : nullptr, grad_x_rows, {.beta = direction > 0 ? 1.0F : 0.0F});
      PlanProduct(planner_, parts[0].Transposed(0, 1), x_rows, nullptr, outs[kInputWeight], {});
      PlanProduct(planner_, parts[1].Transposed(0, 1), RowsOf(old_h), nullptr, outs[kHiddenWeight], {});
      for (int part = 0; given_.has_bias && part < 2; ++part)
        Store(planner_, outs[kInputBias + part].WithUnitAxis(0),
              Sum(planner_, parts[part], compute::AxisSet().set(0)));
    }
    grad_y = grad_x;
  }
  Store(planner_, CallersSequence(grad_input, input_.shape()[2]), grad_y);
}

// That of a packed call may have its steps and its batch on one axis.
Tensor RecurrentNetwork::CallersSequence(const Tensor& tensor, int64_t width) const {
  if (is_packed_ && tensor.rank() == 2) {
    CheckShape(tensor, Shape::Of({steps_ * batch_, width}), "the sequence has");
    return tensor.With(tensor.layout.Reshaped(SequenceShape(width)).value());
  }
  const bool is_transposed = given_.is_batch_first && !is_packed_;
  CheckShape(tensor, is_transposed ? Shape::Of({batch_, steps_, width}) : SequenceShape(width),
             "the sequence has");
  return is_transposed ? tensor.Transposed(0, 1) : tensor;
}

Tensor RecurrentNetwork::RowsOf(const Tensor& sequence) const {
  return Reshape(planner_, sequence, Shape::Of({steps_ * batch_, sequence.shape()[2]}));
}

// The directions side by side.
Tensor RecurrentNetwork::LayerOutput(int64_t layer, FunctionRef<Tensor(int64_t)> states_of) const {
  const Tensor joined = NewSequence(static_cast<int>(directions_));
  for (int direction = 0; direction < directions_; ++direction)
    planner_.AddCopy(GateOf(joined, direction), states_of(layer * directions_ + direction));
  return joined;
}

// The padding may hold anything, and 0 * NaN is NaN.
Tensor RecurrentNetwork::WithoutPadding(const Tensor& sequence) const {
  if (sequence.IsEmpty()) return sequence;
  const Tensor copy = planner_.Temporary(sequence.dtype, sequence.shape());
  const std::array operands = {copy.As(Access::kWrite), sequence.As(Access::kRead),
                               batch_sizes_.As(Access::kRead)};
  planner_
      .AddStep(operands, copy.AccessCost(),
               [](std::span<const View> views) {
                 compute::Copy(views[0], views[1]);
                 compute::ClearPadding(views[0], views[2]);
               })
      .UsesOnly(sequence, [](std::span<const View> views, const View& whole, PartVisit visit) {
        for (int64_t step = 0; const int64_t rows : compute::ReadList<int64_t>(views[2]))
          VisitSlice(visit, compute::SliceOf(whole, 0, step++, 1), 1, 0, rows);
      });
  return copy;
}

void RecurrentNetwork::ClearPadding(const Tensor& sequence) const {
  if (!is_packed_ || sequence.IsEmpty()) return;
  planner_.AddStep(std::array{sequence.As(Access::kWrite), batch_sizes_.As(Access::kRead)},
                   sequence.AccessCost(),
                   [](std::span<const View> views) { compute::ClearPadding(views[0], views[1]); });
}

}  // namespace foothill
