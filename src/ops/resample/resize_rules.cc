#include "ops/resample/resize_rules.h"

#include <algorithm>

namespace foothill {

Upsampling::Upsampling(ResizeFilter filter, std::initializer_list<double> scales, bool aligns_corners)
    : resizing_{filter, static_cast<int>(scales.size()), aligns_corners, {}} {
  std::ranges::copy(scales, resizing_.scales.end() - resizing_.axes);
}

Shape Upsampling::ResultShapeFor(const Tensor& images, std::span<const int64_t> output_size) const {
  const int axes = resizing_.axes;
  CheckRank(images, axes + 2);
  CheckedImageExtents(images, axes);
  return WithImageExtents(images.shape(), axes, CheckedImageSize(output_size, axes, "outputSize", 1));
}

void Upsampling::Plan(Planner& planner, const Tensor& self, std::span<const int64_t> output_size,
                      const Tensor& out) const {
  CheckMoveOutput(out, self, ResultShapeFor(self, output_size));
  if (resizing_.OnlyMoves()) {
    return AddMoveStep(planner, out, self, [resizing = resizing_](std::span<const View> views) {
      compute::ResizeByMoving(views[0], views[1], resizing);
    });
  }
  AddDenseStep(planner, {out}, {self}, [resizing = resizing_](std::span<const View> views) {
    compute::ResizeImages({views[0], resizing.axes}, {views[1], resizing.axes}, resizing);
  });
}

void Upsampling::PlanBackward(Planner& planner, const Tensor& grad_output,
                              std::span<const int64_t> output_size, std::span<const int64_t> input_size,
                              const Tensor& grad_input) const {
  if (!std::ranges::equal(input_size, grad_input.shape().extents()))
    Refuse("inputSize is [{}], but must be the shape of {}", Join(input_size), grad_input);
  CheckImageGradients(grad_output, ResultShapeFor(grad_input, output_size), grad_input, grad_input);
  AddDenseStep(planner, {grad_input}, {grad_output}, [resizing = resizing_](std::span<const View> views) {
    compute::ResizeImagesBackward({views[0], resizing.axes}, {views[1], resizing.axes}, resizing);
  });
}

}  // namespace foothill
