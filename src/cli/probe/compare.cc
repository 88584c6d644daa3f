// `foothill probe --compare`: makes the recorded calls here, as the recorded chip, and lists what differs.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "cli/probe/program.h"
#include "cli/probe/recording.h"
#include "cli/temporary_folder.h"

namespace foothill::cli {
namespace {

ProbeRecording RecordHere(const ProbeRecording& device, const std::string& path) {
  const TemporaryFolder folder("probe");
  std::string calls;
  for (const RecordedCall& each : device.calls) calls += each.call + "\n";
  WriteIfChanged(folder.path / "calls.txt", calls);
  WriteIfChanged(folder.path / "probe.cpp", ProbeSource());
  const Words compile = Joined({Compiler(),
                                ToolkitIncludes(),
                                {folder.path / "probe.cpp", "-o", folder.path / "probe"},
                                ToolkitLibraries(),
                                {"-ldl"}});
  if (RunProgram(compile) != 0) Fail(ACL_ERROR_FAILURE, "could not build the probe; the cause is above");
  setenv("FOOTHILL_SOC", device.chip->name, 1);
  setenv("FOOTHILL_REFUSE", "strict", 1);
  unsetenv("FOOTHILL_CHECK");
  std::string output;
  if (RunProgram({folder.path / "probe", folder.path / "here.json", folder.path / "calls.txt"}, output) != 0)
    Fail(ACL_ERROR_PARSE_FILE, "the calls of {} cannot be made: {}", path, Trim(output));
  return ReadRecording(folder.path / "here.json");
}

std::string OutcomeText(int status) {
  return status == 0                             ? "takes"
         : status == RecordedCall::kCrashed      ? "crashes or hangs on"
         : status == RecordedCall::kNotInLibrary ? "has no such function for"
                                                 : Format("returns {} for", status);
}

// Which status refuses a dtype is left aside, since it depends on the order of an operator's checks.
std::vector<std::string> DifferencesInDTypes(const RecordedCall& device, const RecordedCall& here) {
  std::map<std::pair<int, int>, Words> by_statuses;
  for (const auto& [dtype, status] : here.statuses) {
    const int on_device = device.statuses.at(dtype);
    if ((on_device == 0) != (status == 0)) by_statuses[{on_device, status}].push_back(dtype);
  }
  std::vector<std::string> lines;
  lines.reserve(by_statuses.size());
  for (const auto& [statuses, dtypes] : by_statuses)
    lines.push_back(Format("the device {} {}; Foothill {} that", OutcomeText(statuses.first), Join(dtypes),
                           OutcomeText(statuses.second)));
  return lines;
}

std::vector<std::string> DifferencesInCall(const RecordedCall& device, const RecordedCall& here) {
  const int on_device = device.statuses.at("");
  if (const int status = here.statuses.at(""); on_device != status)
    return {Format("the device {} it; Foothill {} it", OutcomeText(on_device), OutcomeText(status))};
  const double tolerance = device.call.find("~>") != std::string::npos ? 1e-4 : 0;
  const auto agree = [&](const std::string& a, const std::string& b) {
    const double x = std::strtod(a.c_str(), nullptr);
    const double y = std::strtod(b.c_str(), nullptr);
    return a == b || (std::isfinite(y) && std::abs(x - y) < tolerance * std::max(std::abs(y), 0.01));
  };
  if (std::ranges::equal(device.values, here.values, agree)) return {};
  return {Format("the device gives [{}]; Foothill gives [{}]", Join(device.values), Join(here.values))};
}

}  // namespace

int CompareProbe(const std::string& recording) {
  const ProbeRecording device = ReadRecording(recording);
  const ProbeRecording here = RecordHere(device, recording);
  std::string report;
  size_t differing = 0;
  for (size_t index = 0; index < device.calls.size(); ++index) {
    const RecordedCall& theirs = device.calls[index];
    const RecordedCall& ours = here.calls.at(index);
    const bool is_unknown = ours.statuses.begin()->second == RecordedCall::kNotInLibrary;
    if (!is_unknown && !std::ranges::equal(theirs.statuses, ours.statuses,
                                           [](const auto& a, const auto& b) { return a.first == b.first; }))
      Fail(ACL_ERROR_PARSE_FILE, "{} is damaged: call {} does not have a status for each of its dtypes",
           recording, index + 1);
    const Words lines = is_unknown                   ? Words{"Foothill has no such operator"}
                        : ours.statuses.contains("") ? DifferencesInCall(theirs, ours)
                                                     : DifferencesInDTypes(theirs, ours);
    if (lines.empty()) continue;
    ++differing;
    report += Format("{}{}\n    {}\n", theirs.call, theirs.about.empty() ? "" : "  # " + theirs.about,
                     Join(lines, "\n    "));
  }
  std::cout << report
            << Format("Foothill differs from this {} in {} of {} calls.\n", device.chip->name, differing,
                      device.calls.size());
  return differing > 0 ? 1 : 0;
}

}  // namespace foothill::cli
