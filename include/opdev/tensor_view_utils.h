#pragma once

#include "common_types.h"

namespace op {

// Whether the elements lie in row-major order with no gaps, at any offset. False for null.
__attribute__((visibility("default"))) bool IsContiguous(const aclTensor* tensor);

}  // namespace op
