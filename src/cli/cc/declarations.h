// Cuts preprocessed source into the declarations of its namespaces. It goes by the look of tokens, so on odd
// code a name may be missing or wrong.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/cc/tokens.h"

namespace foothill::cli {

struct Declaration {
  enum class Kind : uint8_t { kFunction, kType, kOther };

  Kind kind = Kind::kOther;
  std::vector<std::string_view> names;  // with those of a plain enumeration's values
  std::string_view qualifier;           // X, of a function X::name
  std::string scope;                    // "a::b::"
  bool is_template = false;
  size_t begin = 0;
  size_t end = 0;
  size_t outermost = 0;  // the start of the declaration, or of the first namespace around it
};

std::vector<Declaration> DeclarationsIn(const Tokens& tokens);

// Whether the innermost namespace of a scope has this name.
inline bool EndsWithNamespace(std::string_view scope, std::string_view name) {
  return ("::" + std::string(scope)).ends_with("::" + std::string(name) + "::");
}

// The > that matches the < at `open`, or kNone.
size_t EndOfTemplateArguments(const Tokens& tokens, size_t open);

// The < that matches the > at `close`, or kNone.
size_t StartOfTemplateArguments(const Tokens& tokens, size_t close);

// Whether the word looks like the name in a declaration, at any depth.
bool IsDeclaredAt(const Tokens& tokens, size_t word);

// Whether the word follows ::, . or ->.
bool IsQualified(const Tokens& tokens, size_t word);

}  // namespace foothill::cli
