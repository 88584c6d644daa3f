// Calls StarterOp as a program on an NPU would.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_starter_op.h"

namespace {

void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

struct Tensor {
  explicit Tensor(const std::vector<float>& values) : bytes(values.size() * sizeof(float)) {
    const int64_t shape[] = {static_cast<int64_t>(values.size())};
    const int64_t strides[] = {1};
    Check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    Check(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    descriptor = aclCreateTensor(shape, 1, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 1, data);
  }
  ~Tensor() {
    Check(aclDestroyTensor(descriptor));
    Check(aclrtFree(data));
  }

  size_t bytes;
  void* data = nullptr;
  aclTensor* descriptor = nullptr;
};

void Run(aclrtStream stream) {
  std::vector<float> result(4);
  const Tensor x({1, 2, 3, 4});
  const Tensor y({10, 20, 30, 40});
  const Tensor out(result);

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  Check(aclnnStarterOpGetWorkspaceSize(x.descriptor, y.descriptor, 0.5, out.descriptor, &workspace_size,
                                       &executor));
  if (workspace_size > 0) Check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclnnStarterOp(workspace, workspace_size, executor, stream));
  Check(aclrtSynchronizeStream(stream));
  if (workspace != nullptr) Check(aclrtFree(workspace));

  Check(aclrtMemcpy(result.data(), out.bytes, out.data, out.bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("StarterOp:");
  for (const float value : result) std::printf(" %g", value);
  std::printf("\n");
}

}  // namespace

int main() {
  aclrtStream stream = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));
  Run(stream);
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return 0;
}
