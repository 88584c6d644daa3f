// Recording an AI CPU kernel, which cpu_kernel.h defines:
//
//   ADD_TO_LAUNCHER_LIST_AICPU(Add, OP_ATTR_NAMES({"alpha"}), OP_INPUT(x, y), OP_OUTPUT(out),
//   OP_ATTR(alpha));
#pragma once

#include "../make_op_executor.h"

namespace op::internal {

// The vendor's cache of prepared launches. Nothing needs one here.
class AicpuTaskSpace {
 public:
  template <class... Options>
  explicit AicpuTaskSpace(const char* /*type*/, const Options&... /*options*/) {}
};

}  // namespace op::internal

#define OP_ATTR_NAMES(...) (::foothill::abi::AttributeNames{std::vector<std::string>{__VA_ARGS__}})

#define ADD_TO_LAUNCHER_LIST_AICPU(Type, ...)                              \
  ::foothill::abi::RecordCpuKernel(executor, FOOTHILL_THIS_PACKAGE, #Type, \
                                   ::foothill::abi::LaunchArguments(__VA_ARGS__))
