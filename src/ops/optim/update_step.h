// What the front ends of optimizers share.
#pragma once

#include "compute/optim/updates.h"
#include "ops/core/pointwise.h"

namespace foothill {

// Gathers the operands of a step that updates tensors of one shape in place. Each function checks its tensor,
// and returns what finds it among the views of the step's body.
class UpdateStep {
 public:
  using Views = std::span<const View>;

  struct ReadPlace {
    const View& In(Views views) const { return views[index]; }
    double NumberIn(Views views) const { return Scalar(views[index].data, views[index].dtype).As<double>(); }
    uint8_t index;
  };
  struct UpdatedPlace {
    compute::Updated In(Views views) const { return {views[after], views[before]}; }
    uint8_t after;
    uint8_t before;
  };

  explicit UpdateStep(const Tensor& param) : param_(param) {}

  ReadPlace Reads(const Tensor& tensor);
  ReadPlace Writes(const Tensor& tensor);
  UpdatedPlace Updates(const Tensor& tensor);
  // These are for a tensor of one element.
  ReadPlace ReadsNumber(const Tensor& tensor);
  ReadPlace WritesNumber(const Tensor& tensor);

  // Nothing, if the tensors are empty.
  template <class Body>
  void Add(Planner& planner, const Body& body) const {
    if (!param_.IsEmpty()) planner.AddStep(operands_, cost_, body);
  }

 private:
  ReadPlace Takes(const Tensor& tensor, Access access);
  void CheckIsLikeParam(const Tensor& tensor) const;

  const Tensor& param_;
  SmallVector<Operand, 16> operands_;
  Cost cost_;
};

// With rank 0. It must have one element.
Tensor AsOneNumber(const Tensor& tensor);

}  // namespace foothill
