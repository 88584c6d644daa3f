// Operators that count values.
#include "compute/sort/counting.h"

#include <cmath>

#include "ops/core/along_axes.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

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

FOOTHILL_OPERATOR(
    Bincount,
    (.header = "bincount", .dtypes = kIntegerTypes,
     .summary = "out = how often each of its positions occurs in self, or the sum of the weights there"),
    (Input, self), (OptionalAnyInput, weights), (Int64, minlength), (AnyOutput, out)) {
  CheckRank(self, 1);
  CheckRank(out, 1);
  planner.CheckDType(out.name, out.dtype, kFloatTypes | parameter::IndexTypes::kTypes);
  if (minlength < 0 || minlength > out.shape()[0])
    Refuse("minlength is {}, but must be from 0 to the length of {}", minlength, out);
  CheckWritable(out);
  SmallVector<Operand, 4> operands;
  operands.push_back(out.As(Access::kWrite));
  operands.push_back(self.As(Access::kRead));
  if (weights) {
    planner.CheckDType(weights->name, weights->dtype, kRealTypes);
    CheckShape(*weights, self.shape(), "self has");
    // As in PyTorch, nothing to count gives integers either way.
    if (!self.IsEmpty()) CheckHolds(out, weights->dtype);
    operands.push_back(weights->As(Access::kRead));
  }
  Cost cost = AlongAxes::CostOfPasses(self, 8);
  cost += out.AccessCost();
  planner.AddStep(operands, cost, [](std::span<const View> views) {
    compute::CountOccurrences(views[0], views[1], views.size() > 2 ? &views[2] : nullptr);
  });
}

}  // namespace foothill
