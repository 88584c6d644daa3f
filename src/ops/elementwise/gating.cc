// Gated activations, which pair the two halves of an axis.
#include "compute/elementwise/gating.h"

#include "compute/elementwise/activation_loops.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"

namespace foothill {
namespace {

Shape Halved(const Tensor& self, int axis) {
  Shape shape = self.shape();
  if (shape[axis] % 2 != 0) Refuse("{} must have an even extent on axis {}", self, axis);
  shape.dims[axis] /= 2;
  return shape;
}

void PlanGate(Planner& planner, loops::Loops& gating, const Tensor& self, int64_t dim, bool gate_is_first,
              std::initializer_list<Tensor> outs) {
  const int axis = CheckedAxis(dim, self.rank());
  const Shape shape = Halved(self, axis);
  for (const Tensor& out : outs) CheckMoveOutput(out, self, shape);
  const auto half = [&](bool is_first) { return self.Sliced(axis, is_first ? 0 : shape[axis], shape[axis]); };
  Pointwise(gating).Plan(planner, {half(gate_is_first), half(!gate_is_first)}, outs);
}

// The halves of a gate's input, and of its gradient.
struct GateHalves {
  Tensor gate, value, grad_gate, grad_value;
};

GateHalves CheckedHalves(const Tensor& grad, const Tensor& self, int64_t dim, bool gate_is_first,
                         const Tensor& out) {
  const int axis = CheckedAxis(dim, self.rank());
  const Shape shape = Halved(self, axis);
  CheckDTypeMatches(grad, self);
  CheckShape(grad, shape, "the forward result has");
  CheckMoveOutput(out, self, self.shape());
  const auto half = [&](const Tensor& whole, bool is_gate) {
    return whole.Sliced(axis, is_gate == gate_is_first ? 0 : shape[axis], shape[axis]);
  };
  return {half(self, true), half(self, false), half(out, true), half(out, false)};
}

void PlanGateBackward(Planner& planner, loops::Loops& gating, const Tensor& grad, const Tensor& self,
                      int64_t dim, bool gate_is_first, const Tensor& out) {
  const GateHalves halves = CheckedHalves(grad, self, dim, gate_is_first, out);
  Pointwise(gating).Plan(planner, {grad, halves.gate, halves.value},
                         std::array{halves.grad_gate, halves.grad_value});
}

bool IsTanhApproximation(int64_t approximate) {
  if (approximate != 0 && approximate != 1)
    Refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  return approximate == 1;
}

}  // namespace

FOOTHILL_OPERATOR(Glu,
                  (.header = "glu", .dtypes = kFloatTypes,
                   .summary = "out = a * sigmoid(b), for the halves a, b of dim"),
                  (Input, self), (Int64, dim), (Output, out)) {
  PlanGate(planner, loops::Glu, self, dim, /*gate_is_first=*/false, {out});
}

FOOTHILL_OPERATOR(GluBackward,
                  (.header = "glu_backward", .dtypes = kFloatTypes,
                   .summary = "out = the gradient of Glu for self"),
                  (Input, gradOut), (Input, self), (Int64, dim), (Output, out)) {
  PlanGateBackward(planner, loops::GluBackward, gradOut, self, dim, /*gate_is_first=*/false, out);
}

FOOTHILL_OPERATOR(SwiGlu,
                  (.header = "swi_glu", .dtypes = kFloatTypes,
                   .summary = "out = silu(a) * b, for the halves a, b of dim"),
                  (Input, x), (Int64, dim), (Output, out)) {
  PlanGate(planner, loops::SwiGlu, x, dim, /*gate_is_first=*/true, {out});
}

FOOTHILL_OPERATOR(SwiGluGrad,
                  (.header = "swi_glu_grad", .dtypes = kFloatTypes,
                   .summary = "out = the gradient of SwiGlu for x"),
                  (Input, yGrad), (Input, x), (Int64, dim), (Output, out)) {
  PlanGateBackward(planner, loops::SwiGluGrad, yGrad, x, dim, /*gate_is_first=*/true, out);
}

FOOTHILL_OPERATOR(GeGluV3,
                  (.header = "geglu", .dtypes = kFloatTypes,
                   .summary = "outGelu = gelu of one half of dim; out = outGelu * the other half"),
                  (Input, self), (Int64, dim), (Int64, approximate), (Flag, activateLeft), (Output, out),
                  (Output, outGelu)) {
  PlanGate(planner, IsTanhApproximation(approximate) ? loops::GeGluTanh : loops::GeGlu, self, dim,
           activateLeft, {out, outGelu});
}

FOOTHILL_OPERATOR(GeGluV3Backward,
                  (.header = "geglu_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of GeGluV3 for self; gelu is its outGelu"),
                  (Input, gradOutput), (Input, self), (Input, gelu), (Int64, dim), (Int64, approximate),
                  (Flag, activateLeft), (Output, gradInput)) {
  const GateHalves halves = CheckedHalves(gradOutput, self, dim, activateLeft, gradInput);
  CheckShape(gelu, gradOutput.shape(), "gradOutput has");
  Pointwise(IsTanhApproximation(approximate) ? loops::GeluTanhBackward : loops::GeluBackward)
      .Plan(planner, {Mul(planner, gradOutput, halves.value), halves.gate}, halves.grad_gate);
  Pointwise(loops::Mul).Plan(planner, {gradOutput, gelu}, halves.grad_value);
}

}  // namespace foothill
