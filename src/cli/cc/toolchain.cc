#include "cli/cc/toolchain.h"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "base/util/integer.h"

namespace foothill::cli {

namespace fs = std::filesystem;

Words SplitWords(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = '\0';
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool separates = quote == '\0' && Trim({&letter, 1}).empty();
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (letter == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote != '\0' ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != '\0' ? '\0' : letter;
    } else if (in_word) {
      words.back() += letter;
    }
  }
  return words;
}

namespace {

constexpr uint64_t kLargestResponseFiles = 16 * kMiB;

// `room` is how much more of them may be read, since files that name each other twice grow without end.
Words Expanded(const Words& words, uint64_t& room, int depth) {
  constexpr uint64_t kCostOfAFile = 4 * kKiB;
  if (depth > 16) Fail(ACL_ERROR_INVALID_PARAM, "response files are nested more than 16 deep");
  Words all;
  for (const std::string& word : words) {
    if (std::error_code unusable; !word.starts_with("@") || !fs::exists(word.substr(1), unusable)) {
      all.push_back(word);
      continue;
    }
    const std::string text = ReadFile(word.substr(1), kLargestResponseFiles);
    const uint64_t cost = std::max<uint64_t>(text.size(), kCostOfAFile);
    if (cost > room)
      Fail(ACL_ERROR_INVALID_PARAM, "{}: response files add up to more than {}", word,
           SizeText(kLargestResponseFiles));
    room -= cost;
    Append(all, Expanded(SplitWords(text), room, depth + 1));
  }
  return all;
}

}  // namespace

Words WithResponseFilesRead(const Words& words) {
  uint64_t room = kLargestResponseFiles;
  return Expanded(words, room, 0);
}

Words Compiler() {
  for (const char* variable : {"FOOTHILL_CXX", "CXX"}) {
    const char* value = std::getenv(variable);
    // With CXX="foothill cc" we would call ourselves.
    if (value == nullptr || Trim(value).empty() || Trim(value).ends_with("foothill cc")) continue;
    return fs::exists(value) ? Words{value} : SplitWords(value);
  }
  return {"c++"};
}

void RequireCompiler() {
  constexpr const char* kAdvice = "install a C++ compiler such as g++, or name one in FOOTHILL_CXX or CXX";
  std::string output;
  try {
    // The header knows the oldest versions.
    const fs::path header = ToolkitRoot() / "include" / "foothill" / "compiler.h";
    if (RunProgram(Joined({Compiler(),
                           {"-x", "c++", "-std=gnu++17", "-fsyntax-only", "-include", header, "/dev/null"}}),
                   output) == 0)
      return;
  } catch (const Error& error) {
    Fail(ACL_ERROR_FAILURE, "{}; {}", error.what(), kAdvice);
  }
  const size_t rule = output.find("Foothill needs");
  if (rule == std::string::npos)
    Fail(ACL_ERROR_FAILURE, "\"{}\" cannot compile C++17; {}{}", Join(Compiler(), " "), kAdvice,
         output.empty() ? "" : Format(". It says:\n{}", Trim(output)));
  Fail(ACL_ERROR_FAILURE, "\"{}\" is too old: {}; name a newer compiler in FOOTHILL_CXX or CXX",
       Join(Compiler(), " "), output.substr(rule, output.find('"', rule) - rule));
}

Words WithCompilerTaken(const Words& words) {
  constexpr std::string_view kOption = "--compiler-words=";
  if (words.empty() || !words[0].starts_with(kOption)) return words;
  const size_t count = std::strtoul(words[0].c_str() + kOption.size(), nullptr, 10);
  if (count == 0 || count >= words.size())
    Fail(ACL_ERROR_INVALID_PARAM, "{} has no such compiler after it", words[0]);
  std::string compiler;
  for (const std::string& word : std::span(words).subspan(1, count))
    compiler += Format("\"{}\" ", ReplaceAll(ReplaceAll(word, "\\", "\\\\"), "\"", "\\\""));
  setenv("FOOTHILL_CXX", compiler.c_str(), 1);
  return {words.begin() + static_cast<ptrdiff_t>(count) + 1, words.end()};
}

std::string ToolOfCompiler(const char* name) {
  return std::string(Trim(OutputOf(Joined({Compiler(), {Format("-print-prog-name={}", name)}}))));
}

Words NoUniqueSymbols(std::string_view version) {
  return version.find("clang") == std::string_view::npos ? Words{"-fno-gnu-unique"} : Words{};
}

fs::path ThisProgram() { return fs::read_symlink("/proc/self/exe"); }

fs::path ToolkitRoot() { return ThisProgram().parent_path().parent_path(); }

Words ToolkitIncludes() {
  return {"-isystem", ToolkitRoot() / "include", "-isystem", ToolkitRoot() / "include" / "aclnn"};
}

Words SearchForLibraries(const fs::path& folder) {
  return {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder};
}

Words ToolkitLibraries() {
  return Joined(
      {SearchForLibraries(ToolkitRoot() / "lib64"), {"-lopapi", "-lnnopbase", "-lascendcl", "-pthread"}});
}

}  // namespace foothill::cli
