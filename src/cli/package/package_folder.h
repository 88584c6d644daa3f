// The folder that a build writes: the package itself, and in .foothill/ what makes the next build quick.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/package/project.h"

namespace foothill::cli {

struct PackageContents {
  std::map<std::string, std::string> files;  // by their relative paths
  std::vector<std::string> functions;
};

// Whether a package may have a file of this name.
bool StaysInside(const fs::path& name);

class PackageFolder {
 public:
  // Waits until no other build is using the folder.
  PackageFolder(const fs::path& given, bool is_cached);
  ~PackageFolder();
  PackageFolder(const PackageFolder&) = delete;
  PackageFolder& operator=(const PackageFolder&) = delete;

  const fs::path& path() const { return path_; }
  fs::path scratch() const { return path_ / ".foothill"; }

  // Makes the package consist of these files, and records them in foothill_package.json. A file that is there
  // and is not recorded is the user's: then it throws, with `advice`, and nothing changes. Each file is
  // replaced whole, so a program that has the library loaded goes on. False if all was so already.
  bool Publish(const PackageContents& package, const char* advice = "give -o another folder") const;

  struct Compilation {
    fs::path file;
    Words command;
  };
  // As compile_commands.json, for editors and linters. Those of `projects` whose .clangd asks for it get a
  // copy.
  void Record(const std::vector<Compilation>& compilations, const Paths& projects) const;

 private:
  std::vector<std::string> PublishedFiles(const char* advice) const;
  bool Replace(const std::string& name, const std::string& contents) const;

  bool is_cached_;  // whatever is damaged there may then be replaced
  fs::path path_;
  int lock_ = -1;
};

}  // namespace foothill::cli
