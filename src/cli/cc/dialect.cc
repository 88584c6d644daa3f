#include "cli/cc/dialect.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/util/names.h"
#include "base/util/text.h"

namespace foothill::cli {
namespace {

using Names = std::set<std::string_view>;

// The last names of the namespaces that the program has using-directives for.
Names OpenedNamespaces(const Tokens& tokens) {
  Names opened;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "using" || tokens[at + 1] != "namespace" || !tokens.IsUsers(at)) continue;
    while (tokens.IsWord(at + 1) || tokens[at + 1] == ":") ++at;
    opened.insert(tokens[at]);
  }
  return opened;
}

// What the program declares in the global namespace, or brings there, wins over a built-in name.
void RenameHiddenBuiltins(Tokens& tokens, const std::vector<Declaration>& declarations) {
  Names builtin;
  for (const Declaration& each : declarations) {
    if (each.scope == "foothill::builtin::") builtin.insert(each.names.begin(), each.names.end());
  }
  const Names opened = OpenedNamespaces(tokens);
  // A function from there is only one more overload.
  const auto is_in_sight = [&](const Declaration& each) {
    return each.scope.empty() || (each.kind != Declaration::Kind::kFunction && tokens.IsUsers(each.begin) &&
                                  std::ranges::any_of(opened, [&](std::string_view name) {
                                    return EndsWithNamespace(each.scope, name);
                                  }));
  };
  Names hidden;
  for (const Declaration& each : declarations) {
    if (!each.qualifier.empty() || tokens.IsOurs(each.begin) || !is_in_sight(each)) continue;
    for (const std::string_view name : each.names) {
      if (builtin.contains(name)) hidden.insert(name);
    }
  }
  // One that is only imported there stays what it is in its own namespace.
  for (const Declaration& each : declarations) {
    const bool is_import = tokens[each.begin] == "using" && tokens[each.begin + 2] != "=";
    if (each.scope != "foothill::builtin::" || !is_import || each.names.empty() ||
        hidden.erase(each.names[0]) == 0)
      continue;
    for (size_t at = each.begin; at < each.end; ++at) tokens.Replace(at, "");
  }
  for (size_t at = 0; at < tokens.size() && !hidden.empty(); ++at) {
    if (hidden.contains(tokens[at]) && tokens.IsOurs(at))
      tokens.Replace(at, Format("foothill_{}", tokens[at]));
  }
}

// In Add<T>(...), clang finds AscendC::Add through the arguments. Before C++20, g++ does that only if some
// template of that name is in sight.
void DeclareTemplatesOfArguments(Tokens& tokens, const std::vector<Declaration>& declarations) {
  Names missing;
  for (const Declaration& each : declarations) {
    if (each.scope == "AscendC::" && each.is_template && each.kind == Declaration::Kind::kFunction &&
        tokens.IsOurs(each.begin))
      missing.insert(each.names.begin(), each.names.end());
  }
  for (const Declaration& each : declarations) {
    if (each.kind == Declaration::Kind::kFunction ? !each.scope.empty() || !each.is_template
                                                  : !tokens.IsUsers(each.begin))
      continue;
    for (const std::string_view name : each.names) missing.erase(name);
  }
  for (const Declaration& each : declarations) {
    for (size_t at = each.begin; at < each.end && tokens.IsUsers(each.begin); ++at) {
      if (tokens[at + 1] == "<" && !IsQualified(tokens, at) && missing.erase(tokens[at]) > 0)
        tokens.InsertBefore(
            each.outermost,
            Format("template <class FoothillNever> void {}(typename FoothillNever::Never); ", tokens[at]));
    }
  }
}

// clang leaves this->member alone until the template is used, so a branch that `if constexpr` drops may have
// calls that fit no function. g++ looks at once, unless the type of the pointer is hidden from it.
void DeferMembersInDroppedBranches(Tokens& tokens) {
  size_t end = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "constexpr" && tokens[at - 1] == "if" && tokens.IsUsers(at)) {
      size_t last = tokens.Partner(at + 1);
      if (last != Tokens::kNone && tokens[last + 1] == "{") last = tokens.Partner(last + 1);
      if (last != Tokens::kNone && tokens[last + 1] == "else" && tokens[last + 2] == "{")
        last = tokens.Partner(last + 2);
      if (last != Tokens::kNone) end = std::max(end, last);
    }
    if (at < end && tokens[at] == "this" && tokens.Spell(at + 1, "->") &&
        !IsOneOf(tokens[at + 4], {".", "<", "(", "["}) && !tokens.Spell(at + 4, "->") &&
        tokens[at + 3] != "template")
      tokens.Replace(at, "(+this)");
  }
}

// Whether the token ends an expression, and not the head of a statement.
bool EndsExpression(const Tokens& tokens, size_t at) {
  if (tokens[at] == ")") {
    const size_t open = tokens.Partner(at);
    return open != Tokens::kNone && tokens.IsWord(open - 1) && !IsKeyword(tokens[open - 1]);
  }
  if (tokens[at] == "]") return tokens[tokens.Partner(at) + 1] != "[";  // which would be an attribute
  return (tokens.IsWord(at) && !IsKeyword(tokens[at])) ||
         (!tokens[at].empty() && std::isdigit(static_cast<unsigned char>(tokens[at][0])) != 0);
}

