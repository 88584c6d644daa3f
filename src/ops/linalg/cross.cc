// The cross product.
#include "ops/core/builders.h"

namespace foothill {

FOOTHILL_OPERATOR(LinalgCross,
                  (.header = "linalg_cross", .dtypes = kNumberTypes | kComplexTypes,
                   .summary = "out = the cross product of the vectors of three elements along dim"),
                  (Input, self), (Input, other), (Int64, dim), (Output, out)) {
  CheckRank(other, self.rank());
  const int axis = CheckedAxis(dim, self.rank());
  for (const Tensor* factor : {&self, &other}) {
    if (factor->shape()[axis] != 3) Refuse("{} must have extent 3 on axis {}", *factor, axis);
  }
  CheckShape(out, BroadcastShape(self, other), "the operands broadcast to");
  CheckWritable(out);
  for (int position = 0; position < 3; ++position) {
    const auto after = [&](const Tensor& vectors, int steps) {
      return vectors.Sliced(axis, (position + steps) % 3, 1);
    };
    const Tensor minuend = Mul(planner, after(self, 1), after(other, 2));
    Store(planner, after(out, 0), Sub(planner, minuend, Mul(planner, after(self, 2), after(other, 1))));
  }
}

}  // namespace foothill
