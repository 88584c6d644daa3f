// From strided tensors to the dense ones that kernels take, and back. A failure logs its cause and gives
// null.
#pragma once

#include "../opdev/op_executor.h"

#pragma GCC visibility push(default)
namespace l0op {

// A copy, unless `x` is contiguous already. Its storage shape is its view shape.
const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);

// Copies into the elements of `to`, which has the same shape and dtype, and returns `to`.
const aclTensor* ViewCopy(const aclTensor* from, const aclTensor* to, aclOpExecutor* executor);

}  // namespace l0op
#pragma GCC visibility pop
