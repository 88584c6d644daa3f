// Sets a 32x4x4x4 tensor to one, written as for an NPU.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_ones.h"

namespace {

void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

}  // namespace

int main() {
  aclrtStream stream = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));

  const int64_t shape[] = {32, 4, 4, 4};
  const int64_t strides[] = {64, 16, 4, 1};
  std::vector<float> values(shape[0] * strides[0], 7.0F);
  const size_t bytes = values.size() * sizeof(float);
  void* data = nullptr;
  Check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  aclTensor* self = aclCreateTensor(shape, 4, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 4, data);

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  Check(aclnnInplaceOneGetWorkspaceSize(self, &workspace_size, &executor));
  if (workspace_size > 0) Check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclnnInplaceOne(workspace, workspace_size, executor, stream));
  Check(aclrtSynchronizeStream(stream));

  Check(aclrtMemcpy(values.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("OnesLike: %td of %zu elements are 1\n", std::count(values.begin(), values.end(), 1.0F),
              values.size());

  Check(aclDestroyTensor(self));
  Check(aclrtFree(data));
  if (workspace != nullptr) Check(aclrtFree(workspace));
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return 0;
}
