#pragma once

#include "extended_kernel_context.h"

namespace gert {

// A tensor that does not exist has dtype DT_UNDEFINED.
class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(size_t index) const { return DTypeOf(GetInputTensor(index)); }
  ge::DataType GetRequiredInputDataType(size_t ir_index) const {
    return DTypeOf(GetRequiredInputTensor(ir_index));
  }
  ge::DataType GetOptionalInputDataType(size_t ir_index) const {
    return DTypeOf(GetOptionalInputTensor(ir_index));
  }
  ge::DataType GetDynamicInputDataType(size_t ir_index, size_t member) const {
    return DTypeOf(GetDynamicInputTensor(ir_index, member));
  }
  ge::DataType GetOutputDataType(size_t index) const { return DTypeOf(OutputTensor(index)); }

  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype) {
    Tensor* tensor = OutputTensor(index);
    if (tensor == nullptr) return ge::GRAPH_FAILED;
    tensor->SetDataType(dtype);
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType DTypeOf(const Tensor* tensor) {
    return tensor != nullptr ? tensor->GetDataType() : ge::DT_UNDEFINED;
  }
};

}  // namespace gert
