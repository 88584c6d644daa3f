// The outputs of `foothill profile`. docs/guide/profiling.md describes the report, from which the others are
// made.
#pragma once

#include <string>
#include <vector>

#include "base/system/json.h"
#include "trace/profile/journal.h"

namespace foothill::cli {

using Report = nlohmann::ordered_json;

inline constexpr int kReportVersion = 1;
inline constexpr const char* kEstimateNote =
    "Every time is an estimate by a model of the chip. Nothing was measured on an NPU.";

// Its kernels are in the order of the profile's.
Report MakeReport(const profile::Profile& profile, const std::vector<std::string>& command, int status);
// For one kernel, the largest gain first.
Report AdviceFor(const profile::KernelProfile& kernel);

std::string TerminalTable(const Report& report);
std::string HtmlPage(const Report& report, const profile::Profile& profile);
std::string PerfettoTrace(const profile::Profile& profile);

// "add.cpp:12", or where there are no lines "app+0x1234".
std::string PlaceText(const std::string& file, int line);
// To the nanosecond.
double Microseconds(double cycles, const profile::LaunchRecord& launch);
// To four places, and 0 of nothing.
double ShareOf(int64_t part, int64_t whole);
// "12%"
std::string PercentText(double share);

}  // namespace foothill::cli
