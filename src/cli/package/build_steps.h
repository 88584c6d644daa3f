// Runs compilers in parallel, and only where something has changed.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cli/package/project.h"

namespace foothill::cli {

struct BuildStep {
  std::string description;
  fs::path output;
  std::vector<Words> commands;
  // Beside those in DependencyFile(output), which a command may write.
  Paths inputs;
};

// The flags that make a compiler write `output` and its DependencyFile.
Words Into(const fs::path& output);
fs::path DependencyFile(const fs::path& output);

// Of -D and --flags.
Words UserFlags(const BuildOptions& options);

// "3f2a...": for telling texts apart, and no defence against anybody.
std::string Fingerprint(std::string_view text);

// A step runs unless its commands, the toolchain and the contents of all that it read are as they were when
// it last succeeded. Contents and not times, so that a checkout or an edit within the same second is seen
// right.
class StepRunner {
 public:
  explicit StepRunner(const BuildOptions& options);

  // The steps do not depend on each other. After a failure no more start, and it throws.
  void Run(const char* stage, const std::vector<BuildStep>& steps);

  // For code that is loaded beside another build of itself, or whose names are made local.
  Words NoUniqueSymbols() const;

  int steps_run() const { return steps_run_; }

 private:
  std::string FingerprintOf(const fs::path& file);
  std::string RecipeOf(const BuildStep& step) const;
  bool IsCurrent(const BuildStep& step);
  bool Execute(const BuildStep& step, std::string& output);

  const int jobs_;
  const bool is_quiet_;
  const std::string compiler_version_;
  const std::string toolchain_;
  int steps_run_ = 0;
  std::mutex mutex_;
  std::map<fs::path, std::string> fingerprints_;  // of files, as this run first saw them
};

}  // namespace foothill::cli
