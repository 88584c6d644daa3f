// Findings as JSON. Each checked process appends its own to a journal as they come, a line each, so that they
// outlive a crash; `foothill check` gathers them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "check/report/finding.h"

namespace foothill::check {

inline constexpr int kReportVersion = 1;

// That a process is being checked.
std::string StartEntry();
// python/pytest_foothill reads these two as well. `owner` is the number of the process that runs the test.
std::string FindingEntry(const Finding& finding, const std::string& owner);
// That it has come `more` times since its last entry.
std::string RepeatEntry(const Finding& finding, uint64_t more, const std::string& owner);

struct Journal {
  int process_count = 0;
  int damaged_count = 0;  // of lines, as a full disk leaves them
  std::vector<Finding> findings;
};

// Folds the repeats of all processes.
Journal ReadJournal(const std::filesystem::path& path);

// What `--json` writes.
std::string JsonReport(const Journal& journal, std::span<const std::string> command, int program_status);

}  // namespace foothill::check
