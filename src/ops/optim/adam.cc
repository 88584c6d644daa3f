// One step of Adam or AdamW, for one parameter.
#include <cmath>

#include "compute/elementwise/elementwise.h"
#include "ops/optim/update_step.h"

namespace foothill {
namespace {

// The tensors that all forms have, as operands of a step.
class AdamTensors {
 public:
  AdamTensors(UpdateStep& step, const Tensor& var, const Tensor& m, const Tensor& v, const Tensor& grad)
      : param_(step.Updates(var)),
        mean_(step.Updates(m)),
        square_(step.Updates(v)),
        grad_(step.Reads(grad)) {}

  // For AMSGrad.
  void ReadPeak(UpdateStep& step, const std::optional<Tensor>& peak) {
    if (!peak) Fail(ACLNN_ERR_PARAM_NULLPTR, "maxGradNorm is null, but amsgrad needs it");
    peak_ = step.Reads(*peak);
  }
  void KeepPeak(UpdateStep& step, const Tensor& peak) { new_peak_ = step.Writes(peak); }

  void Update(UpdateStep::Views views, const compute::AdamRule& rule) const {
    compute::AdamStep(param_.In(views), mean_.In(views), square_.In(views), grad_.In(views),
                      peak_ ? &peak_->In(views) : nullptr, rule);
    if (!new_peak_) return;
    const View& out = new_peak_->In(views);
    compute::Map(loops::Maximum().uniform[out.dtype], {&out, 1},
                 std::array{peak_->In(views), square_.In(views).after}, {});
  }

 private:
  UpdateStep::UpdatedPlace param_, mean_, square_;
  UpdateStep::ReadPlace grad_;
  std::optional<UpdateStep::ReadPlace> peak_, new_peak_;
};

// 1 - power, which a moment is divided by.
double BiasCorrection(double power, const char* name) {
  if (!(power >= 0 && power < 1))
    Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "{} is {}, but must be at least 0 and below 1", name, power);
  return 1 - power;
}

}  // namespace

FOOTHILL_OPERATOR(ApplyAdamWV2,
                  (.header = "apply_adam_w_v2", .dtypes = kFloatTypes,
                   .summary = "var, m, v and maxGradNorm after one more step of AdamW than `step` counts"),
                  (InPlace, var), (InPlace, m), (InPlace, v), (OptionalInPlace, maxGradNorm), (Input, grad),
                  (AnyInput, step), (Float, lr), (Float, beta1), (Float, beta2), (Float, weightDecay),
                  (Float, eps), (Flag, amsgrad), (Flag, maximize)) {
  if (!(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1))
    Refuse("beta1 is {} and beta2 is {}, but both must be at least 0 and below 1", beta1, beta2);
  UpdateStep update(var);
  AdamTensors tensors(update, var, m, v, grad);
  if (amsgrad) {
    tensors.ReadPeak(update, maxGradNorm);
    tensors.KeepPeak(update, *maxGradNorm);
  }
  const UpdateStep::ReadPlace taken = update.ReadsNumber(step);
  update.Add(planner, [=](UpdateStep::Views views) {
    const double count = taken.NumberIn(views);
    if (!(count >= 0)) Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "step is {}, but must be 0 or more", count);
    tensors.Update(views, {.beta1 = beta1,
                           .beta2 = beta2,
                           .epsilon = eps,
                           .step_size = lr / (1 - std::pow(double{beta1}, count + 1)),
                           .root_scale = 1 / std::sqrt(1 - std::pow(double{beta2}, count + 1)),
                           .decay = 1 - double{lr} * weightDecay,
                           .grad_sign = maximize ? -1.0 : 1.0});
  });
}

FOOTHILL_OPERATOR(ApplyAdamW,
                  (.header = "apply_adam_w", .dtypes = kFloatTypes,
                   .summary = "var, m and v after a step of AdamW, given the betas' powers before that step"),
                  (InPlace, var), (InPlace, m), (InPlace, v), (Input, beta1Power), (Input, beta2Power),
                  (Input, lr), (Input, weightDecay), (Input, beta1), (Input, beta2), (Input, eps),
                  (Input, grad), (OptionalInput, maxGradNorm), (Flag, amsgrad), (Flag, maximize)) {
  UpdateStep update(var);
  AdamTensors tensors(update, var, m, v, grad);
  if (amsgrad) tensors.ReadPeak(update, maxGradNorm);
  update.Add(planner, [tensors, maximize, power1 = update.ReadsNumber(beta1Power),
                       power2 = update.ReadsNumber(beta2Power), rate = update.ReadsNumber(lr),
                       decay = update.ReadsNumber(weightDecay), first = update.ReadsNumber(beta1),
                       second = update.ReadsNumber(beta2),
                       epsilon = update.ReadsNumber(eps)](UpdateStep::Views views) {
    const double bias1 = BiasCorrection(power1.NumberIn(views) * first.NumberIn(views), "beta1Power * beta1");
    const double bias2 =
        BiasCorrection(power2.NumberIn(views) * second.NumberIn(views), "beta2Power * beta2");
    tensors.Update(views, {.beta1 = first.NumberIn(views),
                           .beta2 = second.NumberIn(views),
                           .epsilon = epsilon.NumberIn(views),
                           .step_size = rate.NumberIn(views) / bias1,
                           .root_scale = 1 / std::sqrt(bias2),
                           .decay = 1 - rate.NumberIn(views) * decay.NumberIn(views),
                           .grad_sign = maximize ? -1.0 : 1.0});
  });
}

FOOTHILL_OPERATOR(ApplyAdam,
                  (.header = "apply_adam", .dtypes = kFloatTypes,
                   .summary = "var, m and v after a step of Adam, given the betas' powers in that step"),
                  (InPlace, var), (InPlace, m), (InPlace, v), (Input, beta1Power), (Input, beta2Power),
                  (Input, lr), (Input, beta1), (Input, beta2), (Input, epsilon), (Input, grad),
                  (Flag, useLocking), (Flag, useNesterov)) {
  static_cast<void>(useLocking);  // a stream runs one operator at a time
  UpdateStep update(var);
  const AdamTensors tensors(update, var, m, v, grad);
  update.Add(planner, [tensors, useNesterov, power1 = update.ReadsNumber(beta1Power),
                       power2 = update.ReadsNumber(beta2Power), rate = update.ReadsNumber(lr),
                       first = update.ReadsNumber(beta1), second = update.ReadsNumber(beta2),
                       eps = update.ReadsNumber(epsilon)](UpdateStep::Views views) {
    const double bias1 = BiasCorrection(power1.NumberIn(views), "beta1Power");
    const double bias2 = BiasCorrection(power2.NumberIn(views), "beta2Power");
    tensors.Update(views, {.beta1 = first.NumberIn(views),
                           .beta2 = second.NumberIn(views),
                           .epsilon = eps.NumberIn(views),
                           .step_size = rate.NumberIn(views) * std::sqrt(bias2) / bias1,
                           .nesterov = useNesterov});
  });
}

}  // namespace foothill
