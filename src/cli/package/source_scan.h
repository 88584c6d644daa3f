// What a source and the project's headers mention, found without preprocessing, so under any #if.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace foothill::cli {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

struct SourceScan {
  // Follows #include lines into `folders`.
  void Add(const fs::path& file, const Paths& folders);

  bool Mentions(const std::string& word) const { return words.contains(word); }

  std::set<std::string> words;
  std::set<std::string> macros;
  std::set<fs::path> used_folders;  // where an #include was found
  std::set<std::string> kernels;    // functions with __global__
  std::set<std::string> declared;   // functions that return aclnnStatus
  std::set<std::string> keys;       // the expressions that the tiling key is compared with
  bool needs_constant_key = false;  // it is tested in #if or `if constexpr`

 private:
  std::set<fs::path> seen_;
};

}  // namespace foothill::cli
