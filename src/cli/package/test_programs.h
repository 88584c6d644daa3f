// Choosing and running the programs of `foothill test`.
#pragma once

#include <string>
#include <vector>

#include "cli/package/project.h"

namespace foothill::cli {

struct TestProgram {
  fs::path source;
  bool runs_whole = true;  // else only its tests whose names have the filter in them
  fs::path executable{};
};

struct TestPrograms {
  // Those whose path in the project, or one of whose tests, has `filter` in its name. Throws if there is
  // none.
  TestPrograms(const Project& project, const std::string& filter);

  // Throws if any fails.
  void Run(const TestOptions& options) const;

  std::vector<TestProgram> chosen;
  Paths helpers;  // sources with neither main nor tests, which every program is linked with
};

}  // namespace foothill::cli
