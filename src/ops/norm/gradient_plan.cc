#include "ops/norm/gradient_plan.h"

#include "ops/core/builders.h"

namespace foothill {

void PlanNormalizationGradient(Planner& planner, const NormalizedGradient& given, const Shape& weights,
                               const Shape& statistics, GradientRoutine routine) {
  const Shape& shape = given.x.shape();
  CheckShape(given.grad, shape, "the input has");
  SmallVector<Operand, 8> operands;
  // Gives the index of the view, or -1.
  const auto add = [&](const std::optional<Tensor>& tensor, Access access, const Shape& wanted,
                       const char* source) {
    if (!tensor) return -1;
    if (access == Access::kWrite) CheckWritable(*tensor);
    // For an input without rows, torch_npu gives the statistics shape [0].
    if (&wanted == &statistics && statistics.IsEmpty() && tensor->IsEmpty()) return -1;
    operands.push_back(Conformed(*tensor, wanted, source).As(access));
    return static_cast<int>(operands.size()) - 1;
  };
  const std::array<int, 8> at = {add(given.grad, Access::kReadInStep, shape, "the input has"),
                                 add(given.x, Access::kReadInStep, shape, "the input has"),
                                 add(given.mean, Access::kRead, statistics, "the statistics have"),
                                 add(given.rstd, Access::kRead, statistics, "the statistics have"),
                                 add(given.weight, Access::kRead, weights, "the weights must have"),
                                 add(given.of_x, Access::kWrite, shape, "the input has"),
                                 add(given.of_weight, Access::kWrite, weights, "the weights must have"),
                                 add(given.of_bias, Access::kWrite, weights, "the weights must have")};
  if (given.x.IsEmpty()) {
    for (const auto* sums : {&given.of_weight, &given.of_bias}) {
      if (*sums && !(*sums)->IsEmpty()) Fill(planner, **sums, Scalar::Of(0.0));
    }
    return;
  }
  if (!given.of_x && !given.of_weight && !given.of_bias) return;
  constexpr double kPasses = 5;
  planner.AddStep(operands, AlongAxes::CostOfPasses(given.x, kPasses),
                  [at, routine](std::span<const View> views) {
                    const auto view = [&](int index) { return at[index] < 0 ? nullptr : &views[at[index]]; };
                    routine.run({view(0), view(1), view(2), view(3), view(4), view(5), view(6), view(7)},
                                routine.argument);
                  });
}

}  // namespace foothill
