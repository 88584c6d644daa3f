// Operators that count values.
#include "compute/sort/counting.h"

#include <cmath>

#include "ops/core/along_axes.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

FOOTHILL_OPERATOR(
    Unique2,
    (.header = "unique2", .dtypes = kRealTypes,
     .summary = "the distinct values of self, sorted; each element's place among them; their counts"),
    (Input, self), (Flag, sorted), (Flag, returnInverse), (Flag, returnCounts), (ResizedOutput, valueOut),
    (IndexOutput, inverseOut), (ResizedIndexOutput, countsOut)) {
  static_cast<void>(sorted);  // a sorted result serves either way
  const Shape line = Shape::Of({self.shape().ElementCount()});
  CheckDTypeMatches(valueOut, self);
  CheckRoom(valueOut, line);
  // torch_npu makes room for the inverse when it asks for the counts, and some versions return it.
  const bool has_inverse = returnInverse || (returnCounts && inverseOut.shape() == self.shape());
  SmallVector<Operand, 4> operands;
  operands.push_back(valueOut.As(Access::kWrite));
  operands.push_back(self.As(Access::kRead));
  if (has_inverse) {
    CheckShape(inverseOut, self.shape(), "self has");
    CheckWritable(inverseOut);
    operands.push_back(inverseOut.As(Access::kWrite));
  }
  if (returnCounts) {
    CheckRoom(countsOut, line);
    operands.push_back(countsOut.As(Access::kWrite));
  }
  if (line[0] > INT32_MAX && ((has_inverse && inverseOut.dtype == DType::kInt32) ||
                              (returnCounts && countsOut.dtype == DType::kInt32)))
    Refuse("{} has too many elements for inverseOut and countsOut to have dtype int32", self);
  planner.AddStep(operands, AlongAxes::CostOfPasses(self, 64), [=](std::span<View> views) {
    View* counts = returnCounts ? &views.back() : nullptr;
    const int64_t distinct =
        compute::ListDistinct(views[0], has_inverse ? &views[2] : nullptr, counts, views[1]);
    views[0].layout.shape.dims[0] = distinct;
    if (counts != nullptr) counts->layout.shape.dims[0] = distinct;
  });
}

FOOTHILL_OPERATOR(Histc,
                  (.header = "histc", .dtypes = kFloatTypes | kIntegerTypes,
                   .summary = "out = how many elements lie in each of `bins` equal bins from min to max"),
                  (Input, self), (Int64, bins), (Number, min), (Number, max), (Output, out)) {
  if (bins < 1) Refuse("bins is {}, but must be positive", bins);
  for (const ScalarArgument* end : {&min, &max}) planner.CheckDType({end->name}, end->dtype(), kRealTypes);
  const auto low = min.As<double>();
  const auto high = max.As<double>();
  if (!std::isfinite(low) || !std::isfinite(high) || low > high)
    Refuse("min is {} and max is {}, but they must be finite and in that order", low, high);
  CheckShape(out, Shape::Of({bins}), "the bins have");
  CheckWritable(out);
  planner.AddStep(std::array{out.As(Access::kWrite), self.As(Access::kRead)},
                  AlongAxes::CostOfPasses(self, 8),
                  [=](std::span<const View> views) { compute::Histogram(views[0], views[1], low, high); });
}

}  // namespace foothill
