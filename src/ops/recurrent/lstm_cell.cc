// One step of an LSTM, after its matrix products.
#include "compute/elementwise/gating.h"
#include "compute/recurrent/time_steps.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"

namespace foothill {
namespace {

Shape LstmGatesShape(const Tensor& state) {
  CheckRank(state, 2);
  return Shape::Of({state.shape()[0], ExtentProduct(4, state.shape()[1], state.name.parameter)});
}

std::array<Tensor, 4> LstmGatesOf(const Tensor& gates) {
  const int64_t width = gates.shape()[1] / 4;
  const auto gate = [&](int index) { return gates.Sliced(1, index * width, width); };
  return {gate(0), gate(1), gate(2), gate(3)};
}

}  // namespace

FOOTHILL_OPERATOR(
    ThnnFusedLstmCell,
    (.header = "thnn_fused_lstm_cell", .dtypes = kCubeTypes,
     .summary = "The next state of an LSTM, from the sums for its gates; storageOut gets the gates"),
    (Input, inputGates), (Input, hiddenGates), (Input, cx), (OptionalInput, inputBias),
    (OptionalInput, hiddenBias), (Output, hyOut), (Output, cyOut), (Output, storageOut)) {
  const Shape shape = LstmGatesShape(cx);
  for (const Tensor* part : {&inputGates, &hiddenGates}) CheckShape(*part, shape, "four gates for cx have");
  CheckMoveOutput(hyOut, cx, cx.shape());
  CheckMoveOutput(cyOut, cx, cx.shape());
  CheckMoveOutput(storageOut, cx, shape);
  Tensor gates = Add(planner, inputGates, hiddenGates);
  for (const std::optional<Tensor>& bias : {inputBias, hiddenBias}) {
    if (bias) gates = Add(planner, gates, Conformed(*bias, Shape::Of({shape[1]}), "a row of the gates has"));
  }
  planner.AddElementwiseStep(gates, {&gates},
                             [](std::span<const View> views) { compute::ActivateLstmGates(views[0]); });
  const auto [i, f, g, o] = LstmGatesOf(gates);
  Pointwise(loops::LstmState)
      .Plan(planner, {i, f, g, o, cx},
            std::array{cyOut, planner.Temporary(DType::kFloat32, cx.shape()), hyOut});
  Store(planner, storageOut, gates);
}

FOOTHILL_OPERATOR(ThnnFusedLstmCellBackward,
                  (.header = "thnn_fused_lstm_cell_backward", .dtypes = kCubeTypes,
                   .summary = "The gradients of ThnnFusedLstmCell; a null gradient counts as 0, and so does "
                              "gradBiasOut without hasBias"),
                  (OptionalInput, gradHy), (OptionalInput, gradCy), (Input, cx), (Input, cy),
                  (Input, storage), (Flag, hasBias), (Output, gradGatesOut), (Output, gradCxOut),
                  (OptionalOutput, gradBiasOut)) {
  const Shape shape = LstmGatesShape(cx);
  CheckShape(cy, cx.shape(), "cx has");
  CheckShape(storage, shape, "four gates for cx have");
  CheckMoveOutput(gradGatesOut, cx, shape);
  CheckMoveOutput(gradCxOut, cx, cx.shape());
  if (gradBiasOut) CheckMoveOutput(*gradBiasOut, cx, Shape::Of({shape[1]}));
  const Scalar zero = Scalar::Of(0);
  const auto or_zeros = [&](const std::optional<Tensor>& grad) {
    if (grad) CheckShape(*grad, cx.shape(), "cx has");
    const Tensor result = grad ? *grad : planner.Temporary(DType::kFloat32, cx.shape());
    if (!grad) Fill(planner, result, zero);
    return result;
  };
  const Tensor grad_gates = planner.Temporary(DType::kFloat32, shape);
  const Tensor grad_c = planner.Temporary(DType::kFloat32, cx.shape());
  const auto [i, f, g, o] = LstmGatesOf(storage);
  const auto [grad_i, grad_f, grad_g, grad_o] = LstmGatesOf(grad_gates);
  Pointwise(loops::LstmOutputGrad)
      .Plan(planner, {or_zeros(gradHy), or_zeros(gradCy), o, Pointwise(loops::Tanh).Apply(planner, {cy})},
            std::array{grad_o, grad_c});
  Pointwise(loops::LstmStateGrad).Plan(planner, {grad_c, i, f, g, cx}, std::array{grad_i, grad_f, grad_g});
  Store(planner, gradCxOut, Mul(planner, grad_c, f));
  Store(planner, gradGatesOut, grad_gates);
  if (!gradBiasOut) return;
  if (!hasBias) return Fill(planner, *gradBiasOut, zero);
  Store(planner, gradBiasOut->WithUnitAxis(0), Sum(planner, grad_gates, compute::AxisSet().set(0)));
}

}  // namespace foothill
