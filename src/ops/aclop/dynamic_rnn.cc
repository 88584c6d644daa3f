// One direction of one LSTM layer. torch_npu makes nn.LSTMCell of these, and nn.LSTM unless it has one layer.
#include "compute/recurrent/time_steps.h"
#include "ops/aclop/arguments.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/recurrent/lstm.h"

namespace foothill {
namespace {

ListArgument<Tensor> ListOfTensors(const char* name, std::initializer_list<Tensor> members) {
  return {{members}, name};
}

// A cell's tensors lack the axis of the steps, and some states that of the layers.
Tensor AsSequence(const Tensor& tensor) {
  CheckRankBetween(tensor, 2, 3);
  return tensor.WithRankAtLeast(3);
}

// The rows of the input's weight come before those of the hidden state's.
std::array<Tensor, 2> SplitLstmWeight(const Tensor& joined) {
  CheckRank(joined, 2);
  const int64_t hidden = joined.shape()[1] / 4;
  const int64_t inputs = joined.shape()[0] - hidden;
  if (inputs < 0) Refuse("{} must have shape [input + hidden, 4 * hidden]", joined);
  return {joined.Sliced(0, 0, inputs), joined.Sliced(0, inputs, hidden)};
}

// In the order of torch.lstm, which has the weights transposed, and a second bias.
ListArgument<Tensor> LstmParameters(const std::array<Tensor, 2>& weights, const std::optional<Tensor>& bias,
                                    const Tensor& second_bias) {
  for (const Tensor& weight : weights) CheckRank(weight, 2);
  return ListOfTensors("w", {weights[0].Transposed(0, 1), weights[1].Transposed(0, 1),
                             bias.value_or(second_bias), second_bias});
}

Tensor NewLstmBias(Planner& planner, const Tensor& weight) {
  CheckRank(weight, 2);
  const Tensor zeros = planner.Temporary(DType::kFloat32, Shape::Of({weight.shape()[1]}));
  Fill(planner, zeros, Scalar::Of(0));
  return zeros;
}

// Returns whether it runs backwards in time.
bool CheckLstmAttributes(const AclopArguments& given) {
  given.Choice("cell_type", "LSTM", {"LSTM", "true"});  // in one call, torch_npu sets it as a bool
  given.Choice("gate_order", "ijfo", {"ifjo", "ifco"});
  given.Choice("activation", "tanh", {"tanh"});
  given.Choice("recurrent_activation", "sigmoid", {"sigmoid"});
  given.Choice("use_peephole", "false", {"false"});
  given.Choice("stateful", "false", {"false"});
  given.Choice("time_major", "true", {"true"});
  given.Choice("cell_depth", "1", {"0", "1"});
  given.Choice("keep_prob", "1", {"-1", "1"});
  given.Choice("cell_clip", "-1", {"-1"});
  given.Choice("num_proj", "0", {"0"});
  given.Choice("forget_bias", "0", {"0"});
  return given.Choice("direction", "UNIDIRECTIONAL", {"UNIDIRECTIONAL", "REDIRECTIONAL"}) == 1;
}

// `mask` is [steps, batch, hidden]. In a gradient's call, a single number stands for none.
std::optional<Tensor> BatchSizesOfMask(Planner& planner, const std::optional<Tensor>& mask, const Tensor& x) {
  if (!mask || (mask->rank() < 3 && mask->shape().ElementCount() <= 1)) return std::nullopt;
  CheckRank(*mask, 3);
  CheckShape(*mask, Shape::Of({x.shape()[0], x.shape()[1], mask->shape()[2]}), "x calls for");
  if (mask->IsEmpty()) return std::nullopt;
  const Tensor flags = Cast(planner, mask->Selected(2, 0), DType::kBool);
  const Tensor sizes = planner.Temporary(DType::kInt64, Shape::Of({x.shape()[0]}));
  AddUnaryStep(planner, sizes, flags,
               [](std::span<const View> views) { compute::CountLeadingRows(views[0], views[1]); });
  return sizes;
}

// What the forward and the backward call have in common.
class DynamicLstm {
 public:
  DynamicLstm(Planner& planner, const AclopArguments& given, const std::array<Tensor, 2>& weights,
              const std::optional<Tensor>& bias, const std::optional<Tensor>& mask)
      : planner_(planner),
        given_(given),
        x_(AsSequence(given.Input(0, "x"))),
        sizes_(BatchSizesOfMask(planner, mask, x_)),
        rows_(AsNetworkInput(x_)),
        params_(LstmParameters(weights, bias, NewLstmBias(planner, weights[1]))),
        network_(planner, {.gate_count = 4,
                           .input = rows_,
                           .params = params_,
                           .batch_sizes = sizes_,
                           .has_bias = true,
                           .layers = 1,
                           .is_bidirectional = false,
                           .is_batch_first = false,
                           .is_reversed = CheckLstmAttributes(given)}) {}

