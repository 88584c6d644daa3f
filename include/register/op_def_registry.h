// OP_ADD(Type) adds the operator that the class Type, derived from ops::OpDef, defines.
#pragma once

#include "op_def.h"
#include "tilingdata_base.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

// `define` is called when the operator is first needed. `file` has the definition.
bool RegisterDefinition(const Package& package, const char* type, const char* file,
                        ops::OpDef (*define)(const char* type)) noexcept;

}  // namespace foothill::abi
#pragma GCC visibility pop

namespace foothill::abi {

template <class Definition>
ops::OpDef Define(const char* type) {
  return Definition(type);
}

}  // namespace foothill::abi

// A second argument, the class of the compile information, is accepted.
#define OP_ADD(...) FOOTHILL_OP_ADD(__VA_ARGS__, )
#define FOOTHILL_OP_ADD(Type, ...)                                                               \
  FOOTHILL_AT_LOAD = ::foothill::abi::RegisterDefinition(FOOTHILL_THIS_PACKAGE, #Type, __FILE__, \
                                                         ::foothill::abi::Define<Type>);
