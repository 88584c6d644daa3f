// The usual checks of an op_api. Each logs what is wrong, and then runs `leave`, such as `return false`.
#pragma once

#include "../../opdev/data_type_utils.h"
#include "../../opdev/format_utils.h"
#include "../../opdev/op_def.h"
#include "../../opdev/op_log.h"
#include "../../opdev/shape_utils.h"

#define FOOTHILL_REQUIRE(holds, leave, ...) \
  OP_CHECK(holds, FOOTHILL_LOG(kError, ACLNN_ERR_PARAM_INVALID, __VA_ARGS__), leave)

#define OP_CHECK_NULL(pointer, leave) \
  OP_CHECK((pointer) != nullptr, FOOTHILL_LOG(kError, ACLNN_ERR_PARAM_NULLPTR, "%s is null", #pointer), leave)

// Returns from the first call.
#define OP_CHECK_COMM_INPUT(workspaceSize, executor)              \
  do {                                                            \
    OP_CHECK_NULL(workspaceSize, return ACLNN_ERR_PARAM_NULLPTR); \
    OP_CHECK_NULL(executor, return ACLNN_ERR_PARAM_NULLPTR);      \
  } while (false)

#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, dtypes, leave)                   \
  FOOTHILL_REQUIRE(::op::CheckType((tensor)->GetDataType(), dtypes), leave, \
                   "%s has dtype %s, but must have one of %s", #tensor,     \
                   ::op::ToString((tensor)->GetDataType()).c_str(), ::op::ToString(dtypes).c_str())

#define OP_CHECK_DTYPE_NOT_MATCH(tensor, dtype, leave)                                                      \
  FOOTHILL_REQUIRE((tensor)->GetDataType() == (dtype), leave, "%s has dtype %s, but must have %s", #tensor, \
                   ::op::ToString((tensor)->GetDataType()).c_str(), ::op::ToString(dtype).c_str())

#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, leave) \
  OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), leave)

#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(from, to, leave)                                        \
  FOOTHILL_REQUIRE(::op::CanCast(from, to), leave, "a result of dtype %s cannot be stored as %s", \
                   ::op::ToString(from).c_str(), ::op::ToString(to).c_str())

#define FOOTHILL_REQUIRE_RANK(tensor, sign, rank, words, leave)                                \
  FOOTHILL_REQUIRE((tensor)->GetViewShape().GetDimNum() sign static_cast<size_t>(rank), leave, \
                   "%s has rank %zu, but must have " words "%zu", #tensor,                     \
                   (tensor)->GetViewShape().GetDimNum(), static_cast<size_t>(rank))
#define OP_CHECK_MAX_DIM(tensor, rank, leave) FOOTHILL_REQUIRE_RANK(tensor, <=, rank, "at most ", leave)
#define OP_CHECK_MIN_DIM(tensor, rank, leave) FOOTHILL_REQUIRE_RANK(tensor, >=, rank, "at least ", leave)
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, leave) FOOTHILL_REQUIRE_RANK(tensor, ==, rank, "", leave)

#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, leave)                                    \
  FOOTHILL_REQUIRE((tensor)->GetViewShape() == (shape), leave, "%s has shape %s, but must have %s", #tensor, \
                   ::op::ToString((tensor)->GetViewShape()).c_str(), ::op::ToString(shape).c_str())

#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, leave) \
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), leave)

#define FOOTHILL_REQUIRE_BROADCAST(holds, a, b, leave)                                 \
  FOOTHILL_REQUIRE(holds, leave, "the shapes of %s %s and %s %s do not broadcast", #a, \
                   ::op::ToString((a)->GetViewShape()).c_str(), #b,                    \
                   ::op::ToString((b)->GetViewShape()).c_str())
#define OP_CHECK_BROADCAST(a, b, leave) \
  FOOTHILL_REQUIRE_BROADCAST(::op::CheckBroadcastShape((a)->GetViewShape(), (b)->GetViewShape()), a, b, leave)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(a, b, shape, leave)                                              \
  FOOTHILL_REQUIRE_BROADCAST(::op::BroadcastInferShape((a)->GetViewShape(), (b)->GetViewShape(), shape), a, \
                             b, leave)
