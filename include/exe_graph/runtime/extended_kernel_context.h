// What inference and tiling functions can all ask about a call.
//
// An `ir_index` counts the inputs or outputs of the definition. A plain `index` differs only in that each
// member of a list counts. A tensor that does not exist, such as an optional one that was left out, gives
// null.
#pragma once

#include <string>
#include <vector>

#include "runtime_attrs.h"
#include "tensor.h"

namespace foothill::abi {

// For each input or output of a definition, the tensors that a call has there.
using TensorGroups = std::vector<std::vector<gert::Tensor>>;

struct OperatorCall {
  std::string type;
  TensorGroups inputs;
  TensorGroups outputs;
  gert::RuntimeAttrs attributes;
};

}  // namespace foothill::abi

namespace gert {

class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(::foothill::abi::OperatorCall& call) : call_(&call) {}

  const char* GetNodeName() const { return call_->type.c_str(); }
  const char* GetNodeType() const { return call_->type.c_str(); }
  const RuntimeAttrs* GetAttrs() const { return &call_->attributes; }
  size_t GetComputeNodeInputNum() const { return Count(call_->inputs); }
  size_t GetComputeNodeOutputNum() const { return Count(call_->outputs); }

  const Tensor* GetInputTensor(size_t index) const { return Counted(call_->inputs, index); }
  const Tensor* GetRequiredInputTensor(size_t ir_index) const { return Member(call_->inputs, ir_index, 0); }
  const Tensor* GetOptionalInputTensor(size_t ir_index) const { return Member(call_->inputs, ir_index, 0); }
  const Tensor* GetDynamicInputTensor(size_t ir_index, size_t member) const {
    return Member(call_->inputs, ir_index, member);
  }

  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const {
    return GetRequiredInputTensor(ir_index);
  }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const {
    return GetOptionalInputTensor(ir_index);
  }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t member) const {
    return GetDynamicInputTensor(ir_index, member);
  }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return OutputTensor(index); }

 protected:
  Tensor* OutputTensor(size_t index) const { return Counted(call_->outputs, index); }

 private:
  using TensorGroups = ::foothill::abi::TensorGroups;

  static size_t Slots(const std::vector<Tensor>& group) { return group.empty() ? 1 : group.size(); }

  static size_t Count(const TensorGroups& groups) {
    size_t count = 0;
    for (const auto& group : groups) count += Slots(group);
    return count;
  }

  static Tensor* Counted(TensorGroups& groups, size_t index) {
    for (auto& group : groups) {
      if (index < group.size()) return &group[index];
      if (index == 0) return nullptr;
      index -= Slots(group);
    }
    return nullptr;
  }

  static Tensor* Member(TensorGroups& groups, size_t ir_index, size_t member) {
    return ir_index < groups.size() && member < groups[ir_index].size() ? &groups[ir_index][member] : nullptr;
  }

  ::foothill::abi::OperatorCall* call_;
};

}  // namespace gert
