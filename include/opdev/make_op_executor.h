// The macros with which a hand-written op_api makes an executor and records kernels in it:
//
//   auto unique = CREATE_EXECUTOR();
//   aclOpExecutor* executor = unique.get();
//   ADD_TO_LAUNCHER_LIST_AICORE(Add, OP_INPUT(x, y), OP_OUTPUT(out), OP_ATTR(alpha));
//
// Those that record use the variable `executor`, and give a status. Arguments are in the order of the
// definition; a null tensor is an optional one that is left out, and attributes that are left off the end
// have their defaults. After a failure the executor's second call fails too.
#pragma once

#include <vector>

#include "../foothill/authoring/attribute.h"
#include "../foothill/authoring/package.h"
#include "op_def.h"
#include "op_dfx.h"
#include "op_executor.h"
#include "op_log.h"

namespace foothill::abi {

template <bool kAreOutputs>
struct TensorArguments {
  std::vector<TensorArgument> values;
};

struct AttributeArguments {
  template <class... Values>
  explicit AttributeArguments(const Values&... given) : values{From(given)...} {}

  template <class T>
  static Attribute From(const T& value) {
    if constexpr (std::is_convertible_v<T, const aclIntArray*> ||
                  std::is_convertible_v<T, const aclFloatArray*> ||
                  std::is_convertible_v<T, const aclBoolArray*>) {
      return value != nullptr ? Attribute(value->GetData(), value->Size()) : Attribute();
    } else if constexpr (std::is_convertible_v<T, const aclScalar*>) {
      if (value == nullptr) return {};
      const op::DataType dtype = value->GetDataType();
      const bool is_float =
          dtype == op::DT_FLOAT || dtype == op::DT_DOUBLE || dtype == op::DT_FLOAT16 || dtype == op::DT_BF16;
      return is_float ? Attribute(value->ToFloat()) : Attribute(value->ToInt64());
    } else {
      return value;
    }
  }

  static Attribute From(std::nullptr_t) { return {}; }

  std::vector<Attribute> values;
};

struct AttributeNames {
  std::vector<std::string> values;
};

// OP_INPUT, OP_OUTPUT and their relatives, in any order.
struct LaunchArguments {
  template <class... Groups>
  explicit LaunchArguments(Groups... groups) {
    (Take(std::move(groups)), ...);
  }

  void Take(TensorArguments<false> group) { inputs = std::move(group.values); }
  void Take(TensorArguments<true> group) { outputs = std::move(group.values); }
  void Take(AttributeArguments group) { attributes = std::move(group.values); }
  void Take(AttributeNames group) { attribute_names = std::move(group.values); }

  std::vector<TensorArgument> inputs;
  std::vector<TensorArgument> outputs;
  std::vector<Attribute> attributes;
  std::vector<std::string> attribute_names;
};

#pragma GCC visibility push(default)
aclnnStatus InferOutputShapes(aclOpExecutor* executor, const Package& package, const char* type,
                              const LaunchArguments& arguments) noexcept;
aclnnStatus RecordKernel(aclOpExecutor* executor, const Package& package, const char* type,
                         const LaunchArguments& arguments) noexcept;
aclnnStatus RecordCpuKernel(aclOpExecutor* executor, const Package& package, const char* type,
                            const LaunchArguments& arguments) noexcept;
#pragma GCC visibility pop

}  // namespace foothill::abi

#define CREATE_EXECUTOR() UniqueExecutor(__func__)

#define OP_INPUT(...) (::foothill::abi::TensorArguments<false>{{__VA_ARGS__}})
#define OP_OUTPUT(...) (::foothill::abi::TensorArguments<true>{{__VA_ARGS__}})
#define OP_ATTR(...) (::foothill::abi::AttributeArguments(__VA_ARGS__))

// Gives the outputs, which are the executor's intermediates, the shapes that the operator infers.
#define INFER_SHAPE(Type, ...)                                               \
  ::foothill::abi::InferOutputShapes(executor, FOOTHILL_THIS_PACKAGE, #Type, \
                                     ::foothill::abi::LaunchArguments(__VA_ARGS__))

// Chooses the kernel for the dtypes, runs the tiling, and records the launch. Tensors must be contiguous.
#define ADD_TO_LAUNCHER_LIST_AICORE(Type, ...)                          \
  ::foothill::abi::RecordKernel(executor, FOOTHILL_THIS_PACKAGE, #Type, \
                                ::foothill::abi::LaunchArguments(__VA_ARGS__))
