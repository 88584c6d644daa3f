#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "aclnn_negate_custom.h"

static void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

int main() {
  float values[] = {1, -2, 3};
  const int64_t shape[] = {3};
  const int64_t strides[] = {1};
  void* memory[2] = {};
  aclTensor* tensors[2] = {};
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  for (int index = 0; index < 2; ++index) {
    Check(aclrtMalloc(&memory[index], sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST));
    tensors[index] = aclCreateTensor(shape, 1, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 1, memory[index]);
  }
  Check(aclrtMemcpy(memory[0], sizeof(values), values, sizeof(values), ACL_MEMCPY_HOST_TO_DEVICE));

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  Check(aclnnNegateCustomGetWorkspaceSize(tensors[0], tensors[1], &workspace_size, &executor));
  if (workspace_size > 0) Check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclnnNegateCustom(workspace, workspace_size, executor, nullptr));
  Check(aclrtSynchronizeStream(nullptr));
  Check(aclrtMemcpy(values, sizeof(values), memory[1], sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("NegateCustom: %g %g %g\n", values[0], values[1], values[2]);

  if (workspace != nullptr) Check(aclrtFree(workspace));
  for (int index = 0; index < 2; ++index) {
    Check(aclDestroyTensor(tensors[index]));
    Check(aclrtFree(memory[index]));
  }
  Check(aclrtResetDevice(0));
  return aclFinalize();
}
