#include "cli/cc/declarations.h"

#include <algorithm>

#include "base/util/names.h"

namespace foothill::cli {
namespace {

using DeclarationKind = Declaration::Kind;

// The token after this one, or after the brackets that it opens.
size_t After(const Tokens& tokens, size_t at) {
  const size_t partner = tokens.Partner(at);
  return (partner != Tokens::kNone ? std::max(at, partner) : at) + 1;
}

bool TakesBrackets(std::string_view word) {
  return IsOneOf(word, {"__attribute__", "decltype", "alignas", "__declspec", "__typeof__", "static_assert"});
}

void AddEnumerators(const Tokens& tokens, size_t open, Declaration& declaration) {
  for (size_t at = open + 1; at + 1 < After(tokens, open); at = After(tokens, at)) {
    if (tokens.IsWord(at) && IsOneOf(tokens[at - 1], {"{", ","})) declaration.names.push_back(tokens[at]);
  }
}

// Adds the name after a comma. Returns where to go on, which is past any template arguments that start here.
size_t AddDeclarator(const Tokens& tokens, size_t at, Declaration& declaration) {
  const size_t close = tokens[at] == "<" ? EndOfTemplateArguments(tokens, at) : Tokens::kNone;
  if (close != Tokens::kNone) return close;
  const size_t name = at + (IsOneOf(tokens[at + 1], {"*", "&"}) ? 2 : 1);
  if (tokens[at] == "," && tokens.IsWord(name) && IsOneOf(tokens[name + 1], {"=", ",", ";", "[", "{"}))
    declaration.names.push_back(tokens[name]);
  return at;
}

// Reads up to what follows the name, and returns where that is.
size_t ReadName(const Tokens& tokens, size_t at, Declaration& declaration) {
  size_t name = Tokens::kNone;
  bool has_type_keyword = false;
  for (; at < tokens.size(); at = After(tokens, at)) {
    if (TakesBrackets(tokens[at]) && tokens[at + 1] == "(") {
      ++at;
    } else if (tokens[at] == "operator") {
      declaration.kind = DeclarationKind::kFunction;
      return at + 3;
    } else if (tokens[at] == "<") {
      declaration.is_template = declaration.is_template || tokens[at - 1] == "template";
      at = EndOfTemplateArguments(tokens, at) != Tokens::kNone ? EndOfTemplateArguments(tokens, at) : at;
    } else if (IsOneOf(tokens[at], {"class", "struct", "union", "enum"})) {
      has_type_keyword = true;
    } else if (tokens.Spell(at, "::")) {
      if (name != Tokens::kNone) declaration.qualifier = tokens[name];
      ++at;
    } else if (tokens.IsWord(at) && tokens[at] != "final") {
      if (name != Tokens::kNone && !IsQualified(tokens, at)) declaration.qualifier = {};
      name = at;
    } else if (IsOneOf(tokens[at], {"(", "{", "}", "=", ";", ":", ","}) ||
               (tokens[at] == "[" && tokens[at + 1] != "[")) {
      break;
    }
  }
  declaration.kind = tokens[at] == "("  ? DeclarationKind::kFunction
                     : has_type_keyword ? DeclarationKind::kType
                                        : DeclarationKind::kOther;
  if (name != Tokens::kNone) declaration.names.push_back(tokens[name]);
  return at;
}

Declaration DeclarationAt(const Tokens& tokens, size_t begin) {
  Declaration declaration;
  declaration.begin = begin;
  size_t at = ReadName(tokens, begin, declaration);
  const bool is_function = declaration.kind == DeclarationKind::kFunction;
  if (!is_function) declaration.qualifier = {};
  for (; at < tokens.size() && tokens[at] != ";" && tokens[at] != "}"; at = After(tokens, at)) {
    if (declaration.kind == DeclarationKind::kOther) at = AddDeclarator(tokens, at, declaration);
    if (tokens[at] != "{") continue;
    const size_t keyword = begin + (IsOneOf(tokens[begin], {"typedef", "static", "const"}) ? 1 : 0);
    if (tokens[keyword] == "enum" && !IsOneOf(tokens[keyword + 1], {"class", "struct"}))
      AddEnumerators(tokens, at, declaration);
    // In a constructor, braces may also initialise a member.
    if (is_function && !IsOneOf(tokens[After(tokens, at)], {",", "{", ";"})) {
      declaration.end = After(tokens, at);
      return declaration;
    }
  }
  if (tokens[begin] == "typedef" && tokens.IsWord(at - 1))
    declaration.names.insert(declaration.names.begin(), tokens[at - 1]);
  if (tokens[begin] == "using" && tokens[begin + 1] == "namespace") declaration.names.clear();
  declaration.end = std::max(tokens[at] == ";" ? at + 1 : std::min(at, tokens.size()), begin + 1);
  return declaration;
}

}  // namespace

size_t EndOfTemplateArguments(const Tokens& tokens, size_t open) {
  int depth = 0;
  for (size_t at = open;
       at < tokens.size() && at - open < Tokens::kLongestPhrase && !IsOneOf(tokens[at], {";", ")", "}"});
       at = After(tokens, at)) {
    if (!tokens.Spell(at - 1, "->")) depth += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : 0;
    if (depth == 0) return at;
  }
  return Tokens::kNone;
}

size_t StartOfTemplateArguments(const Tokens& tokens, size_t close) {
  int depth = 0;
  for (size_t at = close; at != Tokens::kNone && tokens[at] != ";" && close - at < Tokens::kLongestPhrase;
       --at) {
    if (IsOneOf(tokens[at], {")", "]", "}"})) at = tokens.Partner(at);
    if (at == Tokens::kNone) break;
    const bool is_operator = tokens.Spell(at - 1, "->") || tokens.Spell(at, "<<") ||
                             tokens.Spell(at - 1, "<<") || tokens.Spell(at, "<=") || tokens.Spell(at, ">=");
    if (!is_operator) depth += tokens[at] == ">" ? 1 : tokens[at] == "<" ? -1 : 0;
    if (depth == 0) return at;
  }
  return Tokens::kNone;
}

bool IsDeclaredAt(const Tokens& tokens, size_t word) {
  if (!IsOneOf(tokens[word + 1], {"(", "=", ";", ",", ")", "{", "["})) return false;
  const std::string_view before = tokens[word - 1];
  if (IsOneOf(before, {"*", "&", ">"}))
    return !IsQualified(tokens, word) && IsOneOf(tokens[word + 1], {"=", "{"});
  return tokens.IsWord(word - 1) &&
         (!IsKeyword(before) || IsOneOf(before, {"void", "auto", "bool", "char", "short", "int", "long",
                                                 "unsigned", "float", "double", "class", "struct", "using"}));
}

bool IsQualified(const Tokens& tokens, size_t word) {
  if (tokens[word - 1] == "template") --word;
  return tokens[word - 1] == "." || tokens.Spell(word - 2, "::") || tokens.Spell(word - 2, "->");
}

std::vector<Declaration> DeclarationsIn(const Tokens& tokens) {
  struct OpenScope {
    std::string prefix;
    size_t end;
  };
  std::vector<Declaration> declarations;
  std::vector<OpenScope> open = {{"", Tokens::kNone}};
  size_t outermost = 0;
  for (size_t at = 0; at < tokens.size();) {
    if (at >= open.back().end) {
      at = std::max(at, open.back().end + 1);
      open.pop_back();
      continue;
    }
    if (open.size() == 1) outermost = at;
    std::string prefix = open.back().prefix;
    size_t brace = at + (tokens[at] == "inline" ? 1 : 0);
    if (tokens[brace] == "namespace") {
      for (++brace; (tokens.IsWord(brace) || tokens[brace] == ":" || tokens[brace] == "(") &&
                    brace - at < Tokens::kLongestPhrase;
           brace = After(tokens, brace)) {
        if (tokens.IsWord(brace) && !TakesBrackets(tokens[brace]) && prefix.size() < Tokens::kLongestPhrase)
          prefix.append(tokens[brace]).append("::");
      }
    } else {
      brace = tokens[at] == "extern" && tokens[at + 1].starts_with('"') ? at + 2 : Tokens::kNone;
    }
    if (tokens[brace] == "{" && tokens.Partner(brace) != Tokens::kNone) {
      open.push_back({prefix, tokens.Partner(brace)});
      at = brace + 1;
      continue;
    }
    Declaration& declaration = declarations.emplace_back(DeclarationAt(tokens, at));
    declaration.scope = open.back().prefix;
    declaration.outermost = outermost;
    at = declaration.end;
  }
  return declarations;
}

}  // namespace foothill::cli
