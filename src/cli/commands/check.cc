// foothill check
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <iostream>

#include "base/settings.h"
#include "base/util/error.h"
#include "check/report/filters.h"
#include "check/report/journal.h"
#include "cli/commands/commands.h"
#include "cli/commands/observed_program.h"
#include "cli/commands/sarif.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

class JournalFile {
 public:
  JournalFile() : path_(fs::absolute(fs::temp_directory_path() / "foothill-check-XXXXXX")) {
    const int file = mkstemp(path_.data());
    if (file < 0) Fail(ACL_ERROR_FAILURE, "cannot make a file in {}", fs::temp_directory_path().string());
    close(file);
  }
  ~JournalFile() { unlink(path_.c_str()); }
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Each is read here first, so that a bad one is refused before the program starts.
void PassOnFilters(const CheckOptions& options) {
  const std::string disabled = Join(options.disabled, ",");
  check::ParseKinds(disabled, "--disable");
  check::ParseKinds(VariableText("FOOTHILL_CHECK_DISABLE"), "FOOTHILL_CHECK_DISABLE");
  setenv("FOOTHILL_CHECK_DISABLE", Format("{},{}", VariableText("FOOTHILL_CHECK_DISABLE"), disabled).c_str(),
         1);
  const std::string file =
      options.suppressions.empty() ? VariableText("FOOTHILL_CHECK_SUPPRESSIONS") : options.suppressions;
  if (file.empty()) return;
  [[maybe_unused]] const check::Suppressions suppressions(file);
  if (!fs::is_regular_file(file))
    Fail(ACL_ERROR_INVALID_PARAM, "{} must be a regular file, since each process reads it", file);
  setenv("FOOTHILL_CHECK_SUPPRESSIONS", fs::absolute(file).c_str(), 1);
}

}  // namespace

int ListChecks() {
  for (const check::KindInfo& kind : check::kKinds)
    std::cout << std::left << std::setw(20) << kind.name << std::setw(9) << NameOf(kind.severity)
              << kind.meaning << '\n';
  return 0;
}

int CheckProgram(const CheckOptions& options) {
  PassOnFilters(options);
  if (!ChipsOfOption(options.chips).empty())
    setenv("FOOTHILL_CHECK_CHIPS", Join(options.chips, ",").c_str(), 1);
  CheckRunnable(options.command[0]);
  for (const std::string& report : {options.json, options.sarif}) {
    if (!report.empty()) CheckWritable(report);
  }
  const bool is_strict = options.is_strict || Lowercase(VariableText("FOOTHILL_CHECK")) == "strict";
  const JournalFile file;
  setenv("FOOTHILL_CHECK", "1", 1);
  setenv("FOOTHILL_CHECK_JOURNAL", file.path().c_str(), 1);
  // These two are the pytest plugin's.
  setenv("FOOTHILL_CHECK_FAILS_ON", is_strict ? "error,warning" : "error", 1);
  unsetenv("FOOTHILL_CHECK_OWNER");
  // The handler of a protection fault allocates. That is safe, since the fault is never inside the allocator.
  setenv("TSAN_OPTIONS", Format("report_signal_unsafe=0 {}", VariableText("TSAN_OPTIONS")).c_str(), 1);
  const int status = RunObserved(options.command);
  const check::Journal journal = check::ReadJournal(file.path());
  if (journal.process_count == 0) {
    WarnOfNoUse("check", options.command[0]);
  } else {
    std::cerr << check::Summary(journal.findings);
  }
  if (!options.json.empty()) WriteReport(options.json, check::JsonReport(journal, options.command, status));
  if (!options.sarif.empty()) WriteReport(options.sarif, SarifReport(journal, options.command, status));
  if (journal.damaged_count > 0)
    std::cerr << Format(
        "foothill check: error: findings may be lost, because {} is damaged; is its disk full?\n",
        file.path());
  return status != 0
             ? status
             : static_cast<int>(journal.damaged_count > 0 || check::AnyFails(journal.findings, is_strict));
}

}  // namespace foothill::cli
