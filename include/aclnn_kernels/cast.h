#pragma once

#include "../opdev/op_executor.h"

namespace l0op {

// A dense tensor, converted as by aclnnCast; `x` itself if it has that dtype. A failure logs its cause and
// gives null.
__attribute__((visibility("default"))) const aclTensor* Cast(const aclTensor* x, op::DataType dtype,
                                                             aclOpExecutor* executor);

}  // namespace l0op
