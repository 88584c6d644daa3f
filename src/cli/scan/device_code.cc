#include "cli/scan/device_code.h"

#include <algorithm>
#include <map>

#include "base/util/names.h"
#include "base/util/text.h"

namespace foothill::cli {
namespace {

struct TokenRange {
  size_t begin;
  size_t end;
};

SourceLine LineOfToken(const Tokens& tokens, size_t index) {
  const std::string place = tokens.PlaceOf(index);
  const size_t colon = place.rfind(':');
  return colon == std::string::npos ? SourceLine{}
                                    : SourceLine{place.substr(0, colon), std::stoi(place.substr(colon + 1))};
}

bool MarksDeviceFunction(const Tokens& tokens, size_t at) {
  return IsOneOf(tokens[at], {"foothill_device", "__global__"}) ||
         (tokens[at] == "aicore" && tokens[at - 1] == "[" && tokens[at + 1] == "]");
}

// Past the token, or past the brackets that it opens.
size_t PastBrackets(const Tokens& tokens, size_t at) {
  return (tokens.Partner(at) != Tokens::kNone ? std::max(at, tokens.Partner(at)) : at) + 1;
}

// In a constructor, braces may also initialise a member.
bool IsBody(const Tokens& tokens, size_t at) {
  return tokens[at] == "{" && !IsOneOf(tokens[PastBrackets(tokens, at)], {",", "{"});
}

// From a marker to the end of the body. It is empty for a mere declaration. Its name is added to `names`.
TokenRange FunctionFrom(const Tokens& tokens, size_t marker, std::set<std::string_view>& names) {
  size_t at = marker + 1;
  while (IsOneOf(tokens[at], {")", "]"})) ++at;
  for (; at < tokens.size() && !IsOneOf(tokens[at], {";", "}", ")"}); at = PastBrackets(tokens, at)) {
    if (tokens.IsWord(at) && IsOneOf(tokens[at + 1], {"(", "<"})) names.insert(tokens[at]);
    if (IsBody(tokens, at)) return {marker, PastBrackets(tokens, at)};
  }
  return {marker, marker};
}

// The names that may stand for a number type: the built-in ones, and a template's parameters within it.
class NumberTypeNames {
 public:
  explicit NumberTypeNames(const Tokens& tokens) : tokens_(tokens) {
    for (size_t at = 0; at < tokens.size(); ++at) {
      const bool is_parameter = IsOneOf(tokens[at - 1], {"typename", "class"}) &&
                                IsOneOf(tokens[at - 2], {"<", ","}) &&
                                IsOneOf(tokens[at + 1], {",", ">", "="});
      if (tokens.IsUsers(at) && tokens.IsWord(at) && is_parameter)
        scopes_[tokens[at]].push_back({at, EndOfDeclaration(at)});
    }
  }

  bool Has(size_t at) const {
    if (IsOneOf(tokens_[at], {"float", "half", "bfloat16_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"}))
      return true;
    const auto found = scopes_.find(tokens_[at]);
    return found != scopes_.end() && std::ranges::any_of(found->second, [&](TokenRange scope) {
             return scope.begin < at && at < scope.end;
           });
  }

 private:
  size_t EndOfDeclaration(size_t at) const {
    while (at < tokens_.size() && !IsOneOf(tokens_[at], {";", "}"}) && !IsBody(tokens_, at))
      at = PastBrackets(tokens_, at);
    return PastBrackets(tokens_, at);
  }

