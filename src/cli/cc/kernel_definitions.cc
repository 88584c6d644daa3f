#include "cli/cc/kernel_definitions.h"

#include <algorithm>
#include <optional>
#include <set>

#include "cli/cc/declarations.h"

namespace foothill::cli {
namespace {

size_t StartOfDeclaration(const Tokens& tokens, size_t marker) {
  size_t at = marker;
  while (at > 0 && marker - at < Tokens::kLongestPhrase && !IsOneOf(tokens[at - 1], {";", "}", "{"})) --at;
  return at;
}

ListedParameter ParameterIn(const Tokens& tokens, size_t begin, size_t end) {
  const bool is_named = end - begin > 1 && tokens.IsWord(end - 1) && !IsPlainNumberWord(tokens[end - 1]) &&
                        tokens[end - 2] != ":" && !tokens[end - 1].starts_with("__restrict") &&
                        !(end - begin == 2 && tokens[begin] == "const");
  return {begin, end, is_named ? tokens[end - 1] : std::string_view()};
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
    if (tokens.Spell(body, "->") && tokens[body + 2] == "void") body += 3;
    if (tokens[body] != "{" || tokens.Partner(body) == Tokens::kNone) break;
    const size_t arguments = tokens[at - 1] == ">" ? StartOfTemplateArguments(tokens, at - 1) : at;
    if (arguments == Tokens::kNone || !tokens.IsWord(arguments - 1)) break;
    size_t first = arguments - 1;
    while (tokens.Spell(first - 2, "::") && tokens.IsWord(first - 3) && tokens[first - 3] != "void")
      first -= 3;
    std::string name;
    for (size_t part = first; part < arguments; ++part) name += tokens[part];
    const size_t open = TemplateParametersBefore(tokens, marker);
    return KernelDefinition{tokens[arguments - 1],
                            name + tokens.Text(arguments, at),
                            name,
                            open != Tokens::kNone,
                            StartOfDeclaration(tokens, marker),
                            open,
                            at,
                            body};
  }
  return std::nullopt;
}

struct Namespace {
  std::string prefix;  // "a::b::", with those around it
  size_t end;
};

}  // namespace

bool IsPlainNumberWord(std::string_view word) {
  static const std::set<std::string_view> kWords = {"const",   "bool",     "char",     "short",   "int",
                                                    "long",    "signed",   "unsigned", "float",   "double",
                                                    "size_t",  "int8_t",   "int16_t",  "int32_t", "int64_t",
                                                    "uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  return kWords.contains(word);
}

size_t TemplateParametersBefore(const Tokens& tokens, size_t marker) {
  for (size_t at = StartOfDeclaration(tokens, marker); at < marker; ++at) {
    if (tokens[at] == "template" && tokens[at + 1] == "<" &&
        EndOfTemplateArguments(tokens, at + 1) != Tokens::kNone)
      return at + 1;
  }
  return Tokens::kNone;
}

std::vector<ListedParameter> ParametersBetween(const Tokens& tokens, size_t open, size_t close) {
  std::vector<ListedParameter> parameters;
  if (close == open + 1 || (close == open + 2 && tokens[open + 1] == "void")) return parameters;
  size_t begin = open + 1;
  size_t default_value = Tokens::kNone;
  int angles = 0;
  for (size_t at = begin; at <= close; ++at) {
    angles += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : 0;
    if (tokens[at] == "=" && angles == 0) default_value = std::min(default_value, at);
    if (at == close || (tokens[at] == "," && angles == 0)) {
      parameters.push_back(ParameterIn(tokens, begin, std::min(at, default_value)));
      begin = at + 1;
      default_value = Tokens::kNone;
    } else if (tokens.Partner(at) != Tokens::kNone) {
      at = std::max(at, tokens.Partner(at));
    }
  }
  return parameters;
}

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
