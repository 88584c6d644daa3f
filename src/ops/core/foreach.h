// Lifts the front end of an operator on tensors to its Foreach forms:
//
//   Foreach(planner, FrontEndOfAdd, x1, x2, alpha, out);
//
// calls it once for each position of the lists, with their members in place of them. An argument that is no
// list goes to every call. All calls add to one plan, so each sees the inputs as they were before the first.
#pragma once

#include "ops/core/operator.h"

namespace foothill {

template <class T>
const T& MemberAt(const T& argument, size_t /*position*/) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the call
}
template <class T>
const T& MemberAt(const ListArgument<T>& list, size_t position) {
  return list[position];
}

// The first argument that is a list sets the length. It may not be 0, and the others must have it too.
template <class Function, class... Arguments>
void Foreach(Planner& planner, const Function& front_end, const Arguments&... arguments) {
  const char* first = nullptr;
  size_t length = 0;
  const auto check = [&](const auto& argument) {
    if constexpr (requires { argument.size(), argument.name; }) {
      if (first == nullptr) {
        first = argument.name;
        length = argument.size();
      }
      if (argument.size() != length) {
        Refuse("{} has length {} and {} has length {}, but the lists must be equally long", first, length,
               argument.name, argument.size());
      }
    }
  };
  (check(arguments), ...);
  if (length == 0) Refuse("{} is an empty list", first);
  for (size_t position = 0; position < length; ++position)
    front_end(planner, MemberAt(arguments, position)...);
}

}  // namespace foothill
