#include "aclnn_accumulate.h"

#include "aclnnInner_accumulate.h"

aclnnStatus aclnnAccumulateGetWorkspaceSize(aclTensor* total, const aclTensorList* parts, uint64_t* size,
                                            aclOpExecutor** executor) {
  return aclnnInnerAccumulateGetWorkspaceSize(parts, total, size, executor);
}

aclnnStatus aclnnAccumulate(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  return aclnnInnerAccumulate(workspace, size, executor, stream);
}
