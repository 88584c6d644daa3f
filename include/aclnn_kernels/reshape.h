#pragma once

#include "../opdev/op_executor.h"

namespace l0op {

// A dense view with as many elements, of a copy if `x` is not contiguous. One extent may be -1. A failure
// logs its cause and gives null.
__attribute__((visibility("default"))) const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape,
                                                                aclOpExecutor* executor);

}  // namespace l0op