  // The initial h and c are the inputs from `first_state` on.
  void PlanForward(int first_state) const {
    const ListArgument<Tensor> initial = InitialState(first_state);
    const auto saved = [&](int index, const char* name) {
      return ListOfTensors(name, {given_.Output(index, name)});
    };
    const auto unused = [&] { return planner_.Temporary(DType::kFloat32, initial[0].shape()); };
    const LstmTrace trace = {saved(3, "i"),        saved(4, "j"),        saved(5, "f"),    saved(6, "o"),
                             saved(1, "output_h"), saved(2, "output_c"), saved(7, "tanhc")};
    PlanLstm(planner_, network_, initial, given_.Output(0, "y"), unused(), unused(), &trace);
  }

  // The outputs from `first_output` on are the gradients of the bias, x, and the initial h and c.
  void PlanBackward(const std::array<Tensor, 2>& of_weights, int first_output) const {
    const auto input = [&](int index, const char* name) { return AsSequence(given_.Input(index, name)); };
    const auto saved = [&](int index, const char* name) { return ListOfTensors(name, {input(index, name)}); };
    const auto output = [&](int index, const char* name) {
      return AsSequence(given_.Output(first_output + index, name));
    };
    const Tensor dx = output(1, "dx");
    CheckShape(dx, x_.shape(), "x has");
    const LstmTrace trace = {saved(11, "i"), saved(12, "j"), saved(13, "f"),     saved(14, "o"),
                             saved(6, "h"),  saved(7, "c"),  saved(15, "tanhct")};
    PlanLstmBackward(
        planner_, network_, InitialState(4), {input(8, "dy"), input(9, "dh"), input(10, "dc")}, trace,
        AsNetworkInput(dx), output(2, "dh_prev"), output(3, "dc_prev"),
        LstmParameters(of_weights, given_.Output(first_output, "db"), NewLstmBias(planner_, of_weights[1])));
  }

 private:
  // With batch sizes, the steps and the batch share an axis.
  Tensor AsNetworkInput(const Tensor& dense) const {
    const Shape& shape = dense.shape();
    return sizes_ ? Reshape(planner_, dense, Shape::Of({shape[0] * shape[1], shape[2]})) : dense;
  }

  ListArgument<Tensor> InitialState(int first) const {
    return ListOfTensors("the initial state", {AsSequence(given_.Input(first, "init_h")),
                                               AsSequence(given_.Input(first + 1, "init_c"))});
  }

  Planner& planner_;
  const AclopArguments& given_;
  Tensor x_;
  std::optional<Tensor> sizes_;
  Tensor rows_;
  ListArgument<Tensor> params_;
  RecurrentNetwork network_;
};

std::array<Tensor, 2> SeparateLstmWeights(const AclopArguments& given) {
  return {given.Input(1, "weight_input"), given.Input(2, "weight_hidden")};
}

}  // namespace

void PlanDynamicRnn(Planner& planner, const AclopArguments& given) {
  DynamicLstm(planner, given, SplitLstmWeight(given.Input(1, "w")), given.Input(2, "b"),
              given.OptionalInput(3, "seq_length"))
      .PlanForward(4);
}

void PlanDynamicRnnGrad(Planner& planner, const AclopArguments& given) {
  DynamicLstm(planner, given, SplitLstmWeight(given.Input(1, "w")), std::nullopt,
              given.OptionalInput(16, "seq_length"))
      .PlanBackward(SplitLstmWeight(given.Output(0, "dw")), 1);
}

void PlanDynamicRnnV2(Planner& planner, const AclopArguments& given) {
  DynamicLstm(planner, given, SeparateLstmWeights(given), given.OptionalInput(3, "b"),
              given.OptionalInput(4, "seq_length"))
      .PlanForward(5);
}

void PlanDynamicRnnV2Grad(Planner& planner, const AclopArguments& given) {
  DynamicLstm(planner, given, SeparateLstmWeights(given), std::nullopt, given.OptionalInput(16, "seq_length"))
      .PlanBackward({given.Output(0, "dw_x"), given.Output(1, "dw_h")}, 2);
}

}  // namespace foothill
