// Shows the arguments of a built-in operator's first call to observers, who may answer as a device would.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <variant>

#include "opbase/plan/plan.h"
#include "opbase/registry.h"
#include "opdev/common_types.h"

namespace foothill {

// An argument of any C type. A descriptor is alive or null.
using GivenArgument =
    std::variant<double, aclDataType, const char*, const aclTensor*, const aclTensorList*, const aclScalar*,
                 const aclScalarList*, const aclIntArray*, const aclFloatArray*, const aclBoolArray*>;

template <class C>
GivenArgument ArgumentGiven(C argument) {
  return static_cast<std::conditional_t<std::is_arithmetic_v<C>, double, C>>(argument);
}

// Throws if they refuse it. Otherwise it sets the workspace that the plan asks for.
[[gnu::cold]] void ShowToObservers(const OperatorInfo& info, std::initializer_list<GivenArgument> arguments,
                                   Plan& plan);

}  // namespace foothill
