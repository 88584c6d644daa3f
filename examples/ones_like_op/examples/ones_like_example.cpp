// Sets a 32x4x4x4 tensor to one. Being linked with this package, the program gets its aclnnInplaceOne, which
// unlike the built-in one needs a workspace.
#include <algorithm>
#include <array>
#include <cstdio>

#include "acl/acl.h"
#include "aclnn_ones.h"

#define CHECK(call)                                                \
  if ((call) != ACL_SUCCESS) {                                     \
    std::fprintf(stderr, "%s: %s\n", #call, aclGetRecentErrMsg()); \
    return 1;                                                      \
  }

int main() {
  constexpr int64_t kShape[] = {32, 4, 4, 4};
  std::array<float, 2048> values{};
  aclrtStream stream = nullptr;
  void* data = nullptr;
  CHECK(aclInit(nullptr));
  CHECK(aclrtSetDevice(0));
  CHECK(aclrtCreateStream(&stream));
  CHECK(aclrtMalloc(&data, sizeof(values), ACL_MEM_MALLOC_HUGE_FIRST));
  aclTensor* self = aclCreateTensor(kShape, 4, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, kShape, 4, data);

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  CHECK(aclnnInplaceOneGetWorkspaceSize(self, &workspace_size, &executor));
  CHECK(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclnnInplaceOne(workspace, workspace_size, executor, stream));
  CHECK(aclrtSynchronizeStream(stream));
  CHECK(aclrtMemcpy(values.data(), sizeof(values), data, sizeof(values), ACL_MEMCPY_DEVICE_TO_HOST));
  const auto ones = static_cast<size_t>(std::count(values.begin(), values.end(), 1.0F));
  std::printf("OnesLike: %zu of %zu elements are 1\n", ones, values.size());

  CHECK(aclDestroyTensor(self));
  CHECK(aclrtFree(workspace));
  CHECK(aclrtFree(data));
  CHECK(aclrtDestroyStream(stream));
  CHECK(aclrtResetDevice(0));
  CHECK(aclFinalize());
  return ones == values.size() ? 0 : 1;
}
