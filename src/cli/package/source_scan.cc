#include "cli/package/source_scan.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "cli/tokens.h"

namespace foothill::cli {
namespace {

// Stands for #, so that directives become tokens.
constexpr std::string_view kHash = "@";

std::string IncludedAt(const Tokens& tokens, size_t at) {
  if (tokens[at].size() > 2 && tokens[at].starts_with('"'))
    return std::string(tokens[at].substr(1, tokens[at].size() - 2));
  if (tokens[at] != "<") return "";
  size_t end = at;
  while (end < tokens.size() && tokens[end] != ">") ++end;
  return tokens.Text(at + 1, end);
}

size_t FirstOfLine(const Tokens& tokens, size_t at, std::string_view text) {
  const char* const line = text.data() + (text.rfind('\n', tokens[at].data() - text.data()) + 1);
  while (at > 0 && tokens[at - 1].data() >= line) --at;
  return at;
}

bool IsTestedAtCompileTime(const Tokens& tokens, size_t at, std::string_view text) {
  size_t each = FirstOfLine(tokens, at, text);
  if (tokens[each] == kHash && (tokens[each + 1] == "if" || tokens[each + 1] == "elif")) return true;
  while (each < at && (tokens[each] != "if" || tokens[each + 1] != "constexpr")) ++each;
  return each < at;
}

// What brackets hold, or a name with its qualifiers. It starts at `at` if `step` is 1, and ends there if -1.
std::string OperandAt(const Tokens& tokens, size_t at, int step) {
  if (const size_t partner = tokens.Partner(at); partner != Tokens::kNone)
    return tokens.Text(std::min(at, partner) + 1, std::max(at, partner));
  size_t far = at;
  while (tokens[far + step] == ":" && tokens[far + 2 * step] == ":" && tokens.IsWord(far + 3 * step))
    far += 3 * step;
  return tokens.Text(std::min(at, far), std::max(at, far) + 1);
}

std::string KeyAt(const Tokens& tokens, size_t at) {
  if (tokens[at] == "TILING_KEY_IS") return tokens[at + 1] == "(" ? OperandAt(tokens, at + 1, 1) : "";
  if (tokens.Spell(at + 1, "==")) return OperandAt(tokens, at + 3, 1);
  return at >= 3 && tokens.Spell(at - 2, "==") ? OperandAt(tokens, at - 3, -1) : "";
}

// Whether the key is a parameter of the macro that its line defines.
bool IsMacroParameter(const Tokens& tokens, size_t at, std::string_view text, const std::string& key) {
  const size_t first = FirstOfLine(tokens, at, text);
  if (tokens[first + 1] != "define" || tokens[first + 3] != "(") return false;
  for (size_t each = first + 4; each < std::min(at, tokens.Partner(first + 3)); ++each) {
    if (tokens[each] == key) return true;
  }
  return false;
}

std::string_view FunctionAfter(const Tokens& tokens, size_t at) {
  for (; at < tokens.size() && tokens[at] != ";"; ++at) {
    if (tokens[at] != "(") continue;
    if (tokens[at - 1] != "__attribute__" || tokens.Partner(at) == Tokens::kNone) return tokens[at - 1];
    at = tokens.Partner(at);
  }
  return {};
}

}  // namespace

void SourceScan::Add(const fs::path& file, const Paths& folders) {
  if (!seen_.insert(fs::weakly_canonical(file)).second) return;
  const std::string text =
      ReplaceAll(ReplaceAll(ReplaceAll(ReadFile(file), "\r\n", "\n"), "\\\n", " "), "#", kHash);
  const Tokens tokens(text);
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens.IsWord(at)) continue;
    const std::string_view word = tokens[at];
    words.emplace(word);
    if (word == "define" && tokens[at - 1] == kHash) macros.emplace(tokens[at + 1]);
    if (word == "__global__") kernels.emplace(FunctionAfter(tokens, at));
    if (word == "aclnnStatus" && tokens[at + 2] == "(") declared.emplace(tokens[at + 1]);
    if (word == "TILING_KEY_IS" || word == "TILING_KEY_VAR") {
      needs_constant_key = needs_constant_key || IsTestedAtCompileTime(tokens, at, text);
      if (const std::string key = KeyAt(tokens, at); !key.empty() && !IsMacroParameter(tokens, at, text, key))
        keys.insert(key);
    }
    if ((word != "include" && word != "define") || tokens[at - 1] != kHash) continue;
    // A macro may name the file. Where that comes from a flag, the file could use any dtype.
    if (word == "include" && tokens.IsWord(at + 1)) words.insert({"DTYPE_", "ORIG_DTYPE_"});
    const std::string name = IncludedAt(tokens, word == "include" ? at + 1 : at + 2);
    Paths places = {file.parent_path()};
    places.insert(places.end(), folders.begin(), folders.end());
    std::error_code unusable;
    const auto place = std::ranges::find_if(
        places, [&](const fs::path& each) { return fs::is_regular_file(each / name, unusable); });
    if (place == places.end()) continue;
    used_folders.insert(*place);
    Add(*place / name, folders);
  }
}

}  // namespace foothill::cli
