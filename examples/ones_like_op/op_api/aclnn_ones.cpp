// The two calls that programs make: checks, and then a chain of level-0 operators.
#include "aclnn_ones.h"

#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "ones_like.h"
#include "opdev/make_op_executor.h"

namespace {

bool IsValid(const aclTensor* self) {
  OP_CHECK_DTYPE_NOT_SUPPORT(self, l0op::OnesLikeDTypes(), return false);
  OP_CHECK_MAX_DIM(self, MAX_SUPPORT_DIMS_NUMS, return false);
  const op::Format format = self->GetStorageFormat();
  OP_CHECK(format == op::FORMAT_ND || format == op::FORMAT_NCL || format == op::FORMAT_NCHW ||
               format == op::FORMAT_NCDHW,
           OP_LOGE(ACLNN_ERR_PARAM_INVALID, "self has format %s, but must have ND",
                   op::ToString(format).GetString()),
           return false);
  return true;
}

}  // namespace

aclnnStatus aclnnInplaceOneGetWorkspaceSize(const aclTensor* self, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  L2_DFX_PHASE_1(aclnnInplaceOne, DFX_IN(self), DFX_OUT(self));
  OP_CHECK_COMM_INPUT(workspaceSize, executor);
  auto unique = CREATE_EXECUTOR();
  CHECK_RET(unique.get() != nullptr, ACLNN_ERR_INNER_CREATE_EXECUTOR);
  OP_CHECK_NULL(self, return ACLNN_ERR_PARAM_NULLPTR);
  if (!IsValid(self)) return ACLNN_ERR_PARAM_INVALID;

  if (!self->IsEmpty()) {
    const aclTensor* dense = l0op::Contiguous(self, unique.get());
    CHECK_RET(dense != nullptr, ACLNN_ERR_PARAM_INVALID);
    const aclTensor* ones = l0op::OnesLike(dense, unique.get());
    CHECK_RET(ones != nullptr, ACLNN_ERR_INNER_NULLPTR);
    CHECK_RET(l0op::ViewCopy(ones, self, unique.get()) != nullptr, ACLNN_ERR_INNER_NULLPTR);
  }
  *workspaceSize = unique->GetWorkspaceSize();
  unique.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

aclnnStatus aclnnInplaceOne(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                            aclrtStream stream) {
  L2_DFX_PHASE_2(aclnnInplaceOne);
  return CommonOpExecutorRun(workspace, workspaceSize, executor, stream);
}