  const Tokens& tokens_;
  std::map<std::string_view, std::vector<TokenRange>> scopes_;
};

// The end of the operand of a C-style cast, if it is a name or in parentheses, with its calls, subscripts and
// members. Otherwise `begin`.
size_t EndOfOperand(const Tokens& tokens, size_t begin) {
  size_t at = begin + (IsOneOf(tokens[begin], {"*", "-"}) ? 1 : 0);
  if (tokens[at] != "(" && (!tokens.IsWord(at) || (IsKeyword(tokens[at]) && tokens[at] != "this")))
    return begin;
  const size_t first = at;
  for (at = PastBrackets(tokens, at);;) {
    const bool is_template_argument =
        tokens[at] == "<" && tokens.IsWord(at + 1) && tokens.Spell(at + 2, ">(");
    if (tokens.Spell(at, "::") || tokens.Spell(at, "->") || is_template_argument) {
      at += 3;
    } else if (tokens[at] == ".") {
      at += 2;
    } else if (IsOneOf(tokens[at], {"(", "["}) &&
               (tokens[first] != "(" || at != PastBrackets(tokens, first))) {
      at = PastBrackets(tokens, at);
    } else {
      break;
    }
  }
  // Anything else may go on as a template, a second cast or an increment.
  const bool is_whole =
      IsOneOf(tokens[at], {";", ",", ")", "]", "}", "*", "/", "+", "-", ">", "=", "!", "?", ":"}) &&
      !tokens.Spell(at, "++") && !tokens.Spell(at, "--");
  const bool may_be_second_cast =
      tokens[first] == "(" && at == first + 3 && IsOneOf(tokens[at], {"*", "+", "-"});
  return is_whole && !may_be_second_cast ? at : begin;
}

struct ScalarCast {
  TokenRange type;
  TokenRange operand;
};

std::optional<ScalarCast> CastAt(const Tokens& tokens, size_t at, const NumberTypeNames& types) {
  const auto inside = [&](size_t open) { return TokenRange{open + 1, PastBrackets(tokens, open) - 1}; };
  if (tokens[at] == "static_cast" && types.Has(at + 2) && tokens.Spell(at + 3, ">("))
    return ScalarCast{{at + 2, at + 3}, inside(at + 4)};
  if (!types.Has(at)) return std::nullopt;
  const auto starts_operand = [&](size_t before) {
    return IsOneOf(tokens[before], {"(", ",", "=", "+", "-", "*", "/", "?", "return", "{", "[", ">"});
  };
  if (tokens[at - 1] == "(" && tokens[at + 1] == ")" && starts_operand(at - 2) && tokens[at - 2] != ">")
    return ScalarCast{{at, at + 1}, {at + 2, EndOfOperand(tokens, at + 2)}};
  if (tokens[at + 1] == "(" && starts_operand(at - 1) && !IsOneOf(tokens[at - 1], {"{", ">"}) &&
      tokens[PastBrackets(tokens, at + 1)] != "(")
    return ScalarCast{{at, at + 1}, inside(at + 1)};
  return std::nullopt;
}

// Whether it is one expression that may stand in decltype, and is short enough to repeat.
bool CanBeRepeated(const Tokens& tokens, TokenRange operand) {
  if (operand.begin >= operand.end || operand.end - operand.begin > Tokens::kLongestPhrase) return false;
  for (size_t at = operand.begin; at < operand.end; ++at) {
    const bool is_block = tokens[at] == "{" && !tokens.IsWord(at - 1) && tokens[at - 1] != ">";
    if (is_block || tokens[at] == ";" || tokens[at].find('\n') != std::string_view::npos) return false;
  }
  for (size_t at = operand.begin; at < operand.end; at = PastBrackets(tokens, at)) {
    if (tokens[at] == "," || tokens.Spell(at, "...")) return false;
  }
  return true;
}

// Only a cast that is written out counts, since production kernels convert unsigned integers implicitly. A
// device's compiler folds a cast of a constant, whatever its types.
void MarkCasts(Tokens& tokens, const std::vector<TokenRange>& functions) {
  const NumberTypeNames types(tokens);
  std::vector<std::pair<TokenRange, std::string>> marks;
  for (const TokenRange& function : functions) {
    for (size_t at = function.begin; at < function.end; ++at) {
      const std::optional<ScalarCast> cast = CastAt(tokens, at, types);
      if (!cast || !CanBeRepeated(tokens, cast->operand)) continue;
      const std::string operand = tokens.Text(cast->operand.begin, cast->operand.end);
      marks.emplace_back(cast->operand,
                         Format("((__builtin_constant_p(({})) ? void() : ::{}<{}, decltype({})>()), ",
                                operand, kCastMarker, tokens[cast->type.begin], operand));
    }
  }
  for (const auto& [operand, mark] : marks) {
    tokens.InsertBefore(operand.begin, mark);
    tokens.InsertAfter(operand.end - 1, ")");
  }
  if (!marks.empty())
    tokens.InsertBefore(0, Format("template <class, class> void {}() noexcept; ", kCastMarker));
}

}  // namespace

DeviceCode::DeviceCode(Unit& unit) {
  Tokens& tokens = unit.tokens;
  std::set<std::string_view> device_names;
  std::vector<TokenRange> ranges;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens.IsUsers(at) || !MarksDeviceFunction(tokens, at)) continue;
    const TokenRange range = FunctionFrom(tokens, at, device_names);
    if (range.end == range.begin || range.end > tokens.size()) continue;
    at = range.end - 1;
    ranges.push_back(range);
    functions_.push_back({LineOfToken(tokens, range.begin), LineOfToken(tokens, at).line});
    AddModes(tokens, range.begin, range.end);
  }
  for (const Declaration& declaration : unit.declarations) {
    if (declaration.kind != Declaration::Kind::kFunction || declaration.names.empty()) continue;
    bool is_for_host = tokens.IsUsers(declaration.begin);
    for (size_t at = declaration.begin; at < declaration.end && tokens[at] != declaration.names[0]; ++at)
      is_for_host = is_for_host && tokens[at] != "constexpr";
    if (!is_for_host) device_names.insert(declaration.names[0]);
    if (is_for_host && declaration.qualifier.empty()) host_functions_.emplace(declaration.names[0]);
  }
  std::erase_if(host_functions_, [&](const std::string& name) { return device_names.contains(name); });
  MarkCasts(tokens, ranges);
}

void DeviceCode::AddModes(const Tokens& tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; ++at) {
    if (tokens[at] != "Cast" && !tokens[at].starts_with("Compare")) continue;
    const size_t open = tokens[at + 1] == "<" ? EndOfTemplateArguments(tokens, at + 1) + 1 : at + 1;
    if (tokens[open] != "(" || tokens.Partner(open) == Tokens::kNone) continue;
    std::set<std::string>& modes = modes_[{LineOfToken(tokens, at), std::string(tokens[at])}];
    std::string mode;
    for (size_t word = open + 1; word < tokens.Partner(open); word = PastBrackets(tokens, word)) {
      if (tokens[word] == "?") modes.insert("");
      if (IsOneOf(tokens[word - 3], {"RoundMode", "CMPMODE"}) && tokens.Spell(word - 2, "::"))
        mode = tokens[word];
    }
    modes.insert(mode);
  }
}

bool DeviceCode::Has(const SourceLine& line) const {
  return std::ranges::any_of(functions_, [&](const Function& each) {
    return each.first.line <= line.line && line.line <= each.last_line && each.first.file == line.file;
  });
}

std::optional<std::string> DeviceCode::ModeAt(const SourceLine& line, const std::string& instruction) const {
  const auto found = modes_.find({line, instruction});
  if (found == modes_.end() || found->second.size() != 1 || found->second.begin()->empty())
    return std::nullopt;
  return *found->second.begin();
}

}  // namespace foothill::cli
