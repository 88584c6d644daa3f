// Finds the definitions of __global__ functions in preprocessed source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/cc/tokens.h"

namespace foothill::cli {

struct KernelDefinition {
  std::string_view name;
  std::string written_name;    // as its definition has it, such as "b::name" or "name<2>"
  std::string qualified_name;  // with the namespaces around that: "a::b::name"
  bool is_template;
  size_t begin;                // its first token
  size_t template_parameters;  // their <, which has an end
  size_t parameters;           // its (
  size_t body;                 // its {, which has a partner
};

std::vector<KernelDefinition> KernelsIn(const Tokens& tokens);

// A parameter of a function or a template, without its default.
struct ListedParameter {
  size_t begin;
  size_t end;
  std::string_view name;  // its last token, or empty
};

std::vector<ListedParameter> ParametersBetween(const Tokens& tokens, size_t open, size_t close);

// The < of the template whose declaration has this __global__, or kNone.
size_t TemplateParametersBefore(const Tokens& tokens, size_t marker);

bool IsPlainNumberWord(std::string_view word);

}  // namespace foothill::cli
