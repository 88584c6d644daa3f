// The conditions in the table of device rules, such as `input.rank == 4 and input.format == ND`. The table's
// first lines describe the language.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/debug/described_call.h"

namespace foothill::check {

// The argument of that name, or for "first" the first that has a tensor. Null if there is none.
const DescribedArgument* FindArgument(const DescribedCall& call, std::string_view name);

class Condition {
 public:
  // Nothing is a value that is not known.
  using Value = std::variant<std::monostate, double, std::string>;
  struct Scope {
    const DescribedCall& call;
    const DescribedTensor* each;
  };
  using Term = std::function<Value(const Scope&)>;

  Condition() = default;
  // Throws if the text is no condition.
  explicit Condition(std::string_view text);

  // False also if it depends on what is not known. `each` is the tensor that this word stands for, or null.
  bool Holds(const DescribedCall& call, const DescribedTensor* each) const;

  // The arguments that it names, in order.
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  Term term_;
};

}  // namespace foothill::check
