// For editors, until the first build writes the real header.
#pragma once

#include "aclnn/aclnn_base.h"

aclnnStatus aclnnStarterOpGetWorkspaceSize(const aclTensor* x, const aclTensor* y, double alpha,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor);
aclnnStatus aclnnStarterOp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                           aclrtStream stream);
