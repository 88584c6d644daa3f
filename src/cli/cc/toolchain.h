// The user's compiler, and the flags that point it at this toolkit.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

using Words = std::vector<std::string>;

inline void Append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

inline Words Joined(std::initializer_list<Words> parts) {
  Words all;
  for (const Words& part : parts) Append(all, part);
  return all;
}

// As a compiler splits them: at spaces, but for quotes and backslashes.
Words SplitWords(std::string_view text);

// With the words of the file in place of each @FILE.
Words WithResponseFilesRead(const Words& words);

// From FOOTHILL_CXX or CXX, which may have several words, such as "ccache g++".
Words Compiler();

// Throws, with what to do about it, if that compiler is missing or too old.
void RequireCompiler();

// For CMake, which puts its compiler's N words after a launcher's: if the first word is --compiler-words=N,
// the next N become the Compiler(), and the rest are returned.
Words WithCompilerTaken(const Words& words);

// That compiler's own objcopy, ar or the like.
std::string ToolOfCompiler(const char* name);
// For code that is loaded beside another build of itself, or whose names are made local. `version` is what
// the compiler prints for --version.
Words NoUniqueSymbols(std::string_view version);

std::filesystem::path ThisProgram();
std::filesystem::path ToolkitRoot();
Words ToolkitIncludes();
// At link time and at run time.
Words SearchForLibraries(const std::filesystem::path& folder);
Words ToolkitLibraries();

}  // namespace foothill::cli
