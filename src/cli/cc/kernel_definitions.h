// Finds the definitions of __global__ functions in preprocessed source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/cc/tokens.h"

namespace foothill::cli {

struct KernelDefinition {
  std::string_view name;
  std::string written_name;    // as its definition has it, such as "b::name"
  std::string qualified_name;  // with the namespaces around that: "a::b::name"
  bool is_template;
  size_t parameters;  // its (
  size_t body;        // its {, which has a partner
};

std::vector<KernelDefinition> KernelsIn(const Tokens& tokens);

}  // namespace foothill::cli
