#include "cli/profile/report.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/util/text.h"
#include "trace/profile/costs/costs.h"

namespace foothill::cli {
namespace {

using profile::Counts;
using profile::Estimate;
using profile::KernelProfile;

// Above this share of the time after the launch, the memory is what holds the pipes up.
constexpr double kSaturatedMemory = 0.9;

Report CountsJson(const Counts& counts, bool has_banks) {
  return {{"instructions", counts.instructions},
          {"bytes", counts.bytes},
          {"operations", counts.operations},
          {"copies", counts.copies},
          {"small_copies", counts.small_copies},
          {"misaligned_copies", counts.misaligned_copies},
          {"smallest_copy", counts.smallest_copy},
          {"largest_copy", counts.largest_copy},
          {"repeats", counts.repeats},
          {"lanes_used", counts.lanes_used},
          {"lanes_offered", counts.lanes_offered},
          {"bank_conflicts", has_banks ? Report(counts.bank_conflicts) : Report()},
          {"scalar_accesses", counts.scalar_accesses}};
}

Report BalanceJson(const profile::Balance& balance) {
  if (balance.cores == 0) return {};
  return {{"cores", balance.cores},
          {"idle_cores", balance.idle_cores},
          {"fewest_instructions", balance.fewest},
          {"most_instructions", balance.most},
          {"evenness", ShareOf(balance.total, balance.most * balance.cores)}};
}

Report EstimateJson(const KernelProfile& kernel, const Counts& counts) {
  const Estimate& sums = kernel.estimate;
  const auto per_launch = [&](int64_t cycles) {
    return Microseconds(static_cast<double>(cycles) / static_cast<double>(kernel.launches), kernel.longest);
  };
  Report busy = Report::object();
  for (const auto& [pipe, cycles] : sums.busy) busy[pipe] = ShareOf(cycles, sums.total);
  const auto busiest = std::ranges::max_element(sums.busy, {}, [](const auto& each) { return each.second; });
  const int64_t body = sums.total - sums.launch;
  // Copies are busy while they wait for the memory, so only computing competes with it for the blame.
  int64_t computing = 0;
  for (const char* pipe : {"S", "V", "M"})
    computing = std::max(computing, sums.busy.contains(pipe) ? sums.busy.at(pipe) : 0);
  const bool is_saturated = ShareOf(sums.bandwidth, body) >= kSaturatedMemory && sums.bandwidth > computing;
  const char* const limit = body <= sums.launch ? "launch" : is_saturated ? "memory" : "pipe";
  return {{"us", per_launch(sums.total)},
          {"total_us", Microseconds(static_cast<double>(sums.total), kernel.longest)},
          {"launch_us", per_launch(sums.launch)},
          {"busy", busy},
          {"bounding_pipe", busiest != sums.busy.end() ? Report(busiest->first) : Report()},
          {"limit", limit},
          {"guessed", ShareOf(sums.guessed, sums.worked)},
          {"roofline",
           {{"operations", counts.operations / kernel.launches},
            {"memory_bytes", sums.memory_bytes / kernel.launches},
            {"memory_us", per_launch(sums.memory_roof)},
            {"compute_us", per_launch(sums.compute_roof)},
            {"reached", ShareOf(std::max(sums.memory_roof, sums.compute_roof), sums.total)}}},
          {"costs", kernel.longest.costs}};
}

Report LongestLaunchJson(const profile::LaunchRecord& launch) {
  const auto time = [&](int64_t cycles) {
    return launch.megahertz > 0 ? Report(Microseconds(static_cast<double>(cycles), launch)) : Report();
  };
  Report cores = Report::array();
  for (const profile::CoreLoad& core : launch.cores) {
    cores.push_back({{"name", core.name},
                     {"instructions", core.instructions},
                     {"bytes", core.bytes},
                     {"estimated_begin_us", time(core.begin)},
                     {"estimated_end_us", time(core.end)}});
  }
  return {{"blocks", launch.blocks},
          {"estimated_us", time(launch.estimate.total)},
          {"vector_cores", BalanceJson(launch.balance[0])},
          {"cube_cores", BalanceJson(launch.balance[1])},
          {"cores", cores}};
}

Report KernelJson(const KernelProfile& kernel) {
  const bool has_estimate = kernel.longest.megahertz > 0;
  const bool has_banks = FindChip(kernel.longest.chip)->family == &kAtlasA2;
  Counts all;
  std::map<std::string, Counts> by_pipe;
  Report lines = Report::array();
  for (const auto& [line, totals] : kernel.lines) {
    if (totals.counts == Counts{}) continue;
    all.Add(totals.counts);
    if (!line.pipe.empty()) by_pipe[line.pipe].Add(totals.counts);
    lines.push_back({{"file", line.file},
                     {"line", line.line},
                     {"function", line.function},
                     {"instruction", line.instruction},
                     {"pipe", line.pipe.empty() ? Report() : Report(line.pipe)},
                     {"counts", CountsJson(totals.counts, has_banks)},
                     {"estimated_cycles", has_estimate ? Report(totals.cycles) : Report()}});
  }
  Report pipes = Report::object();
  for (const auto& [pipe, counts] : by_pipe) pipes[pipe] = CountsJson(counts, has_banks);
  Report peaks = Report::object();
  for (size_t memory = 0; memory < kernel.peak_bytes.size(); ++memory)
    peaks[profile::kStorageNames[memory]] = kernel.peak_bytes[memory];
  return {{"name", kernel.longest.kernel},
          {"chip", kernel.longest.chip},
          {"launches", kernel.launches},
          {"estimate", has_estimate ? EstimateJson(kernel, all) : Report()},
          {"advice", AdviceFor(kernel)},
          {"counts", CountsJson(all, has_banks)},
          {"bytes_in", kernel.bytes_in},
          {"bytes_out", kernel.bytes_out},
          {"peak_bytes", peaks},
          {"pipes", pipes},
          {"lines", lines},
          {"longest_launch", LongestLaunchJson(kernel.longest)}};
}

}  // namespace

Report MakeReport(const profile::Profile& profile, const std::vector<std::string>& command, int status) {
  Report kernels = Report::array();
  for (const KernelProfile& kernel : profile.kernels) kernels.push_back(KernelJson(kernel));
  return {{"format", "foothill profile"}, {"version", kReportVersion}, {"note", kEstimateNote},
          {"command", command},           {"exit_status", status},     {"kernels", kernels}};
}

std::string PlaceText(const std::string& file, int line) {
  return std::filesystem::path(file).filename().string() + (line > 0 ? Format(":{}", line) : "");
}

double Microseconds(double cycles, const profile::LaunchRecord& launch) {
  return std::round(1000 * cycles / launch.megahertz) / 1000;
}

double ShareOf(int64_t part, int64_t whole) {
  return whole > 0 ? std::round(1e4 * static_cast<double>(part) / static_cast<double>(whole)) / 1e4 : 0;
}

std::string PercentText(double share) { return Format("{}%", std::llround(100 * share)); }

}  // namespace foothill::cli
