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

bool IsTestedAtCompileTime(const Tokens& tokens, size_t at, std::string_view text) {
  const size_t offset = tokens[at].data() - text.data();
  const char* const line = text.data() + (text.rfind('\n', offset) + 1);
  for (size_t before = at; before > 0 && tokens[before].data() > line; --before) {
    const bool is_test = tokens[before] == "if" || tokens[before] == "elif";
    if (is_test && (tokens[before - 1] == kHash || tokens[before + 1] == "constexpr")) return true;
    if (tokens[before - 1] == "if" && tokens[before] == "constexpr") return true;
  }
  return false;
}

// A word, or what brackets hold.
std::string OperandAt(const Tokens& tokens, size_t at) {
  const size_t partner = tokens.Partner(at);
  return partner == Tokens::kNone ? std::string(tokens[at])
                                  : tokens.Text(std::min(at, partner) + 1, std::max(at, partner));
}

std::string KeyAt(const Tokens& tokens, size_t at) {
  if (tokens[at] == "TILING_KEY_IS") return tokens[at + 1] == "(" ? OperandAt(tokens, at + 1) : "";
  if (tokens.Spell(at + 1, "==")) return OperandAt(tokens, at + 3);
  return at >= 3 && tokens.Spell(at - 2, "==") ? OperandAt(tokens, at - 3) : "";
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
      if (const std::string key = KeyAt(tokens, at); !key.empty()) keys.insert(key);
    }
    if (word != "include" || tokens[at - 1] != kHash) continue;
    const std::string name = IncludedAt(tokens, at + 1);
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
