#include "ops/optim/update_step.h"

namespace foothill {

UpdateStep::ReadPlace UpdateStep::Reads(const Tensor& tensor) {
  CheckIsLikeParam(tensor);
  return Takes(tensor, Access::kReadInStep);
}

UpdateStep::ReadPlace UpdateStep::Writes(const Tensor& tensor) {
  CheckIsLikeParam(tensor);
  CheckWritable(tensor);
  return Takes(tensor, Access::kWrite);
}

UpdateStep::UpdatedPlace UpdateStep::Updates(const Tensor& tensor) {
  return {Writes(tensor).index, Reads(tensor).index};
}

UpdateStep::ReadPlace UpdateStep::ReadsNumber(const Tensor& tensor) {
  if (!kRealTypes.Has(tensor.dtype)) Refuse("{} has dtype {}, but must be real", tensor.name, tensor.dtype);
  return Takes(AsOneNumber(tensor), Access::kRead);
}

UpdateStep::ReadPlace UpdateStep::WritesNumber(const Tensor& tensor) {
  return Takes(AsOneNumber(tensor), Access::kWrite);
}

UpdateStep::ReadPlace UpdateStep::Takes(const Tensor& tensor, Access access) {
  operands_.push_back(tensor.As(access));
  cost_ += tensor.AccessCost();
  return {static_cast<uint8_t>(operands_.size() - 1)};
}

void UpdateStep::CheckIsLikeParam(const Tensor& tensor) const {
  if (tensor.shape() != param_.shape()) Refuse("{} and {} must have the same shape", param_, tensor);
}

Tensor AsOneNumber(const Tensor& tensor) {
  if (tensor.shape().ElementCount() != 1) Refuse("{} must have one element", tensor);
  if (!kArithmeticTypes.Has(tensor.dtype))
    Refuse("{} has dtype {}, which has no arithmetic", tensor.name, tensor.dtype);
  return tensor.With({});
}

}  // namespace foothill
