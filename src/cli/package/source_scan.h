// What a source and the project's headers mention, found without preprocessing, so under any #if.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace foothill::cli {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

struct SourceScan {
  // Follows #include lines into `folders`. Throws if a file is too large or too deeply nested.
  void Add(const fs::path& file, const Paths& folders);
  // The same for a text that stands in `folder`.
  void AddText(std::string_view source, const fs::path& folder, const Paths& folders);

  bool Mentions(const std::string& word) const { return words.contains(word); }
  const std::set<fs::path>& files() const { return seen_; }

  std::set<std::string> words;
  std::set<std::string> macros;
  std::set<fs::path> used_folders;      // where an #include was found
  std::set<std::string> kernels;        // functions with __global__
  std::set<std::string> plain_kernels;  // those that are no templates
  // Of the kernels that are templates, the type of each parameter; "" where that is itself a type.
  std::map<std::string, std::vector<std::string>> template_parameters;
  std::set<std::string> declared;   // functions that return aclnnStatus
  std::set<std::string> keys;       // the expressions that the tiling key is compared with
  bool needs_constant_key = false;  // it is tested in #if or `if constexpr`

 private:
  // A file's name, and the folder of the file that has it.
  using Inclusion = std::pair<std::string, fs::path>;

  struct Macro {
    std::vector<Inclusion> files;    // that its values would name in an #include
    std::vector<std::string> words;  // in its values
  };

  void Scan(std::string_view source, const fs::path& folder);
  void ScanFile(const fs::path& file);
  void IncludeByMacro(const std::string& name);
  void FollowInclusions(const Paths& folders);

  std::set<fs::path> seen_;
  std::vector<Inclusion> pending_;
  // A macro's file is read only if an #include has the macro, since it may as well be data.
  std::map<std::string, Macro> unincluded_macros_;
  std::set<std::string> included_macros_;
};

}  // namespace foothill::cli
