// Operators on the main diagonal of a tensor.
#include <algorithm>

#include "compute/reduce/reduce.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

Tensor MainDiagonalOf(const Tensor& tensor) {
  Layout line = {.shape = Shape::Of({std::ranges::min(tensor.shape().extents())})};
  for (int axis = 0; line.shape[0] > 1 && axis < tensor.rank(); ++axis)
    line.strides[0] += tensor.layout.strides[axis];
  return tensor.With(line);
}

}  // namespace

FOOTHILL_OPERATOR(Trace,
                  (.header = "trace", .dtypes = kRealTypes,
                   .summary = "out = the sum of the diagonal of a matrix"),
                  (Input, self), (Output, out)) {
  CheckRank(self, 2);
  CheckHolds(out, self.dtype);
  const AlongAxes along(MainDiagonalOf(self), 0);
  along.Plan(
      planner, {along.Reduced(out, /*keep_dim=*/false)}, Access::kRead, 1,
      [](std::span<const View> views) { compute::ReduceTotal(views[0], views[1], 1, compute::Total::kSum); });
}

FOOTHILL_OPERATOR(
    InplaceFillDiagonal,
    (.header = "fill_diagonal", .dtypes = kAllTypes,
     .summary = "self gets fillValue on its diagonal, which with wrap starts again in a tall matrix"),
    (InPlace, self), (Number, fillValue), (Flag, wrap)) {
  CheckRankBetween(self, 2, kMaxRank);
  if (self.rank() > 2 && std::ranges::count(self.shape().extents(), self.shape()[0]) != self.rank())
    Refuse("{} has more than 2 axes, so its extents must be equal", self);
  CheckWritable(self);
  const Scalar value = FillValue(fillValue, self.dtype);
  if (self.IsEmpty()) return;
  // Each diagonal is followed by a row that is left alone.
  const int64_t period = self.shape()[1] + 1;
  const int64_t whole = wrap && self.rank() == 2 ? self.shape()[0] / period : 0;
  if (whole > 0) {
    Tensor diagonals = MainDiagonalOf(self).WithUnitAxis(0);
    diagonals.layout.shape.dims[0] = whole;
    diagonals.layout.strides[0] = whole > 1 ? period * self.layout.strides[0] : 0;
    Fill(planner, diagonals, value);
  }
  Fill(planner, MainDiagonalOf(self.Sliced(0, whole * period, self.shape()[0] - whole * period)), value);
}

}  // namespace foothill
