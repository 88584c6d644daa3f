// OnesLike at level 0, for any op_api to chain.
#pragma once

#include <vector>

#include "opdev/op_executor.h"

namespace l0op {

// Those that the AI Core or the AI CPU of this chip takes.
std::vector<op::DataType> OnesLikeDTypes();

// A new tensor of ones, with the shape and dtype of the contiguous `self`. Null after a failure.
const aclTensor* OnesLike(const aclTensor* self, aclOpExecutor* executor);

}  // namespace l0op
