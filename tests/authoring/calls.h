// Both calls of an operator that needs a workspace, and the sync.
#pragma once

#include "foothill/testing/device_tensor.h"
#include "opdev/op_executor.h"
#include "support/tensor.h"

namespace test {

using foothill::testing::DeviceMemory;

template <class Plan, class... Arguments>
aclError Call(Plan plan, foothill::testing::SecondCall run, const Arguments&... arguments) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  const aclError status = plan(arguments..., &size, &executor);
  return status != ACL_SUCCESS ? status : AndSync(run(DeviceMemory(size).get(), size, executor, nullptr));
}

}  // namespace test

#define CALL(name, ...) ::test::Call(aclnn##name##GetWorkspaceSize, aclnn##name, __VA_ARGS__)
