#include "cli/package/source_scan.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/util/error.h"
#include "base/util/integer.h"
#include "cli/cc/declarations.h"
#include "cli/cc/kernel_definitions.h"

namespace foothill::cli {
namespace {

constexpr uint64_t kLargestSource = 64 * kMiB;

// Stands for #, so that directives become tokens.
constexpr std::string_view kHash = "@";

bool StartsLine(const Tokens& tokens, size_t at) {
  return at == 0 || at >= tokens.size() ||
         std::find(tokens[at - 1].end(), tokens[at].begin(), '\n') != tokens[at].begin();
}

size_t FirstOfLine(const Tokens& tokens, size_t at) {
  size_t first = at;
  while (!StartsLine(tokens, first) && at - first < Tokens::kLongestPhrase) --first;
  return first;
}

// The first token from `at` on that starts a line or a directive.
size_t EndOfDirective(const Tokens& tokens, size_t at) {
  while (!StartsLine(tokens, at) &&
         !(tokens[at] == kHash && (tokens[at + 1] == "define" || tokens[at + 1] == "include")))
    ++at;
  return at;
}

// The name of a file that the tokens of [at, end) begin with, or "".
std::string IncludedAt(const Tokens& tokens, size_t at, size_t end) {
  if (at >= end) return "";
  if (tokens[at].size() > 2 && tokens[at].starts_with('"'))
    return std::string(tokens[at].substr(1, tokens[at].size() - 2));
  if (tokens[at] != "<") return "";
  size_t close = at;
  while (close < end && tokens[close] != ">") ++close;
  return tokens.Text(at + 1, close);
}

bool IsTestedAtCompileTime(const Tokens& tokens, size_t at) {
  size_t each = FirstOfLine(tokens, at);
  if (tokens[each] == kHash && (tokens[each + 1] == "if" || tokens[each + 1] == "elif")) return true;
  while (each < at && (tokens[each] != "if" || tokens[each + 1] != "constexpr")) ++each;
  return each < at;
}

// What brackets hold, or a name with its qualifiers. It starts at `at` if `step` is 1, and ends there if -1.
std::string OperandAt(const Tokens& tokens, size_t at, int step) {
  if (const size_t partner = tokens.Partner(at); partner != Tokens::kNone) {
    const auto [open, close] = std::minmax(at, partner);
    return close - open < Tokens::kLongestPhrase ? tokens.Text(open + 1, close) : "";
  }
  size_t far = at;
  for (size_t parts = 0; parts < Tokens::kLongestPhrase && tokens[far + step] == ":" &&
                         tokens[far + 2 * step] == ":" && tokens.IsWord(far + 3 * step);
       ++parts)
    far += 3 * step;
  return tokens.Text(std::min(at, far), std::max(at, far) + 1);
}

std::string KeyAt(const Tokens& tokens, size_t at) {
  if (tokens[at] == "TILING_KEY_IS") return tokens[at + 1] == "(" ? OperandAt(tokens, at + 1, 1) : "";
  if (tokens.Spell(at + 1, "==")) return OperandAt(tokens, at + 3, 1);
  return at >= 3 && tokens.Spell(at - 2, "==") ? OperandAt(tokens, at - 3, -1) : "";
}

// Whether the key is a parameter of the macro that its line defines.
bool IsMacroParameter(const Tokens& tokens, size_t at, const std::string& key) {
  const size_t first = FirstOfLine(tokens, at);
  if (tokens[first + 1] != "define" || tokens[first + 3] != "(") return false;
  for (size_t each = first + 4; each < std::min(at, tokens.Partner(first + 3)); ++each) {
    if (tokens[each] == key) return true;
  }
  return false;
}

std::string_view FunctionAfter(const Tokens& tokens, size_t at) {
  for (++at; at < tokens.size() && tokens[at] != ";" && tokens[at] != "__global__"; ++at) {
    if (tokens[at] != "(") continue;
    if (tokens[at - 1] != "__attribute__" || tokens.Partner(at) == Tokens::kNone) return tokens[at - 1];
    at = tokens.Partner(at);
  }
  return {};
}

std::vector<std::string> TemplateParameterTypes(const Tokens& tokens, size_t open) {
  std::vector<std::string> types;
  for (const ListedParameter& each : ParametersBetween(tokens, open, EndOfTemplateArguments(tokens, open))) {
    const std::string type = tokens.Text(each.begin, each.end - (each.name.empty() ? 0 : 1));
    types.push_back(type == "class" || type == "typename" ? "" : type == "auto" ? "uint64_t" : type);
  }
  return types;
}

}  // namespace

void SourceScan::Add(const fs::path& file, const Paths& folders) {
  ScanFile(file);
  FollowInclusions(folders);
}

void SourceScan::AddText(std::string_view source, const fs::path& folder, const Paths& folders) {
  Scan(source, folder);
  FollowInclusions(folders);
}

void SourceScan::ScanFile(const fs::path& file) {
  if (!seen_.insert(fs::weakly_canonical(file)).second) return;
  const std::string source = ReadFile(file, kLargestSource);
  try {
    Scan(source, file.parent_path());
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", file.string(), ReplaceAll(error.what(), "the source: ", ""));
  }
}

void SourceScan::Scan(std::string_view source, const fs::path& folder) {
  const std::string text = ReplaceAll(ReplaceAll(ReplaceAll(source, "\r\n", "\n"), "\\\n", " "), "#", kHash);
  const Tokens tokens(text);
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens.IsWord(at)) continue;
    const std::string_view word = tokens[at];
    words.emplace(word);
    if (word == "__global__") {
      const std::string& name = *kernels.emplace(FunctionAfter(tokens, at)).first;
      if (const size_t open = TemplateParametersBefore(tokens, at); open == Tokens::kNone) {
        plain_kernels.insert(name);
      } else if (tokens[open + 1] != ">") {
        template_parameters[name] = TemplateParameterTypes(tokens, open);
      }
    }
    if (word == "aclnnStatus" && tokens[at + 2] == "(") declared.emplace(tokens[at + 1]);
    if (word == "TILING_KEY_IS" || word == "TILING_KEY_VAR") {
      needs_constant_key = needs_constant_key || IsTestedAtCompileTime(tokens, at);
      if (const std::string key = KeyAt(tokens, at); !key.empty() && !IsMacroParameter(tokens, at, key))
        keys.insert(key);
    }
    if ((word != "include" && word != "define") || tokens[at - 1] != kHash) continue;
    const size_t end = EndOfDirective(tokens, at + 1);
    const size_t value = word == "include" ? at + 1 : at + 2;
    // An #include line counts as the value of a macro without a name, which is always included.
    const std::string name(word == "define" ? tokens[at + 1] : "");
    Macro& macro = unincluded_macros_[name];
    if (const std::string file = IncludedAt(tokens, value, end); !file.empty()) {
      macro.files.emplace_back(file, folder);
    } else {
      for (size_t each = value; each < end; ++each) {
        if (tokens.IsWord(each)) macro.words.emplace_back(tokens[each]);
      }
    }
    if (word == "define") macros.insert(name);
    // Where the macro comes from a flag, the file could use any dtype.
    if (word == "include" && tokens.IsWord(value)) words.insert({"DTYPE_", "ORIG_DTYPE_"});
    if (word == "include" || included_macros_.contains(name)) IncludeByMacro(name);
  }
}

void SourceScan::IncludeByMacro(const std::string& name) {
  for (std::vector<std::string> names = {name}; !names.empty();) {
    included_macros_.insert(names.back());
    const auto node = unincluded_macros_.extract(names.back());
    names.pop_back();
    if (node.empty()) continue;
    std::ranges::copy(node.mapped().files, std::back_inserter(pending_));
    std::ranges::copy(node.mapped().words, std::back_inserter(names));
  }
}

void SourceScan::FollowInclusions(const Paths& folders) {
  while (!pending_.empty()) {
    const auto [name, folder] = pending_.back();
    pending_.pop_back();
    Paths places = {folder};
    places.insert(places.end(), folders.begin(), folders.end());
    std::error_code unusable;
    const auto place = std::ranges::find_if(places, [&, &file = name](const fs::path& each) {
      return fs::is_regular_file(each / file, unusable);
    });
    if (place == places.end()) continue;
    used_folders.insert(*place);
    ScanFile(*place / name);
  }
}

}  // namespace foothill::cli
