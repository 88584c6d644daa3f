// The executor of a hand-written op_api: it hands out tensors, and records the work of the second call.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "common_types.h"

namespace foothill {
class Recording;
}

#pragma GCC visibility push(default)

// What it hands out lives as long as it does. A failure logs its cause and gives null.
struct aclOpExecutor {
  aclOpExecutor() = default;
  aclOpExecutor(const aclOpExecutor&) = delete;
  aclOpExecutor& operator=(const aclOpExecutor&) = delete;

  // An intermediate in the workspace. It shares its bytes with those that are not in use at the same time.
  aclTensor* AllocTensor(const op::Shape& storage_shape, const op::Shape& shape, op::DataType dtype,
                         op::Format storage_format, op::Format format);
  aclTensor* AllocTensor(const op::Shape& shape, op::DataType dtype, op::Format format = op::FORMAT_ND) {
    return AllocTensor(shape, shape, dtype, format, format);
  }
  // For INFER_SHAPE to give it a shape.
  aclTensor* AllocTensor(op::DataType dtype, op::Format storage_format, op::Format format) {
    return AllocTensor({}, {}, dtype, storage_format, format);
  }

  // Zeros in host memory. A kernel gets a copy, and tiling and inference can read it.
  aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType dtype, op::Format format = op::FORMAT_ND);
  // Of rank 1, and set as by SetData unless `values` is null.
  template <class T>
  aclTensor* AllocHostTensor(const T* values, uint64_t count, op::DataType dtype) {
    return HostTensorOf(values, ::foothill::abi::kSourceTypeOf<T>, count, dtype);
  }
  aclTensor* AllocHostTensor(std::nullptr_t /*values*/, uint64_t count, op::DataType dtype) {
    return AllocHostTensor(static_cast<const float*>(nullptr), count, dtype);
  }

  // Host tensors of rank 1.
  const aclTensor* ConvertToTensor(const aclScalar* scalar, op::DataType dtype);
  template <class T>
  const aclTensor* ConvertToTensor(const T* values, uint64_t count, op::DataType dtype) {
    return AllocHostTensor(values, count, dtype);
  }
  template <class Array, class = decltype(std::declval<const Array&>().GetData()[0])>
  const aclTensor* ConvertToTensor(const Array* array, op::DataType dtype) {
    return array != nullptr ? AllocHostTensor(array->GetData(), array->Size(), dtype) : nullptr;
  }

  // Other views of a tensor's storage; the first is dense. `offset` counts from the start of the storage.
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storage_shape,
                        const op::Strides& strides, int64_t offset);

  aclIntArray* AllocIntArray(const int64_t* values, uint64_t count);
  aclFloatArray* AllocFloatArray(const float* values, uint64_t count);
  aclBoolArray* AllocBoolArray(const bool* values, uint64_t count);
  aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t count);

  aclScalar* AllocScalar(const void* value, op::DataType dtype);
  aclScalar* AllocScalar(float value) { return AllocScalar(&value, op::DT_FLOAT); }
  aclScalar* AllocScalar(double value) { return AllocScalar(&value, op::DT_DOUBLE); }
  aclScalar* AllocScalar(int32_t value) { return AllocScalar(&value, op::DT_INT32); }
  aclScalar* AllocScalar(int64_t value) { return AllocScalar(&value, op::DT_INT64); }
  aclScalar* AllocScalar(bool value) { return AllocScalar(&value, op::DT_BOOL); }

  // For what has been recorded so far.
  uint64_t GetWorkspaceSize() const;

 private:
  friend class foothill::Recording;

  aclTensor* HostTensorOf(const void* values, ::foothill::abi::SourceType source, uint64_t count,
                          op::DataType dtype);

  std::shared_ptr<foothill::Recording> recording_;  // made at first use
};

// An operator's second call. The executor must come from CREATE_EXECUTOR.
aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);

namespace foothill::abi {

// `function` is the first call, for messages. Null if there is no memory.
aclOpExecutor* CreateExecutor(const char* function) noexcept;

}  // namespace foothill::abi

#pragma GCC visibility pop

// Owns an executor until the first call has succeeded.
class UniqueExecutor {
 public:
  explicit UniqueExecutor(const char* function) : executor_(::foothill::abi::CreateExecutor(function)) {}
  UniqueExecutor(UniqueExecutor&& other) noexcept : executor_(std::exchange(other.executor_, nullptr)) {}
  ~UniqueExecutor() {
    if (executor_ != nullptr) aclDestroyAclOpExecutor(executor_);
  }

  aclOpExecutor* get() const { return executor_; }
  aclOpExecutor* operator->() const { return executor_; }

  void ReleaseTo(aclOpExecutor** owner) {
    if (owner != nullptr) *owner = std::exchange(executor_, nullptr);
  }

 private:
  aclOpExecutor* executor_;
};
