// foothill profile. The program appends its launches to a journal; this sums them up and writes the outputs.
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <optional>
#include <span>

#include "base/settings.h"
#include "base/system/files.h"
#include "cli/commands/commands.h"
#include "cli/commands/observed_program.h"
#include "cli/profile/baseline.h"
#include "cli/temporary_folder.h"
#include "trace/profile/costs/costs.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPageName = "profile.html";
constexpr const char* kPipeTraceName = "trace.json";

// All that can be refused is, before the program runs or a file changes.
void CheckOutputs(const ProfileOptions& options) {
  fs::path existing = fs::absolute(options.output);
  while (!fs::exists(existing)) existing = existing.parent_path();
  if (!fs::is_directory(existing) || access(existing.c_str(), W_OK) != 0)
    Fail(ACL_ERROR_INVALID_PARAM, "cannot write into the folder {}", options.output);
  if (fs::exists(options.output)) {
    for (const char* name : {kPageName, kPipeTraceName}) CheckWritable(fs::path(options.output) / name);
  }
  const auto is_same = [](const fs::path& one, const fs::path& other) {
    return !one.empty() && !other.empty() &&
           fs::weakly_canonical(fs::absolute(one) / "") == fs::weakly_canonical(fs::absolute(other) / "");
  };
  const bool waits_for_folder =
      !fs::exists(options.output) && is_same(fs::path(options.json).parent_path(), options.output);
  if (!options.json.empty() && !waits_for_folder) CheckWritable(options.json);
  // The inputs come first.
  const std::pair<const char*, fs::path> files[] = {{"the baseline", options.baseline},
                                                    {"the costs", GetSettings().cost_file},
                                                    {"the page", fs::path(options.output) / kPageName},
                                                    {"the trace", fs::path(options.output) / kPipeTraceName},
                                                    {"--json", options.json}};
  for (size_t output = 2; output < std::size(files); ++output) {
    for (const auto& [other, path] : std::span(files).first(output)) {
      if (is_same(path, files[output].second))
        Fail(ACL_ERROR_INVALID_PARAM, "{} would overwrite {}, {}", files[output].first, other, path.string());
    }
  }
}

// Gives the chip, if that is settled before the program starts.
const Chip* PassOnSettings(const ProfileOptions& options) {
  if (!options.chip.empty()) setenv("FOOTHILL_SOC", ChipNamed(options.chip, "--chip").name, 1);
  if (!options.costs.empty()) setenv("FOOTHILL_PROFILE_COSTS", fs::absolute(options.costs).c_str(), 1);
  const Settings& settings = GetSettings();
  [[maybe_unused]] const profile::Costs costs(*settings.chip, settings.cost_file);
  if (!settings.cost_file.empty() && !fs::is_regular_file(settings.cost_file))
    Fail(ACL_ERROR_INVALID_PARAM, "{} must be a regular file, since each process reads it",
         settings.cost_file);
  return std::getenv("FOOTHILL_SOC") != nullptr ? settings.chip : nullptr;
}

}  // namespace

int ProfileProgram(const ProfileOptions& options) {
  if (!(options.most_growth_percent >= 0))
    Fail(ACL_ERROR_INVALID_PARAM, "--max-growth is {}, but must be a percentage of 0 or more",
         options.most_growth_percent);
  const Chip* chip = PassOnSettings(options);
  std::optional<Baseline> baseline;
  if (!options.baseline.empty()) baseline.emplace(options.baseline);
  if (baseline && chip != nullptr) baseline->CheckChip(chip->name);
  CheckOutputs(options);

  // Python loses the status while it ignores SIGCHLD. It has its options checked before its journal starts.
  const auto confirm = [&] {
    if (!options.journal.empty()) std::cout << "foothill: passed\n";
    return 0;
  };
  if (!options.journal.empty() && fs::is_empty(options.journal)) return confirm();

  const TemporaryFolder folder("profile");
  const bool runs_program = options.journal.empty();
  const std::string journal = runs_program ? fs::absolute(folder.path / "journal").string() : options.journal;
  int status = 0;
  if (runs_program) {
    CheckRunnable(options.command[0]);
    WriteIfChanged(journal, "");
    setenv("FOOTHILL_PROFILE_JOURNAL", journal.c_str(), 1);
    status = RunObserved(options.command);
  }
  const profile::Profile profile = profile::ReadJournal(journal);
  const Report report = MakeReport(profile, options.command, status);
  const Baseline::Verdict verdict =
      baseline ? baseline->Judge(report, options.most_growth_percent / 100) : Baseline::Verdict{};

  const fs::path page = fs::path(options.output) / kPageName;
  const fs::path trace = fs::path(options.output) / kPipeTraceName;
  WriteIfChanged(page, HtmlPage(report, profile));
  WriteIfChanged(trace, PerfettoTrace(profile));
  if (!options.json.empty()) WriteReport(options.json, JsonText(report, 1) + '\n');
  if (profile.has_process) {
    std::cerr << TerminalTable(report);
  } else {
    WarnOfNoUse("profile", options.command.at(0));
  }
  if (runs_program)
    std::cerr << Format("\nfoothill profile: wrote {}, and {} for Perfetto\n", page.string(), trace.string());
  std::cerr << verdict.text;
  return status != 0 ? status : verdict.passes ? confirm() : 1;
}

}  // namespace foothill::cli
