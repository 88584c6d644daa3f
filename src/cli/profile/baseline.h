// An earlier report, which `foothill profile --baseline` holds the estimates to.
#pragma once

#include <map>
#include <string>

#include "cli/profile/report.h"

namespace foothill::cli {

class Baseline {
 public:
  // Throws, with the cause, unless the file is a report with estimates.
  explicit Baseline(const std::string& path);

  // Throws if it has no kernel on this chip.
  void CheckChip(const std::string& chip) const;

  struct Verdict {
    std::string text;
    bool passes = true;
  };
  // `most_growth` is a share.
  Verdict Judge(const Report& report, double most_growth) const;

 private:
  struct Entry {
    double microseconds;
    std::string costs;
  };

  void ReadKernels(const Report& report);

  std::string path_;
  std::map<std::pair<std::string, std::string>, Entry> kernels_;  // by chip and name
};

}  // namespace foothill::cli
