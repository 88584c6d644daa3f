// The files of a new operator project, made from the templates in share/foothill.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace foothill::cli {

class ProjectFiles {
 public:
  using Replacements = std::map<std::string, std::string>;

  // Adds the files of a template, over those of the same names. Each key is replaced in names and texts, and
  // what takes its place is not looked at again. A name that starts with "dot." is a hidden one.
  void Add(const char* template_name, const Replacements& replacements);

  // CMake files and build.sh. `units` are names for AddConfig, with ; between.
  void AddBuildFiles(const std::string& units, bool has_installer);

  // For clangd, until a build tells it more. `tiling_type` is what GET_TILING_DATA declares.
  void AddEditorFiles(const std::string& tiling_type);

  // Throws, with nothing written, if a file is there with other contents.
  void WriteTo(const std::filesystem::path& folder) const;

  std::map<std::string, std::string> files;
};

// Whether C++, the kernel language or a definition's base class uses this name, which is in snake case.
bool IsReservedOperatorName(const std::string& entry);

}  // namespace foothill::cli
