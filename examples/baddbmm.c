/* out = 1.2 * self + batch1 @ batch2, written as for an NPU. It builds as C and as C++. */
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_baddbmm.h"

static void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  exit(1);
}

typedef struct {
  void* data;
  aclTensor* descriptor;
} Batch;

/* A batch of one float32 matrix on the device. */
static Batch Upload(const float* values, int64_t rows, int64_t cols) {
  const int64_t shape[] = {1, rows, cols};
  const int64_t strides[] = {rows * cols, cols, 1};
  const size_t bytes = (size_t)(rows * cols) * sizeof(float);
  Batch batch;
  Check(aclrtMalloc(&batch.data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(batch.data, bytes, values, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  batch.descriptor = aclCreateTensor(shape, 3, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 3, batch.data);
  return batch;
}

static void Release(Batch batch) {
  Check(aclDestroyTensor(batch.descriptor));
  Check(aclrtFree(batch.data));
}

int main(void) {
  aclrtStream stream = NULL;
  Check(aclInit(NULL));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));

  const float self_values[] = {0, 1, 2, 3, 4, 5, 6, 7};
  const float batch1_values[] = {1, 1, 1, 2, 2, 2};
  const float batch2_values[] = {1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4};
  float result[8] = {0};
  float beta_value = 1.2F;
  float alpha_value = 1.0F;
  const Batch self = Upload(self_values, 2, 4);
  const Batch batch1 = Upload(batch1_values, 2, 3);
  const Batch batch2 = Upload(batch2_values, 3, 4);
  const Batch out = Upload(result, 2, 4);
  aclScalar* beta = aclCreateScalar(&beta_value, ACL_FLOAT);
  aclScalar* alpha = aclCreateScalar(&alpha_value, ACL_FLOAT);

  const int8_t allow_lower_precision = 1;
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = NULL;
  void* workspace = NULL;
  Check(aclnnBaddbmmGetWorkspaceSize(self.descriptor, batch1.descriptor, batch2.descriptor, beta, alpha,
                                     out.descriptor, allow_lower_precision, &workspace_size, &executor));
  if (workspace_size > 0) Check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclnnBaddbmm(workspace, workspace_size, executor, stream));
  Check(aclrtSynchronizeStream(stream));

  Check(aclrtMemcpy(result, sizeof(result), out.data, sizeof(result), ACL_MEMCPY_DEVICE_TO_HOST));
  printf("Baddbmm:");
  for (int index = 0; index < 8; ++index) printf(" %g", result[index]);
  printf("\n");

  Check(aclDestroyScalar(beta));
  Check(aclDestroyScalar(alpha));
  Release(self);
  Release(batch1);
  Release(batch2);
  Release(out);
  if (workspace != NULL) Check(aclrtFree(workspace));
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return 0;
}
