#include "ops/resample/image_rules.h"

#include <algorithm>

#include "ops/core/builders.h"

namespace foothill {
namespace {

bool IsAlreadyDense(const Densely& wanted) {
  return wanted.tensor.dtype == wanted.dtype && wanted.tensor.layout == Layout::Dense(wanted.tensor.shape());
}

}  // namespace

ImageExtents CheckedImageExtents(const Tensor& images, int axes) {
  CheckRankBetween(images, axes + 1, axes + 2);
  const ImageExtents extents = compute::ImageExtentsOf(images.shape(), axes);
  constexpr const char* kNames[] = {"length", "height or width", "depth, height or width"};
  if (std::ranges::count(extents, 0) > 0) Refuse("{} has a {} of 0", images, kNames[axes - 1]);
  return extents;
}

ImageExtents CheckedImageSize(std::span<const int64_t> size, int axes, const char* name, int64_t lowest) {
  if (std::ssize(size) != axes) Refuse("{} has {} values, but must have {}", name, size.size(), axes);
  if (std::ranges::min(size) < lowest)
    Refuse("{} is [{}], but its values must be at least {}", name, Join(size), lowest);
  ImageExtents extents = {1, 1, 1};
  std::ranges::copy(size, extents.end() - axes);
  return extents;
}

Shape WithImageExtents(Shape shape, int axes, const ImageExtents& extents) {
  for (int back = 1; back <= axes; ++back) shape.dims[shape.rank - back] = extents[3 - back];
  return shape;
}

void CheckImageGradients(const Tensor& grad_output, const Shape& result, const Tensor& self,
                         const Tensor& grad_input) {
  CheckDTypeMatches(grad_output, self);
  CheckShape(grad_output, result, "the forward result has");
  CheckMoveOutput(grad_input, self, self.shape());
}

Densely::Densely(const Tensor& given) : Densely(given, compute::ArithmeticDType(given.dtype)) {}

DenseOperands::DenseOperands(Planner& planner, std::span<const Densely> outputs,
                             std::span<const Densely> inputs)
    : planner_(planner), outputs_(outputs) {
  const auto is_empty = [](const Densely& each) { return each.tensor.IsEmpty(); };
  if (std::ranges::any_of(outputs, is_empty) || std::ranges::any_of(inputs, is_empty)) {
    for (const Densely& out : outputs) Fill(planner, out.tensor, Scalar::Of(0));
    return;
  }
  const auto add = [&](const Tensor& tensor, Access access) {
    operands_.push_back(tensor.As(access));
    cost_ += tensor.AccessCost();
  };
  for (const Densely& out : outputs) {
    const Tensor target = IsAlreadyDense(out) ? out.tensor : planner.Temporary(out.dtype, out.tensor.shape());
    targets_.push_back(target);
    add(target, Access::kWrite);
  }
  for (const Densely& in : inputs)
    add(IsAlreadyDense(in) ? in.tensor : Cast(planner, in.tensor, in.dtype), Access::kRead);
}

void DenseOperands::StoreOutputs() const {
  for (size_t at = 0; at < outputs_.size(); ++at) {
    if (!IsAlreadyDense(outputs_[at])) planner_.AddCopy(outputs_[at].tensor, targets_[at]);
  }
}

}  // namespace foothill
