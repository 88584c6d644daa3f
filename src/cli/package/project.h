// The source files of an operator project.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "cli/package/source_scan.h"

namespace foothill::cli {

// Every path is absolute, and every list sorted.
struct Project {
  // Throws unless each of the options' projects has an op_host folder with sources, or they list the sources.
  explicit Project(const BuildOptions& options);

  // The operator folder that has the file.
  fs::path FolderOf(const fs::path& file) const;

  // `part` is "op_host" or "op_kernel".
  SourceScan Scan(const fs::path& file, const char* part) const;
  Words IncludeFlags(const fs::path& file, const char* part) const;
  // Where that file's #include lines are looked up.
  Paths IncludeFolders(const fs::path& file) const;

  Paths roots;
  Paths folders;  // each has op_host, op_kernel or both
  Paths host_sources;
  Paths api_sources;  // hand-written op_api, and AI CPU kernels
  Paths api_headers;
  Paths kernel_sources;
  Paths programs;  // examples and tests

 private:
  void AddListedSources(const BuildOptions& options);
  void FindFolders(const fs::path& folder, const fs::path& output, int depth);
  void AddSources(const fs::path& folder);
  // Those to try after the system's: the folder above the project, and the same part of the operators beside
  // it, since the vendor's build copies all kernels into one folder.
  Paths LastResortFolders(const char* part) const;

  Paths given_includes_;
  Paths flagged_includes_;  // in --flags
};

// As short as it can be for the user, who is in the current folder.
std::string Shown(const fs::path& path);

}  // namespace foothill::cli
