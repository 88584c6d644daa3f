// Operators that pair the two halves of an axis: gated activations and the rotary embedding.
#include "compute/elementwise/gating.h"

#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace parameter {

// Clients declare the rotary embedding themselves, with a const output.
using ConstOutput = TensorParameter<const aclTensor, false, true>;

}  // namespace parameter
namespace {

using compute::GateFunction;

Shape Halved(const Tensor& self, int axis) {
  Shape shape = self.shape();
  if (shape[axis] % 2 != 0) Refuse("{} must have an even extent on axis {}", self, axis);
  shape.dims[axis] /= 2;
  return shape;
}

// `activated`, unless null, gets the function of the gate alone.
void PlanGate(Planner& planner, const Tensor& self, int64_t dim, GateFunction function, bool gate_is_first,
              const Tensor& out, const Tensor* activated = nullptr) {
  const int axis = CheckedAxis(dim, self.rank());
  const Shape shape = Halved(self, axis);
  CheckMoveOutput(out, self, shape);
  if (activated != nullptr) CheckMoveOutput(*activated, self, shape);
  if (out.IsEmpty()) return;
  const std::array operands = {self.As(Access::kRead), out.As(Access::kWrite),
                               (activated != nullptr ? *activated : out).As(Access::kWrite)};
  const Cost cost = {4 * self.AccessCost().nanoseconds};
  planner.AddStep(
      std::span(operands).first(activated != nullptr ? 3 : 2), cost, [=](std::span<const View> views) {
        const int64_t half = views[1].layout.shape[axis];
        const View gate = compute::SliceOf(views[0], axis, gate_is_first ? 0 : half, half);
        if (views.size() > 2) {
          const Scalar one = Scalar::Of(1).To(WidenedDType(gate.dtype));
          compute::ApplyGate(function, views[2], gate, compute::RepeatedView(one, gate.layout.shape));
        }
        compute::ApplyGate(function, views[1], gate,
                           compute::SliceOf(views[0], axis, gate_is_first ? half : 0, half));
      });
}

}  // namespace

FOOTHILL_OPERATOR(Glu,
                  (.header = "glu", .dtypes = kFloatTypes,
                   .summary = "out = a * sigmoid(b), for the halves a, b of dim"),
                  (Input, self), (Int64, dim), (Output, out)) {
  PlanGate(planner, self, dim, GateFunction::kSigmoid, /*gate_is_first=*/false, out);
}

FOOTHILL_OPERATOR(SwiGlu,
                  (.header = "swi_glu", .dtypes = kFloatTypes,
                   .summary = "out = silu(a) * b, for the halves a, b of dim"),
                  (Input, x), (Int64, dim), (Output, out)) {
  PlanGate(planner, x, dim, GateFunction::kSilu, /*gate_is_first=*/true, out);
}

FOOTHILL_OPERATOR(GeGluV3,
                  (.header = "geglu", .dtypes = kFloatTypes,
                   .summary = "outGelu = gelu of one half of dim; out = outGelu * the other half"),
                  (Input, self), (Int64, dim), (Int64, approximate), (Flag, activateLeft), (Output, out),
                  (Output, outGelu)) {
  if (approximate != 0 && approximate != 1)
    Refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  PlanGate(planner, self, dim, approximate == 0 ? GateFunction::kErfGelu : GateFunction::kTanhGelu,
           activateLeft, out, &outGelu);
}

FOOTHILL_OPERATOR(RotaryPositionEmbedding,
                  (.header = "rotary_position_embedding", .dtypes = kFloatTypes,
                   .summary = "out = x * cos + turned(x) * sin, which turns each pair (a, b) into (-b, a)"),
                  (Input, x), (Input, cos), (Input, sin), (Int64, mode), (ConstOutput, out)) {
  if (mode != 0 && mode != 1) Refuse("mode is {}, but must be 0 (halves) or 1 (neighbours)", mode);
  CheckRankBetween(x, 1, kMaxRank);
  Halved(x, x.rank() - 1);
  for (const Tensor* factor : {&cos, &sin}) {
    CheckDTypeMatches(*factor, x);
    CheckBroadcastsTo(*factor, x.shape(), "x");
  }
  CheckMoveOutput(out, x, x.shape());
  if (out.IsEmpty()) return;
  planner.AddStep(
      std::array{out.As(Access::kWrite), x.As(Access::kRead), cos.BroadcastTo(x.shape()).As(Access::kRead),
                 sin.BroadcastTo(x.shape()).As(Access::kRead)},
      {8 * x.AccessCost().nanoseconds},
      [pairs = static_cast<compute::RotaryPairs>(mode)](std::span<const View> views) {
        compute::RotatePairs(pairs, views[0], views[1], views[2], views[3]);
      });
}

}  // namespace foothill
