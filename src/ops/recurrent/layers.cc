// Whole LSTM and GRU networks, with PyTorch's parameters.
#include "compute/recurrent/time_steps.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/recurrent/lstm.h"

namespace foothill {
namespace parameter {

using OptionalGradientMask = Optional<BoolArray>;

}  // namespace parameter
namespace {

// Null, if there is no state.
const Tensor* CheckedState(const RecurrentNetwork& network, const std::optional<Tensor>& state) {
  if (state) network.CheckState(*state);
  return state ? &*state : nullptr;
}

// h and c, or two nulls.
std::array<const Tensor*, 2> InitialLstmState(const RecurrentNetwork& network,
                                              const std::optional<ListArgument<Tensor>>& hx) {
  if (!hx || hx->empty()) return {};
  if (hx->size() != 2) Refuse("hx has {} members, but must have 2: h and c", hx->size());
  for (const Tensor& state : *hx) network.CheckState(state);
  return {&hx->front(), &hx->back()};
}

// Every step packs it anew, which is quickest from dense rows.
Tensor ForwardHiddenWeight(Planner& planner, const RecurrentNetwork& network, int64_t pass) {
  const Tensor& weight = *network.ParameterOf(pass, RecurrentNetwork::kHiddenWeight);
  return Cast(planner, weight.Transposed(0, 1), weight.dtype);
}

}  // namespace

void PlanLstm(Planner& planner, const RecurrentNetwork& network,
              const std::optional<ListArgument<Tensor>>& hx, const Tensor& output, const Tensor& hy,
              const Tensor& cy, const LstmTrace* trace) {
  const std::array initial = InitialLstmState(network, hx);
  network.CheckStateOutput(hy);
  network.CheckStateOutput(cy);
  network.PlanForward(output, [&](int64_t pass, const Tensor& x) {
    std::optional<Tensor> bias;
    if (const Tensor* first = network.ParameterOf(pass, RecurrentNetwork::kInputBias)) {
      bias = Add(planner, *first, *network.ParameterOf(pass, RecurrentNetwork::kHiddenBias));
    }
    const Tensor gates = network.InputSums(pass, x, bias ? &*bias : nullptr);
    const Tensor tanh_c = network.NewSequence(1);
    const RecurrentNetwork::History h = network.StartHistory(pass, initial[0]);
    const RecurrentNetwork::History c = network.StartHistory(pass, initial[1]);
    network.PlanSteps(pass, {tanh_c}, {gates, h.all, c.all}, {ForwardHiddenWeight(planner, network, pass)},
                      [](std::span<const View> views) {
                        compute::RunLstm({views[0], views[1], views[2], views[3], views[4], views[5]});
                      });
    Store(planner, hy.Selected(0, pass), h.last);
    Store(planner, cy.Selected(0, pass), c.last);
    if (trace != nullptr) {
      network.Save(pass, {{"iOut", trace->i, network.GateOf(gates, 0)},
                          {"fOut", trace->f, network.GateOf(gates, 1)},
                          {"jOut", trace->j, network.GateOf(gates, 2)},
                          {"oOut", trace->o, network.GateOf(gates, 3)},
                          {"hOut", trace->h, h.after},
                          {"cOut", trace->c, c.after},
                          {"tanhCOut", trace->tanh_c, tanh_c}});
    }
    return h.after;
  });
}

void PlanLstmBackward(Planner& planner, const RecurrentNetwork& network,
                      const std::optional<ListArgument<Tensor>>& hx, const LstmOutputGradients& grads,
                      const LstmTrace& trace, const Tensor& of_x, const Tensor& of_h, const Tensor& of_c,
                      const ListArgument<Tensor>& of_params) {
  const std::array initial = InitialLstmState(network, hx);
  const auto saved = [&](const std::optional<ListArgument<Tensor>>& list) -> const ListArgument<Tensor>& {
    if (!list) Fail(ACLNN_ERR_PARAM_NULLPTR, "a list of saved tensors is null");
    network.CheckSaved(*list);
    return *list;
  };
  const auto &i = saved(trace.i), &j = saved(trace.j), &f = saved(trace.f), &o = saved(trace.o);
  const auto &h = saved(trace.h), &c = saved(trace.c), &tanh_c = saved(trace.tanh_c);
  network.CheckStateOutput(of_h);
  network.CheckStateOutput(of_c);
  const auto plan_pass = [&](int64_t pass, const Tensor& grad_y, const Tensor& /*old_h*/) {
    const Tensor grad_gates = network.NewSequence(4);
    const Tensor grad_h = network.StateCopy(pass, CheckedState(network, grads.h));
    const Tensor grad_c = network.StateCopy(pass, CheckedState(network, grads.c));
    network.PlanSteps(
        pass, {grad_gates}, {grad_h, grad_c},
        {grad_y, i[pass], f[pass], j[pass], o[pass], tanh_c[pass], network.StatesBefore(pass, initial[1], c),
         *network.ParameterOf(pass, RecurrentNetwork::kHiddenWeight)},
        [](std::span<const View> views) {
          compute::RunLstmGrad({views[0], views[1], views[2], views[3], views[4], views[5], views[6],
                                views[7], views[8], views[9], views[10], views[11]});
        });
    Store(planner, of_h.Selected(0, pass), grad_h);
    Store(planner, of_c.Selected(0, pass), grad_c);
    return RecurrentNetwork::SumGradients{grad_gates, grad_gates};
  };
  network.PlanBackward(grads.y ? &*grads.y : nullptr, initial[0], h, of_x, of_params, plan_pass);
}

FOOTHILL_OPERATOR(
    LSTM,
    (.header = "lstm", .dtypes = kCubeTypes,
     .summary = "torch.lstm; with train, the lists get what LstmBackward needs of each layer and direction"),
    (Input, input), (InputList, params), (OptionalInputList, hx), (OptionalIndexInput, batchSizes),
    (Flag, hasBias), (Int64, numLayers), (Double, dropout), (Flag, train), (Flag, bidirectional),
    (Flag, batchFirst), (Output, output), (Output, hy), (Output, cy), (OptionalOutputList, iOut),
    (OptionalOutputList, jOut), (OptionalOutputList, fOut), (OptionalOutputList, oOut),
    (OptionalOutputList, hOut), (OptionalOutputList, cOut), (OptionalOutputList, tanhCOut)) {
  const RecurrentNetwork network(
      planner, {4, input, params, batchSizes, hasBias, numLayers, bidirectional, batchFirst});
  network.CheckDropout(dropout, train);
  const LstmTrace trace = {iOut, jOut, fOut, oOut, hOut, cOut, tanhCOut};
  PlanLstm(planner, network, hx, output, hy, cy, train ? &trace : nullptr);
}

FOOTHILL_OPERATOR(LstmBackward,
                  (.header = "lstm_backward", .dtypes = kCubeTypes,
                   .summary = "The gradients of LSTM; a null gradient counts as 0"),
                  (Input, input), (OptionalInputList, hx), (InputList, params), (OptionalInput, dy),
                  (OptionalInput, dh), (OptionalInput, dc), (InputList, i), (InputList, j), (InputList, f),
                  (InputList, o), (InputList, h), (InputList, c), (InputList, tanhC),
                  (OptionalIndexInput, batchSizes), (Flag, hasBias), (Int64, numLayers), (Double, dropout),
                  (Flag, train), (Flag, bidirectional), (Flag, batchFirst),
                  (OptionalGradientMask, outputMask), (Output, dxOut), (Output, dhPrevOut),
                  (Output, dcPrevOut), (OutputList, dparamsOut)) {
  const RecurrentNetwork network(
      planner, {4, input, params, batchSizes, hasBias, numLayers, bidirectional, batchFirst});
  network.CheckDropout(dropout, train);
  if (outputMask && std::ranges::count(*outputMask, false) > 0)
    Refuse("outputMask leaves a gradient out, which Foothill does not implement; pass null");
  PlanLstmBackward(planner, network, hx, {dy, dh, dc}, {i, j, f, o, h, c, tanhC}, dxOut, dhPrevOut, dcPrevOut,
                   dparamsOut);
}

FOOTHILL_OPERATOR(
    GRU,
    (.header = "gru", .dtypes = kCubeTypes,
     .summary = "torch.gru; with train, the lists get what GRUBackward needs of each layer and direction"),
    (Input, input), (InputList, params), (OptionalInput, hx), (OptionalIndexInput, batchSizes),
    (Flag, hasBias), (Int64, numLayers), (Double, dropout), (Flag, train), (Flag, bidirectional),
    (Flag, batchFirst), (Output, output), (Output, hy), (OptionalOutputList, rOut),
    (OptionalOutputList, zOut), (OptionalOutputList, nOut), (OptionalOutputList, hnOut),
    (OptionalOutputList, hOut)) {
  const RecurrentNetwork network(
      planner, {3, input, params, batchSizes, hasBias, numLayers, bidirectional, batchFirst});
  network.CheckDropout(dropout, train);
  network.CheckStateOutput(hy);
  network.PlanForward(output, [&](int64_t pass, const Tensor& x) {
    const Tensor gates = network.InputSums(pass, x, network.ParameterOf(pass, RecurrentNetwork::kInputBias));
    const Tensor hidden_sums = network.NewSequence(3);
    if (hasBias) {
      planner.AddCopy(hidden_sums, *network.ParameterOf(pass, RecurrentNetwork::kHiddenBias));
    } else {
      Fill(planner, hidden_sums, Scalar::Of(0));
    }
    const RecurrentNetwork::History h = network.StartHistory(pass, CheckedState(network, hx));
    network.PlanSteps(pass, {}, {gates, hidden_sums, h.all}, {ForwardHiddenWeight(planner, network, pass)},
                      [](std::span<const View> views) {
                        compute::RunGru({views[0], views[1], views[2], views[3], views[4]});
                      });
    Store(planner, hy.Selected(0, pass), h.last);
    if (train) {
      network.Save(pass, {{"rOut", rOut, network.GateOf(gates, 0)},
                          {"zOut", zOut, network.GateOf(gates, 1)},
                          {"nOut", nOut, network.GateOf(gates, 2)},
                          {"hnOut", hnOut, network.GateOf(hidden_sums, 2)},
                          {"hOut", hOut, h.after}});
    }
    return h.after;
  });
}

FOOTHILL_OPERATOR(GRUBackward,
                  (.header = "gru_backward", .dtypes = kCubeTypes,
                   .summary = "The gradients of GRU; a null gradient counts as 0"),
                  (Input, input), (InputList, params), (OptionalInput, hx), (OptionalInput, dy),
                  (OptionalInput, dh), (InputList, r), (InputList, z), (InputList, n), (InputList, hn),
                  (InputList, h), (OptionalIndexInput, batchSizes), (Flag, hasBias), (Int64, numLayers),
                  (Flag, bidirectional), (Flag, batchFirst), (Output, dxOut), (Output, dhPrevOut),
                  (OutputList, dparamsOut)) {
  const RecurrentNetwork network(
      planner, {3, input, params, batchSizes, hasBias, numLayers, bidirectional, batchFirst});
  for (const ListArgument<Tensor>* saved : {&r, &z, &n, &hn, &h}) network.CheckSaved(*saved);
  network.CheckStateOutput(dhPrevOut);
  const auto plan_pass = [&](int64_t pass, const Tensor& grad_y, const Tensor& old_h) {
    const RecurrentNetwork::SumGradients grads = {network.NewSequence(3), network.NewSequence(3)};
    const Tensor grad_h = network.StateCopy(pass, CheckedState(network, dh));
    network.PlanSteps(pass, {grads.input_part, grads.hidden_part}, {grad_h},
                      {grad_y, r[pass], z[pass], n[pass], hn[pass], old_h,
                       *network.ParameterOf(pass, RecurrentNetwork::kHiddenWeight)},
                      [](std::span<const View> views) {
                        compute::RunGruGrad({views[0], views[1], views[2], views[3], views[4], views[5],
                                             views[6], views[7], views[8], views[9], views[10]});
                      });
    Store(planner, dhPrevOut.Selected(0, pass), grad_h);
    return grads;
  };
  network.PlanBackward(dy ? &*dy : nullptr, CheckedState(network, hx), h, dxOut, dparamsOut, plan_pass);
}

}  // namespace foothill
