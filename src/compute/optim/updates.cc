#include "compute/optim/updates.h"

#include <initializer_list>

#include "compute/elementwise/elementwise.h"
#include "compute/optim/update_loops.h"

namespace foothill::compute {
namespace {

void RunUpdate(loops::Loops& family, std::initializer_list<View> outs, std::initializer_list<View> inputs,
               const void* rule) {
  static_assert(sizeof(rule) == sizeof(uint64_t));
  Map(family().uniform[WidenedDType(outs.begin()->dtype)], outs, inputs,
      {Scalar(static_cast<const void*>(&rule), DType::kUInt64)});
}

}  // namespace

void AdamStep(const Updated& param, const Updated& mean, const Updated& square, const View& grad,
              const View* peak, const AdamRule& rule) {
  const std::initializer_list<View> outs = {param.after, mean.after, square.after};
  if (peak == nullptr)
    return RunUpdate(loops::Adam, outs, {param.before, mean.before, square.before, grad}, &rule);
  RunUpdate(loops::Amsgrad, outs, {param.before, mean.before, square.before, grad, *peak}, &rule);
}

void SgdStep(const Updated& param, const Updated* buffer, const View& grad, const SgdRule& rule) {
  if (buffer == nullptr) return RunUpdate(loops::Sgd, {param.after}, {param.before, grad}, &rule);
  RunUpdate(loops::MomentumSgd, {param.after, buffer->after}, {param.before, grad, buffer->before}, &rule);
}

bool ScaleAndCheck(const Updated& grad, double factor) {
  std::atomic<bool> found = false;
  const ScaleRule rule = {factor, &found};
  RunUpdate(loops::ScaleAndCheck, {grad.after}, {grad.before}, &rule);
  return !found;
}

}  // namespace foothill::compute
