// What the front ends of pooling and resampling share. An image has one to three axes, which come last.
#pragma once

#include <initializer_list>
#include <span>

#include "base/util/small_vector.h"
#include "compute/resample/images.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

using compute::ImageExtents;

// Of a tensor with channels and perhaps a batch axis. No extent may be 0.
ImageExtents CheckedImageExtents(const Tensor& images, int axes);

// An argument such as outputSize, with a value of at least `lowest` for each axis.
ImageExtents CheckedImageSize(std::span<const int64_t> size, int axes, const char* name, int64_t lowest);

Shape WithImageExtents(Shape shape, int axes, const ImageExtents& extents);

// `gradOutput` has the result's shape, and `gradInput` suits the gradient of `self`.
void CheckImageGradients(const Tensor& grad_output, const Shape& result, const Tensor& self,
                         const Tensor& grad_input);

// A tensor, and the dtype in which a loop wants it: by default that of its arithmetic.
struct Densely {
  Densely(const Tensor& given);
  Densely(const Tensor& given, DType wanted) : tensor(given), dtype(wanted) {}

  const Tensor& tensor;
  DType dtype;
};

// The operands of a step that wants dense tensors. Any other goes by way of a temporary.
class DenseOperands {
 public:
  DenseOperands(Planner& planner, std::span<const Densely> outputs, std::span<const Densely> inputs);

  bool NeedsStep() const { return !operands_.empty(); }
  std::span<const Operand> operands() const { return {operands_.data(), operands_.size()}; }
  Cost cost() const { return cost_; }
  void StoreOutputs() const;

 private:
  Planner& planner_;
  std::span<const Densely> outputs_;
  SmallVector<Tensor, 2> targets_;
  SmallVector<Operand, 5> operands_;
  Cost cost_;
};

// The body's views are the outputs and then the inputs, all dense. It does not run if any is empty: the
// outputs are then sums of no terms.
template <class Body>
void AddDenseStep(Planner& planner, std::initializer_list<Densely> outputs,
                  std::initializer_list<Densely> inputs, const Body& body) {
  const DenseOperands dense(planner, outputs, inputs);
  if (!dense.NeedsStep()) return;
  planner.AddStep(dense.operands(), dense.cost(), body);
  dense.StoreOutputs();
}

}  // namespace foothill
