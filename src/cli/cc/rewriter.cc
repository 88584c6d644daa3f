#include "cli/cc/rewriter.h"

#include <algorithm>

#include "base/util/error.h"
#include "cli/cc/declarations.h"
#include "cli/cc/kernel_definitions.h"

namespace foothill::cli {
namespace {

bool IsName(const Tokens& tokens, size_t index) {
  return tokens.IsWord(index) &&
         !IsOneOf(tokens[index], {"return", "else", "do", "if", "while", "for", "switch", "constexpr"});
}

// Whether the ( at `open` begins the arguments of a call, and not an expression of its own.
bool IsCall(const Tokens& tokens, size_t open) {
  if (tokens[open - 1] != ")")
    return IsName(tokens, open - 1) || tokens[open - 1] == ">" ||
           (tokens[open - 1] == "]" && tokens[open - 2] != "]");
  // What stands before may also be a condition or a cast.
  const size_t earlier = tokens.Partner(open - 1);
  return earlier != Tokens::kNone && (IsName(tokens, earlier - 1) || !tokens.IsWord(earlier - 1)) &&
         !(tokens[earlier + 1] == "void" && earlier + 3 == open);
}

// The first token of the expression that ends at `last`: a name or anything in parentheses, with its scopes,
// template arguments, members, subscripts and calls.
size_t StartOfKernel(const Tokens& tokens, size_t last) {
  for (size_t at = last; at != Tokens::kNone && last - at < Tokens::kLongestPhrase;) {
    if (tokens[at] == "]") {
      at = tokens.Partner(at) == Tokens::kNone ? Tokens::kNone : tokens.Partner(at) - 1;
      continue;
    }
    if (tokens[at] == ")") {
      const size_t open = tokens.Partner(at);
      if (open == Tokens::kNone || last - open >= Tokens::kLongestPhrase) return Tokens::kNone;
      if (!IsCall(tokens, open)) return open;
      at = open - 1;
      continue;
    }
    if (tokens[at] == ">") at = StartOfTemplateArguments(tokens, at) - 1;
    if (!IsName(tokens, at)) return Tokens::kNone;
    if (tokens[at - 1] == "template") --at;
    if (tokens[at - 1] == ".") {
      at -= 2;
      continue;
    }
    const bool is_scoped = tokens.Spell(at - 2, "::");
    if (!is_scoped && !tokens.Spell(at - 2, "->")) return at;
    if (is_scoped && !IsName(tokens, at - 3) && tokens[at - 3] != ">") return at - 2;
    at -= 3;
  }
  return Tokens::kNone;
}

// The >>> that ends the grid. Template arguments in the grid may end in >>>( too, so it is the statement's
// last.
size_t EndOfGrid(const Tokens& tokens, size_t first) {
  size_t found = Tokens::kNone;
  for (size_t at = first;
       at < tokens.size() && !IsOneOf(tokens[at], {";", ")", "]", "}"}) && !tokens.Spell(at, "<<<"); ++at) {
    if (tokens.Spell(at, ">>>(")) found = at;
    if (IsOneOf(tokens[at], {"(", "[", "{"})) at = tokens.Partner(at);
    if (at == Tokens::kNone) break;
  }
  return found;
}

std::string Quoted(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text)
    literal.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
  return literal + '"';
}

// The twin of FOOTHILL_LAUNCHER in launch.h, which has been expanded away by now.
void RewriteLaunch(Tokens& tokens, size_t chevrons) {
  const size_t start = StartOfKernel(tokens, chevrons - 1);
  const size_t end = EndOfGrid(tokens, chevrons + 3);
  if (start == Tokens::kNone || end == Tokens::kNone) {
    Fail(ACL_ERROR_INVALID_PARAM, "{}: error: {}; a launch is kernel<<<blocks, nullptr, stream>>>(arguments)",
         tokens.PlaceOf(chevrons),
         start == Tokens::kNone ? "no kernel is named before <<<"
                                : "<<< has no matching >>> with arguments after it");
  }
  const std::string kernel = tokens.Text(start, chevrons);
  if (kernel.size() > 16 * Tokens::kLongestPhrase || kernel.find("<<<") != std::string::npos)
    Fail(ACL_ERROR_INVALID_PARAM, "{}: error: what names the kernel is too long, or has a launch in it",
         tokens.PlaceOf(chevrons));
  if (kernel.find('\n') != std::string::npos)
    Fail(ACL_ERROR_INVALID_PARAM, "{}: error: what names the kernel has a string of several lines in it",
         tokens.PlaceOf(chevrons));
  for (size_t at = start; at < chevrons + 3; ++at) tokens.Replace(at, "");
  tokens.Replace(
      chevrons,
      Format(" static_cast<void>(::foothill::abi::MakeLauncher({}, "
             "[&](auto foothill_pass) -> decltype(foothill_pass({})) { return foothill_pass({}); }, "
             "[&](auto&... foothill_arguments) -> decltype(void({}(foothill_arguments...))) { "
             "{}(foothill_arguments...); }, "
             "::foothill::abi::Grid(",
             Quoted(kernel), kernel, kernel, kernel, kernel));
  tokens.Replace(end, "");
  tokens.Replace(end + 1, ")");
  tokens.Replace(end + 2, ")");
  if (tokens.Partner(end + 3) != Tokens::kNone) tokens.InsertAfter(tokens.Partner(end + 3), ")");
}

}  // namespace

void TestCoreTypeAtRunTime(Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "constexpr" || tokens[at - 1] != "if" || tokens.Partner(at + 1) == Tokens::kNone)
      continue;
    for (size_t part = at; part < std::min(tokens.Partner(at + 1), at + Tokens::kLongestPhrase); ++part) {
      if (tokens[part] == "g_coreType") tokens.Replace(at, "");
    }
  }
}

void TurnAutoSyncOff(Tokens& tokens) {
  for (const KernelDefinition& kernel : KernelsIn(tokens))
    tokens.InsertAfter(kernel.body, " ::foothill::abi::TurnAutoSyncOff();");
}

void RewriteExtensions(Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "__global__") tokens.Replace(at, "");
    // No subscript is followed by a word.
    if (tokens[at] == "[" && tokens[at + 1] == "aicore" && tokens[at + 2] == "]" &&
        (tokens.IsWord(at + 3) || tokens.Spell(at + 3, "::"))) {
      for (size_t part = at; part < at + 3; ++part) tokens.Replace(part, " ");
    }
    if (tokens.Spell(at, "<<<") && tokens[at - 1] != "operator") RewriteLaunch(tokens, at);
  }
}

}  // namespace foothill::cli
