#pragma once

#include "common_types.h"

namespace op {

inline constexpr size_t MAX_SUPPORT_DIMS_NUMS = 8;

}  // namespace op

using op::MAX_SUPPORT_DIMS_NUMS;

// Operators are found by name, so there is nothing to register.
#define OP_TYPE_REGISTER(Type) static_assert(sizeof(#Type) > 1, "the operator needs a name")
