#include "cli/cc/kernel_definitions.h"

#include <algorithm>
#include <optional>

namespace foothill::cli {
namespace {

bool IsTemplate(const Tokens& tokens, size_t marker) {
  for (size_t at = marker; at != Tokens::kNone && marker - at < Tokens::kLongestPhrase; --at) {
    if (tokens[at] == ";" || tokens[at] == "}" || tokens[at] == "{") break;
    if (tokens[at] == "template") return true;
  }
  return false;
}

// Nothing, if the declaration that has this __global__ is no definition.
std::optional<KernelDefinition> DefinitionAt(const Tokens& tokens, size_t marker) {
  for (size_t at = marker + 1; at < tokens.size() && tokens[at] != ";" && tokens[at] != "__global__"; ++at) {
    if (tokens[at] != "(" || tokens.Partner(at) == Tokens::kNone) continue;
    if (tokens[at - 1] == "__attribute__") {
      at = tokens.Partner(at);
      continue;
    }
    if (!tokens.IsWord(at - 1) && tokens[at - 1] != ">") break;
    size_t body = tokens.Partner(at) + 1;
    if (tokens[body] == "noexcept") ++body;
    if (tokens[body] != "{" || tokens.Partner(body) == Tokens::kNone) break;
    size_t first = at - 1;
    while (tokens.Spell(first - 2, "::") && tokens.IsWord(first - 3) && tokens[first - 3] != "void")
      first -= 3;
    std::string name;
    for (size_t part = first; part < at; ++part) name += tokens[part];
    return KernelDefinition{tokens[at - 1], name, name, IsTemplate(tokens, marker), at, body};
  }
  return std::nullopt;
}

struct Namespace {
  std::string prefix;  // "a::b::", with those around it
  size_t end;
};

}  // namespace

std::vector<KernelDefinition> KernelsIn(const Tokens& tokens) {
  std::vector<KernelDefinition> kernels;
  std::vector<Namespace> open = {{"", Tokens::kNone}};
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (at == open.back().end) open.pop_back();
    if (tokens[at] == "namespace") {
      std::string prefix = open.back().prefix;
      for (; tokens.IsWord(at + 1) && tokens[at + 2] != "("; at += tokens.Spell(at + 2, "::") ? 3 : 1)
        prefix.append(tokens[at + 1]).append("::");
      if (tokens[at + 1] == "{" && tokens.Partner(at + 1) != Tokens::kNone &&
          prefix.size() < Tokens::kLongestPhrase)
        open.push_back({prefix, tokens.Partner(at + 1)});
    } else if (tokens[at] == "__global__") {
      if (const std::optional<KernelDefinition> kernel = DefinitionAt(tokens, at)) {
        kernels.push_back(*kernel);
        kernels.back().qualified_name.insert(0, open.back().prefix);
        at = tokens.Partner(kernel->body);
      }
    }
  }
  return kernels;
}

}  // namespace foothill::cli
