#include "opbase/plan/builder.h"

#include "base/debug/dcheck.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill {

Tensor PlanBuilder::Temporary(DType dtype, const Shape& shape, ArgumentName name) {
  plan_.arguments.push_back({name, nullptr, /*is_input=*/false, /*is_output=*/false, /*is_temporary=*/true});
  return {name, static_cast<int>(plan_.arguments.size()) - 1, dtype, 0, Layout::Dense(shape)};
}

void PlanBuilder::AddCopy(const Tensor& to, const Tensor& from) {
  AddElementwiseStep(to, {&from}, [](std::span<const View> views) { compute::Copy(views[0], views[1]); })
      .HasForm(Step::Form::kCopy)
      .OnlyMoves();
}

Cost PlanBuilder::AddElementwiseOperands(std::span<const Tensor> outs,
                                         std::span<const Tensor* const> inputs) {
  const Shape& shape = outs[0].shape();
  Cost cost;
  for (const Tensor& out : outs) {
    FOOTHILL_DCHECK(out.shape() == shape);
    plan_.operands.push_result([&] { return out.As(Access::kWrite); });
    cost += out.AccessCost();
  }
  for (const Tensor* input : inputs) {
    Operand& operand = plan_.operands.push_result([&] { return input->As(Access::kReadInStep); });
    if (input->shape() != shape) operand.layout = input->layout.BroadcastTo(shape);
    cost += input->AccessCost();
  }
  return cost;
}

void VisitSlice(PartVisit visit, const View& whole, int axis, int64_t start, int64_t count) {
  if (count > 0) visit(compute::SliceOf(whole, axis, start, count));
}

}  // namespace foothill
