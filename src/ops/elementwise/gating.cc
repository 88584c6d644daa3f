// Operators that pair the two halves of an axis: gated activations and the rotary embedding.
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "ops/core/move_rules.h"
#include "ops/core/pointwise.h"

namespace foothill {
namespace parameter {

// Clients declare the rotary embedding themselves, with a const output.
using ConstOutput = TensorParameter<const aclTensor, false, true>;

}  // namespace parameter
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

// The views are out, x, cos and sin. The step has them whole, and not as the members of pairs, which checkers
// would have to follow element by element.
void RotatePairs(std::span<const View> views, bool pairs_neighbours) {
  const int axis = views[0].layout.shape.rank - 1;
  const int64_t half = views[0].layout.shape[axis] / 2;
  SmallVector<View, 8> members;
  for (const View& view : views) {
    for (const int which : {0, 1}) {
      members.push_back(pairs_neighbours ? compute::SliceOf(view, axis, which, half, 2)
                                         : compute::SliceOf(view, axis, which * half, half));
    }
  }
  compute::Map(loops::RotaryPositionEmbedding().uniform[WidenedDType(views[0].dtype)],
               std::span(members).first(2), std::span(members).subspan(2), {});
}

}  // namespace

FOOTHILL_OPERATOR(Glu,
                  (.header = "glu", .dtypes = kFloatTypes,
                   .summary = "out = a * sigmoid(b), for the halves a, b of dim"),
                  (Input, self), (Int64, dim), (Output, out)) {
  PlanGate(planner, loops::Glu, self, dim, /*gate_is_first=*/false, {out});
}

FOOTHILL_OPERATOR(SwiGlu,
                  (.header = "swi_glu", .dtypes = kFloatTypes,
                   .summary = "out = silu(a) * b, for the halves a, b of dim"),
                  (Input, x), (Int64, dim), (Output, out)) {
  PlanGate(planner, loops::SwiGlu, x, dim, /*gate_is_first=*/true, {out});
}

FOOTHILL_OPERATOR(GeGluV3,
                  (.header = "geglu", .dtypes = kFloatTypes,
                   .summary = "outGelu = gelu of one half of dim; out = outGelu * the other half"),
                  (Input, self), (Int64, dim), (Int64, approximate), (Flag, activateLeft), (Output, out),
                  (Output, outGelu)) {
  if (approximate != 0 && approximate != 1)
    Refuse("approximate is {}, but must be 0 (erf) or 1 (tanh)", approximate);
  PlanGate(planner, approximate == 0 ? loops::GeGlu : loops::GeGluTanh, self, dim, activateLeft,
           {out, outGelu});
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
  planner.AddElementwiseStep(out, {&x, &cos, &sin},
                             [mode](std::span<const View> views) { RotatePairs(views, mode == 1); });
}

}  // namespace foothill
