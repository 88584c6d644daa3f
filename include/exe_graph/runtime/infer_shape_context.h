#pragma once

#include "extended_kernel_context.h"

namespace gert {

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(size_t index) const { return ShapeOf(GetInputTensor(index)); }
  const Shape* GetRequiredInputShape(size_t ir_index) const {
    return ShapeOf(GetRequiredInputTensor(ir_index));
  }
  const Shape* GetOptionalInputShape(size_t ir_index) const {
    return ShapeOf(GetOptionalInputTensor(ir_index));
  }
  const Shape* GetDynamicInputShape(size_t ir_index, size_t member) const {
    return ShapeOf(GetDynamicInputTensor(ir_index, member));
  }

  // To be set. It starts with rank 0.
  Shape* GetOutputShape(size_t index) {
    Tensor* tensor = OutputTensor(index);
    return tensor != nullptr ? &tensor->MutableOriginShape() : nullptr;
  }

 private:
  static const Shape* ShapeOf(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetOriginShape() : nullptr;
  }
};

}  // namespace gert
