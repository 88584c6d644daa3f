// An AI CPU kernel: ordinary C++ that runs in stream order, for dtypes that the vector cores lack.
//
//   class AddCpuKernel : public aicpu::CpuKernel {
//     uint32_t Compute(aicpu::CpuKernelContext& context) override;
//   };
//   REGISTER_CPU_KERNEL("Add", AddCpuKernel);
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"
#include "foothill/authoring/log.h"
#include "foothill/authoring/package.h"

namespace aicpu {

using DataType = ge::DataType;
#define FOOTHILL_USE(name, ...) using ge::name;
FOOTHILL_GE_DTYPES(FOOTHILL_USE)
#undef FOOTHILL_USE

// Any result of Compute but the first is a fault at the next sync, with the errors that it logged.
enum KernelStatus : uint32_t { KERNEL_STATUS_OK, KERNEL_STATUS_PARAM_INVALID, KERNEL_STATUS_INNER_ERROR };

class TensorShape {
 public:
  explicit TensorShape(const gert::Shape& shape) : shape_(shape) {}

  int32_t GetDims() const { return static_cast<int32_t>(shape_.GetDimNum()); }
  int64_t GetDimSize(int32_t axis) const { return shape_.GetDim(static_cast<size_t>(axis)); }
  std::vector<int64_t> GetDimSizes() const { return {&shape_[0], &shape_[0] + GetDims()}; }
  int64_t NumElements() const { return shape_.GetShapeSize(); }

 private:
  gert::Shape shape_;
};

// Dense.
class Tensor {
 public:
  Tensor(const gert::Tensor& description, void* data) : description_(description), data_(data) {}

  void* GetData() const { return data_; }
  uint64_t GetDataSize() const { return description_.GetSize(); }
  DataType GetDataType() const { return description_.GetDataType(); }
  int64_t NumElements() const { return description_.GetShapeSize(); }
  std::shared_ptr<TensorShape> GetTensorShape() const {
    return std::make_shared<TensorShape>(description_.GetStorageShape());
  }

 private:
  gert::Tensor description_;
  void* data_;
};

// Reading it as a type that it is not gives an empty value, and a fault.
class AttrValue {
 public:
  explicit AttrValue(const ::foothill::abi::Attribute& value) { held_.values = {value}; }

  int64_t GetInt() const { return Checked(*held_.GetInt(0)); }
  float GetFloat() const { return Checked(*held_.GetFloat(0)); }
  bool GetBool() const { return Checked(*held_.GetAttrPointer<uint8_t>(0) != 0); }
  std::string GetString() const { return Checked<std::string>(held_.GetStr(0)); }
  std::vector<int64_t> GetListInt() const { return Listed(*held_.GetListInt(0)); }
  std::vector<float> GetListFloat() const { return Listed(*held_.GetListFloat(0)); }

  bool WasMisread() const { return held_.misread >= 0; }

 private:
  template <class T>
  T Checked(const T& value) const {
    return WasMisread() ? T() : value;
  }

  template <class T>
  std::vector<T> Listed(const gert::TypedContinuousVector<T>& list) const {
    return WasMisread() ? std::vector<T>() : std::vector<T>(list.GetData(), list.GetData() + list.GetSize());
  }

  gert::RuntimeAttrs held_;
};

// What does not exist gives null. Each member of a list counts as a tensor.
class CpuKernelContext {
 public:
  Tensor* Input(uint32_t index) const { return index < inputs.size() ? inputs[index].get() : nullptr; }
  Tensor* Output(uint32_t index) const { return index < outputs.size() ? outputs[index].get() : nullptr; }
  uint32_t GetInputsSize() const { return static_cast<uint32_t>(inputs.size()); }
  uint32_t GetOutputsSize() const { return static_cast<uint32_t>(outputs.size()); }
  std::string GetOpType() const { return type; }

  AttrValue* GetAttr(const std::string& name) const {
    const auto found = attributes.find(name);
    return found != attributes.end() ? found->second.get() : nullptr;
  }

  // For the library.
  std::string type;
  std::vector<std::unique_ptr<Tensor>> inputs;
  std::vector<std::unique_ptr<Tensor>> outputs;
  std::map<std::string, std::unique_ptr<AttrValue>> attributes;
};

// Each launch makes one.
class CpuKernel {
 public:
  virtual ~CpuKernel() = default;
  virtual uint32_t Compute(CpuKernelContext& context) = 0;
};

}  // namespace aicpu

namespace foothill::abi {

using CpuKernelFunction = uint32_t (*)(aicpu::CpuKernelContext&);

__attribute__((visibility("default"))) bool RegisterCpuKernel(const Package& package, const char* type,
                                                              CpuKernelFunction run) noexcept;

template <class Kernel>
uint32_t RunCpuKernel(aicpu::CpuKernelContext& context) {
  Kernel kernel;
  return static_cast<aicpu::CpuKernel&>(kernel).Compute(context);
}

}  // namespace foothill::abi

#define REGISTER_CPU_KERNEL(type, Kernel)                                            \
  FOOTHILL_AT_LOAD = ::foothill::abi::RegisterCpuKernel(FOOTHILL_THIS_PACKAGE, type, \
                                                        ::foothill::abi::RunCpuKernel<Kernel>);

#ifndef KERNEL_LOG_ERROR
#define KERNEL_LOG_ERROR(...) FOOTHILL_LOG(kError, 0, __VA_ARGS__)
#endif
