#pragma once

#include "aclnn/aclnn_base.h"

extern "C" {
// The generated calls, with the total first.
aclnnStatus aclnnAccumulateGetWorkspaceSize(aclTensor* total, const aclTensorList* parts, uint64_t* size,
                                            aclOpExecutor** executor);
aclnnStatus aclnnAccumulate(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream);
}
