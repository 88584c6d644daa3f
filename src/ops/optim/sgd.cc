// One step of stochastic gradient descent, for a list of parameters.
#include "ops/core/foreach.h"
#include "ops/optim/update_step.h"

namespace foothill {
namespace {

void PlanSgdStep(Planner& planner, const Tensor& param, const Tensor& grad, const Tensor* buffer,
                 const std::optional<Tensor>& grad_scale, const compute::SgdRule& rule) {
  UpdateStep update(param);
  const UpdateStep::UpdatedPlace moved = update.Updates(param);
  const UpdateStep::ReadPlace gradient = update.Reads(grad);
  std::optional<UpdateStep::UpdatedPlace> velocity;
  // In the first step the buffer holds nothing yet, and the gradient stands in for what is not used.
  if (buffer != nullptr)
    velocity = rule.is_first_step ? UpdateStep::UpdatedPlace{update.Writes(*buffer).index, gradient.index}
                                  : update.Updates(*buffer);
  std::optional<UpdateStep::ReadPlace> scale;
  if (grad_scale) scale = update.ReadsNumber(*grad_scale);
  update.Add(planner, [=](UpdateStep::Views views) {
    compute::SgdRule scaled = rule;
    if (scale) scaled.grad_divisor *= scale->NumberIn(views);
    const compute::Updated kept = velocity.value_or(moved).In(views);
    compute::SgdStep(moved.In(views), velocity ? &kept : nullptr, gradient.In(views), scaled);
  });
  if (grad_scale) Pointwise(loops::Div).Plan(planner, {grad, AsOneNumber(*grad_scale)}, grad);
}

}  // namespace

FOOTHILL_OPERATOR(
    FusedSgd,
    (.header = "fused_sgd", .dtypes = kFloatTypes,
     .summary = "params and momentumBuffers after a step of SGD; grads are divided by gradScale"),
    (InPlaceList, params), (InPlaceList, grads), (Optional<parameter::InPlaceList>, momentumBuffers),
    (OptionalInput, gradScale), (Float, weightDecay), (Float, momentum), (Float, lr), (Float, dampening),
    (Flag, nesterov), (Flag, maximize), (Flag, isFirstStep)) {
  const compute::SgdRule rule = {lr,       momentum,   dampening, weightDecay, maximize ? -1.0 : 1.0,
                                 nesterov, isFirstStep};
  if (momentum == 0) {
    return Foreach(
        planner,
        [&](Planner& plan, const Tensor& param, const Tensor& grad) {
          PlanSgdStep(plan, param, grad, nullptr, gradScale, rule);
        },
        params, grads);
  }
  if (!momentumBuffers)
    Fail(ACLNN_ERR_PARAM_NULLPTR, "momentumBuffers is null, but momentum is {}", momentum);
  Foreach(
      planner,
      [&](Planner& plan, const Tensor& param, const Tensor& grad, const Tensor& buffer) {
        PlanSgdStep(plan, param, grad, &buffer, gradScale, rule);
      },
      params, grads, *momentumBuffers);
}

}  // namespace foothill
