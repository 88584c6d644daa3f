// The first statement of each function of a hand-written op_api:
//
//   L2_DFX_PHASE_1(aclnnAdd, DFX_IN(self, other, alpha), DFX_OUT(out));
//   L2_DFX_PHASE_2(aclnnAdd);
//   L0_DFX(Add, self, other);
//
// The first gives the tensors their names in messages, and their indices for aclSetTensorAddr.
#pragma once

#include <tuple>
#include <type_traits>
#include <vector>

#include "op_executor.h"

namespace foothill::abi {

// A tensor, a list of them, or nothing.
struct TensorArgument {
  TensorArgument(std::nullptr_t = nullptr) {}
  template <class T, class = std::enable_if_t<std::is_convertible_v<const T&, const aclTensor*>>>
  TensorArgument(const T& one) : tensor(one) {}
  TensorArgument(const aclTensorList* many) : list(many) {}

  const aclTensor* tensor = nullptr;
  const aclTensorList* list = nullptr;
};

struct NamedArguments {
  template <class... Values>
  explicit NamedArguments(const char* spelling, const std::tuple<Values...>& given) : names(spelling) {
    std::apply([&](const auto&... each) { (values.push_back(From(each)), ...); }, given);
  }

  template <class T>
  static TensorArgument From([[maybe_unused]] const T& value) {
    if constexpr (std::is_convertible_v<const T&, TensorArgument>) {
      return value;
    } else {
      return {};
    }
  }

  const char* names;  // with commas between
  std::vector<TensorArgument> values;
};

// While it lives, an executor that its thread makes knows the call's name and arguments.
class __attribute__((visibility("default"))) FirstCall {
 public:
  FirstCall(const char* function, NamedArguments in, NamedArguments out) noexcept;
  ~FirstCall();
  FirstCall(const FirstCall&) = delete;
  FirstCall& operator=(const FirstCall&) = delete;

  const char* name;
  NamedArguments inputs;
  NamedArguments outputs;
  const FirstCall* outer;
};

}  // namespace foothill::abi

#define DFX_IN(...) ::foothill::abi::NamedArguments(#__VA_ARGS__, std::forward_as_tuple(__VA_ARGS__))
#define DFX_OUT(...) DFX_IN(__VA_ARGS__)

#define L2_DFX_PHASE_1(function, in, out) \
  const ::foothill::abi::FirstCall foothill_first_call(#function, in, out)
#define L2_DFX_PHASE_2(function) static_cast<void>(0)
#define L0_DFX(...) FOOTHILL_L0_DFX(__VA_ARGS__, 0)
#define FOOTHILL_L0_DFX(function, ...) static_cast<void>(std::forward_as_tuple(__VA_ARGS__))
