// Tensors and operator calls for tests, with any test framework. They use device 0 unless the thread has a
// device already, and its default stream.
//
//   DeviceTensor x(ACL_FLOAT, {2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
//   DeviceTensor out(ACL_FLOAT, {2, 3});
//   FOOTHILL_RUN(aclnnRelu, x, out);
//   std::vector<float> result = out.Values<float>();
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../../acl/acl.h"
#include "../../aclnn/aclnn_base.h"
#include "../../graph/types.h"
#include "../pool.h"

extern "C" ACL_FUNC_VISIBILITY void aclFoothillExpectRefusals(bool begins);

namespace foothill::testing {

class Failure : public std::runtime_error {
 public:
  Failure(aclError code, const std::string& text) : std::runtime_error(text), status(code) {}

  bool Says(const std::string& part) const { return std::string(what()).find(part) != std::string::npos; }

  aclError status;
};

inline void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  const char* text = aclGetRecentErrMsg();
  throw Failure(status, text != nullptr && *text != '\0' ? text : "error " + std::to_string(status));
}

// What `action` throws; a status of 0 if it succeeds. `foothill check` does not report the calls that are
// refused meanwhile.
template <class Action>
Failure FailureOf(const Action& action) {
  struct Expectation {
    Expectation() { aclFoothillExpectRefusals(true); }
    ~Expectation() { aclFoothillExpectRefusals(false); }
  } const expectation;
  try {
    action();
    return {ACL_SUCCESS, ""};
  } catch (const Failure& failure) {
    return failure;
  }
}

// Every byte is 0xCD, so that one that is never written stands out. For `foothill check` it is unwritten.
inline std::shared_ptr<void> DeviceMemory(size_t size) {
  int32_t device = 0;
  if (aclrtGetDevice(&device) != ACL_SUCCESS) Check(aclrtSetDevice(0));
  if (size == 0) return nullptr;
  void* memory = nullptr;
  Check(aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST));
  std::shared_ptr<void> owner(memory, aclrtFree);
  Check(aclrtMemset(memory, size, 0xCD, size));
  foothill_mark_undefined(memory, size);
  return owner;
}

class DeviceTensor {
 public:
  using Dims = std::vector<int64_t>;

  // Dense. `dtype` is an aclDataType or a ge::DataType.
  DeviceTensor(int32_t dtype, const Dims& shape) : dtype_(static_cast<aclDataType>(dtype)) {
    int64_t count = 1;
    for (const int64_t extent : shape) count *= extent;
    size_ = static_cast<size_t>(
        std::max<int64_t>(ge::GetSizeInBytes(count, static_cast<ge::DataType>(dtype)), 0));
    memory_ = DeviceMemory(size_);
    Describe(shape, nullptr, 0);
  }

  // The values are copied as bytes; op::fp16_t and op::bfloat16 serve for the half types.
  template <class T>
  DeviceTensor(int32_t dtype, const Dims& shape, const std::vector<T>& values) : DeviceTensor(dtype, shape) {
    if (values.size() * sizeof(T) != size_) {
      throw Failure(ACL_ERROR_INVALID_PARAM, "the tensor has " + std::to_string(size_) +
                                                 " bytes, but the values have " +
                                                 std::to_string(values.size() * sizeof(T)));
    }
    if (size_ > 0) Check(aclrtMemcpy(memory_.get(), size_, values.data(), size_, ACL_MEMCPY_HOST_TO_DEVICE));
  }

  // Of the same storage. Strides and offset count elements.
  DeviceTensor View(const Dims& shape, const Dims& strides, int64_t offset = 0) const {
    if (strides.size() != shape.size())
      throw Failure(ACL_ERROR_INVALID_PARAM, "a view needs a stride for each axis");
    DeviceTensor view = *this;
    view.Describe(shape, strides.data(), offset);
    return view;
  }

  // The whole storage, also for a view.
  template <class T>
  std::vector<T> Values() const {
    std::vector<T> values(size_ / sizeof(T));
    const size_t size = values.size() * sizeof(T);
    if (size > 0) Check(aclrtMemcpy(values.data(), size, memory_.get(), size, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

  void* data() const { return memory_.get(); }
  operator aclTensor*() const { return descriptor_.get(); }

 private:
  void Describe(const Dims& shape, const int64_t* strides, int64_t offset) {
    // A device refuses a view that reaches past its storage shape.
    if (strides == nullptr) storage_shape_ = shape;
    descriptor_.reset(aclCreateTensor(shape.data(), shape.size(), dtype_, strides, offset, ACL_FORMAT_ND,
                                      storage_shape_.data(), storage_shape_.size(), memory_.get()),
                      aclDestroyTensor);
    if (!descriptor_) Check(ACL_ERROR_INVALID_PARAM);
  }

  aclDataType dtype_;
  Dims storage_shape_;
  size_t size_ = 0;
  std::shared_ptr<void> memory_;
  std::shared_ptr<aclTensor> descriptor_;
};

using SecondCall = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

inline void RunAndWait(SecondCall run, uint64_t workspace_size, aclOpExecutor* executor) {
  const std::shared_ptr<void> workspace = DeviceMemory(workspace_size);
  Check(run(workspace.get(), workspace_size, executor, nullptr));
  Check(aclrtSynchronizeStream(nullptr));
}

// Both calls and the sync. Returns the size of the workspace.
template <class FirstCall, class... Arguments>
uint64_t RunOperator(FirstCall plan, SecondCall run, const Arguments&... arguments) {
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  Check(plan(arguments..., &workspace_size, &executor));
  RunAndWait(run, workspace_size, executor);
  return workspace_size;
}

}  // namespace foothill::testing

#define FOOTHILL_RUN(function, ...) \
  ::foothill::testing::RunOperator(function##GetWorkspaceSize, function, __VA_ARGS__)
