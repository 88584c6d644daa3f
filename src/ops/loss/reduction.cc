#include "ops/loss/reduction.h"

namespace foothill {

LossReduction::LossReduction(int64_t number) : number_(number) {
  if (number < 0 || number > 2) Refuse("reduction is {}, but must be 0 (none), 1 (mean) or 2 (sum)", number);
}

LossReduction::LossReduction(std::string_view name) : number_(name == "none" ? 0 : name == "mean" ? 1 : 2) {
  if (number_ == 2 && name != "sum") Refuse("reduction is \"{}\", but must be none, mean or sum", name);
}

void LossReduction::Store(PlanBuilder& plan, const Tensor& out, const Tensor& losses,
                          const Tensor* divisor) const {
  if (is_none()) return foothill::Store(plan, Conformed(out, losses.shape(), "the result has"), losses);
  const Tensor one = Conformed(out, {}, "the result has");
  if (!is_mean()) return foothill::Store(plan, one, SumOfLosses(plan, losses));
  foothill::Store(plan, one,
                  divisor != nullptr ? Div(plan, SumOfLosses(plan, losses), *divisor)
                                     : Mean(plan, losses, compute::AxisSet().set()).With({}));
}

Tensor LossReduction::Chain(PlanBuilder& plan, const Tensor& grad, const Tensor& values) const {
  BroadcastShape(grad, values);
  return Mul(plan, values, is_mean() ? Mul(plan, grad, Scalar::Of(Slope(values.shape()))) : grad);
}

Tensor SumOfLosses(PlanBuilder& plan, const Tensor& losses) {
  return Sum(plan, losses, compute::AxisSet().set()).With({});
}

}  // namespace foothill
