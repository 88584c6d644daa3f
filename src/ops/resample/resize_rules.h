// The front end that all forms of upsampling share.
#pragma once

#include <initializer_list>
#include <span>

#include "compute/resample/resize.h"
#include "ops/resample/image_rules.h"

namespace foothill {

using compute::ResizeFilter;

class Upsampling {
 public:
  // There is a scale for each axis of an image.
  Upsampling(ResizeFilter filter, std::initializer_list<double> scales, bool aligns_corners = false);

  void Plan(Planner& planner, const Tensor& self, std::span<const int64_t> output_size,
            const Tensor& out) const;

  // `input_size` is the whole shape of the forward operator's input.
  void PlanBackward(Planner& planner, const Tensor& grad_output, std::span<const int64_t> output_size,
                    std::span<const int64_t> input_size, const Tensor& grad_input) const;

 private:
  Shape ResultShapeFor(const Tensor& images, std::span<const int64_t> output_size) const;

  compute::Resizing resizing_;
};

}  // namespace foothill
