#include "ops/random/random_source.h"

namespace foothill {

RandomSource::RandomSource(const Planner& planner, const Tensor& seed_tensor, const Tensor& offset_tensor,
                           int64_t offset)
    : RandomSource(0, offset) {
  for (const Tensor* tensor : {&seed_tensor, &offset_tensor}) {
    planner.CheckDType(tensor->name, tensor->dtype, {DType::kInt64, DType::kUInt64});
    tensors_.push_back(Conformed(*tensor, Shape::Of({1}), "a number has").As(Access::kRead));
  }
}

Tensor RandomSource::UnitInterval(Planner& planner, DType dtype, const Shape& shape) const {
  const Tensor units = planner.Temporary(dtype, shape);
  AddStep(planner, {units.As(Access::kWrite)}, RandomCost(units),
          [](std::span<const View> views, compute::RandomStream stream) {
            compute::FillUnitInterval(views[0], stream);
          });
  return units;
}

Cost RandomCost(const Tensor& tensor) { return {static_cast<double>(tensor.shape().ElementCount())}; }

double CheckedProbability(double value, const char* name) {
  if (!(value >= 0 && value <= 1)) Refuse("{} is {}, but must be from 0 to 1", name, value);
  return value;
}

}  // namespace foothill
