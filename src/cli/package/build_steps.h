// Runs compilers in parallel, and only where something has changed.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/util/function_ref.h"
#include "cli/package/project.h"

namespace foothill::cli {

struct BuildStep {
  std::string description;
  fs::path output;
  std::vector<Words> commands;
  // Beside the headers, which the compiler is asked for.
  Paths inputs;
  Paths more_outputs{};
  bool reads_headers = true;  // the first command is then a compiler's, with "-o" and the output
};

// The objects and libraries that flags name, as far as they lie outside the system's folders.
Paths FilesNamedBy(const Words& flags);

// Of -D and --flags, for any source.
Words UserFlags(const BuildOptions& options);
// What `foothill cc` gets beside those.
Words KernelFlags(const BuildOptions& options);

// "3f2a...": for telling texts apart, and no defence against anybody.
std::string Fingerprint(std::string_view text);

// A step runs unless its commands, the toolchain, its outputs and the contents of all that it would read are
// as they were when it last succeeded. Contents and not times, so that a checkout or an edit within the same
// second is seen right. The preprocessor says each time which headers it would read, since that also depends
// on the folder, on the environment, and on files that were not there before.
class StepRunner {
 public:
  explicit StepRunner(const BuildOptions& options);

  // The steps do not depend on each other. After a failure no more start, and it throws.
  void Run(const char* stage, const std::vector<BuildStep>& steps);

  Words NoUniqueSymbols() const { return cli::NoUniqueSymbols(compiler_version_); }

  int steps_run() const { return steps_run_; }

 private:
  std::string FingerprintOf(const fs::path& file);
  bool HasChangedSinceRead(const Paths& files);
  std::optional<std::string> StateOf(const BuildStep& step, Paths& files);
  bool Update(const BuildStep& step, FunctionRef<void()> announce, std::string& output);

  const int jobs_;
  const bool is_quiet_;
  const std::string compiler_version_;
  const std::string toolchain_;
  int steps_run_ = 0;
  std::mutex mutex_;
  std::map<fs::path, std::string> fingerprints_;  // of files, as this run first saw them
};

}  // namespace foothill::cli
