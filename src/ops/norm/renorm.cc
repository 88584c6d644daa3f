// Scaling slices down to a largest norm.
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"

namespace foothill {

FrontEnd<Tensor, ScalarArgument, std::span<const int64_t>, bool, Tensor> FrontEndOfNorm;

FOOTHILL_OPERATOR(
    Renorm,
    (.header = "renorm", .dtypes = kFloatTypes,
     .summary = "out = self, with each slice along dim whose p-norm exceeds maxNorm scaled down to it",
     .in_place = true),
    (Input, self), (Number, p), (Int64, dim), (Number, maxNorm), (Output, out)) {
  CheckRankBetween(self, 2, kMaxRank);
  const int kept = CheckedAxis(dim, self.rank());
  for (const ScalarArgument* number : {&p, &maxNorm})
    planner.CheckDType({number->name}, number->dtype(), kRealTypes);
  if (!(p.As<double>() >= 0)) Refuse("p is {}, but must be 0 or more", p.As<double>());
  if (!(maxNorm.As<double>() >= 0)) Refuse("maxNorm is {}, but must be 0 or more", maxNorm.As<double>());
  CheckShape(out, self.shape(), "self has");
  if (self.IsEmpty()) return;
  SmallVector<int64_t, kMaxRank> others;
  Shape slices = self.shape();
  for (int axis = 0; axis < self.rank(); ++axis) {
    if (axis == kept) continue;
    others.push_back(axis);
    slices.dims[axis] = 1;
  }
  const Tensor norms = planner.Temporary(WidenedDType(self.dtype), slices);
  FrontEndOfNorm(planner, self, p, others, true, norms);
  const Scalar limit = maxNorm.To(DType::kFloat64);
  // PyTorch's margin, which keeps the result below the limit.
  const Tensor shrink = Div(planner, limit, Add(planner, norms, Scalar::Of(1e-7)));
  const Tensor exceeds = Pointwise(loops::Lt).Apply(planner, {limit, norms});
  Store(planner, out, Mul(planner, self, Where(planner, exceeds, shrink, Scalar::Of(1.0))));
}

}  // namespace foothill