// A device's build drops ASSERT unread, so kernels have conditions that never compiled, and assertions whose
// semicolon ends the statement before them.
std::vector<std::string> RepairAssertions(Tokens& tokens) {
  std::vector<size_t> conditions;  // the ( of each
  Names known;
  Names used_plainly;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "AssertedTrue" && tokens.IsUsers(at) && tokens.Partner(at + 1) != Tokens::kNone) {
      conditions.push_back(at + 1);
      at = std::max(at, tokens.Partner(at + 1));
    }
  }
  if (conditions.empty()) return {};
  auto next = conditions.begin();
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (next != conditions.end() && at == *next) at = std::max(at, tokens.Partner(*next++));
    if (!tokens.IsWord(at)) continue;
    known.insert(tokens[at]);
    if (!tokens.IsOurs(at) && !IsQualified(tokens, at)) used_plainly.insert(tokens[at]);
  }
  std::vector<std::string> warnings;
  for (const size_t open : conditions) {
    const size_t close = tokens.Partner(open);
    const size_t whole = open - 10;  // (::foothill::abi::AssertedTrue
    if (tokens[whole] == "(" && tokens.Partner(whole) != Tokens::kNone && EndsExpression(tokens, whole - 1)) {
      if (warnings.size() < 20)
        warnings.push_back(Format(
            "{}: warning: no semicolon stands before this assertion, so it is left out, as on a device",
            tokens.PlaceOf(open)));
      for (size_t part = whole; part <= tokens.Partner(whole); ++part) tokens.Replace(part, "");
      continue;
    }
    const bool declares_names = tokens.Text(open, close).find('{') != std::string::npos;
    for (size_t at = open; at < close && !declares_names; ++at) {
      if (!tokens.IsWord(at) || IsQualified(tokens, at) || used_plainly.contains(tokens[at]) ||
          IsKeyword(tokens[at]))
        continue;
      if (IsOneOf(tokens[at],
                  {"GetBlockNum", "GetBlockIdx", "GetSubBlockIdx", "GetSubBlockNum", "GetTaskRation"})) {
        tokens.InsertBefore(at, " ::AscendC::");
      } else if (!known.contains(tokens[at]) && !tokens[at].starts_with("__")) {
        if (warnings.size() < 20)
          warnings.push_back(
              Format("{}: warning: {} is not declared, so this assertion is left out, as it is on a device",
                     tokens.PlaceOf(at), tokens[at]));
        for (size_t part = open + 1; part < close; ++part)
          tokens.Replace(part, part == open + 1 ? "true" : "");
        break;
      }
    }
  }
  return warnings;
}

// Puts AddressIn into the cast, if the type that starts at `first` is that of one.
void ResolveAddressInCast(Tokens& tokens, size_t first, const char* memory) {
  while (IsOneOf(tokens[first - 1], {"const", "volatile"})) --first;
  const std::string resolver = Format("::foothill::abi::AddressIn<::foothill::abi::Memory::{}>", memory);
  if (tokens[first - 1] == "<" && tokens[first - 2] == "reinterpret_cast") {
    const size_t close = EndOfTemplateArguments(tokens, first - 1);
    if (close == Tokens::kNone || tokens[close - 1] != "*" || tokens.Partner(close + 1) == Tokens::kNone)
      return;
    tokens.InsertAfter(close, Format("({}", resolver));
    tokens.InsertAfter(tokens.Partner(close + 1), ".pointer())");
  } else if (tokens[first - 1] == "(" && (!tokens.IsWord(first - 2) || tokens[first - 2] == "return")) {
    const size_t close = tokens.Partner(first - 1);
    if (close == Tokens::kNone || tokens[close - 1] != "*" || tokens[close + 1].empty()) return;
    const bool has_operand = tokens[close + 1] == "(" ||
                             std::isdigit(static_cast<unsigned char>(tokens[close + 1][0])) != 0 ||
                             (tokens.IsWord(close + 1) &&
                              !IsOneOf(tokens[close + 1], {"const", "noexcept", "override", "__null"}));
    if (has_operand) tokens.InsertAfter(close, Format("({})", resolver));
  }
}

void RewriteQualifiers(Tokens& tokens, bool has_headers) {
  static const std::map<std::string_view, const char*> kMemories = {{"__ubuf__", "kUnified"},
                                                                    {"__cbuf__", "kL1"},
                                                                    {"__ca__", "kL0A"},
                                                                    {"__cb__", "kL0B"},
                                                                    {"__cc__", "kL0C"}};
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].starts_with("__")) continue;
    if (has_headers && tokens[at] == "__bf16" && tokens.IsUsers(at)) tokens.Replace(at, "bfloat16_t");
    const auto memory = kMemories.find(tokens[at]);
    if (memory == kMemories.end()) continue;
    tokens.Replace(at, "");
    if (has_headers) ResolveAddressInCast(tokens, at, memory->second);
  }
}

// Early kernels add to the namespace under its first name, which is an alias in our headers.
void ReopenFirstNamespace(Tokens& tokens) {
  bool is_alias = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "tik2" || tokens[at - 1] != "namespace") continue;
    is_alias = is_alias || (tokens[at + 1] == "=" && tokens.IsOurs(at));
    if (is_alias && tokens[at + 1] == "{") tokens.Replace(at, "AscendC");
  }
}

}  // namespace

std::vector<std::string> RewriteDialect(Tokens& tokens, const std::vector<Declaration>& declarations) {
  RenameHiddenBuiltins(tokens, declarations);
  DeclareTemplatesOfArguments(tokens, declarations);
  DeferMembersInDroppedBranches(tokens);
  ReopenFirstNamespace(tokens);
  RewriteQualifiers(tokens, std::ranges::any_of(declarations, [](const Declaration& each) {
                      return std::ranges::count(each.names, "AddressIn") > 0;
                    }));
  return RepairAssertions(tokens);
}

}  // namespace foothill::cli
