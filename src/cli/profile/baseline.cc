#include "cli/profile/baseline.h"

#include <cmath>
#include <set>

#include "base/system/files.h"
#include "base/system/json.h"
#include "base/util/integer.h"

namespace foothill::cli {
namespace {

constexpr uint64_t kLargestBaseline = 64 * kMiB;

std::string TenthsOfPercent(double share) { return Format("{}%", std::round(1000 * share) / 10); }

}  // namespace

Baseline::Baseline(const std::string& path) : path_(path) {
  const std::string text = ReadFile(path, kLargestBaseline);
  try {
    ReadKernels(ParseJson<Report>(text));
  } catch (const Report::exception& error) {
    const std::string_view cause = error.what();  // it starts with an id in brackets
    Fail(ACL_ERROR_PARSE_FILE, "the baseline {} is damaged: {}", path,
         cause.substr(cause.find(' ') + 1, 200));
  } catch (const Error& error) {
    Fail(error.code(), "the baseline {} cannot be used: {}", path, error.what());
  }
}

void Baseline::ReadKernels(const Report& report) {
  if (!report.contains("format") || report["format"] != "foothill profile")
    Fail(ACL_ERROR_PARSE_FILE, "it is not from `foothill profile --json`");
  if (report.at("version") != kReportVersion)
    Fail(ACL_ERROR_PARSE_FILE, "it has version {}, and this release reads version {}",
         JsonText(report["version"]), kReportVersion);
  for (const Report& kernel : report.at("kernels").get_ref<const Report::array_t&>()) {
    const std::string name = kernel.at("name");
    const std::string chip = kernel.at("chip");
    const Report& estimate = kernel.at("estimate");
    if (estimate.is_null())
      Fail(ACL_ERROR_PARSE_FILE, "it is for {}, which has counts but no estimate", chip);
    const Entry entry = {estimate.at("us"), estimate.at("costs")};
    if (!estimate["us"].is_number() || entry.microseconds <= 0)
      Fail(ACL_ERROR_PARSE_FILE, "the estimate of {} is {}, which is no time", name,
           JsonText(estimate["us"]));
    if (!kernels_.emplace(std::pair(chip, name), entry).second)
      Fail(ACL_ERROR_PARSE_FILE, "it has {} twice", name);
  }
  if (kernels_.empty()) Fail(ACL_ERROR_PARSE_FILE, "it has no kernel");
}

void Baseline::CheckChip(const std::string& chip) const {
  std::set<std::string> chips;
  for (const auto& [key, entry] : kernels_) chips.insert(key.first);
  if (!chips.contains(chip))
    Fail(ACL_ERROR_INVALID_PARAM,
         "the baseline {} is for {}, but this run is for {}; choose the chip with --chip", path_, Join(chips),
         chip);
}

Baseline::Verdict Baseline::Judge(const Report& report, double most_growth) const {
  Verdict verdict;
  auto missing = kernels_;
  bool has_other_costs = false;
  for (const Report& kernel : report["kernels"]) {
    const std::string name = kernel["name"];
    CheckChip(kernel["chip"]);
    const Report& estimate = kernel["estimate"];
    if (estimate.is_null())
      Fail(ACL_ERROR_INVALID_PARAM,
           "the baseline {} has estimates, but this run has none; it needs the same --costs", path_);
    const auto before = missing.extract({kernel["chip"], name});
    if (!before) {
      verdict.text += Format("foothill profile: note: {} is not in the baseline\n", name);
      continue;
    }
    has_other_costs = has_other_costs || estimate["costs"] != before.mapped().costs;
    const double then = before.mapped().microseconds;
    const double now = estimate["us"];
    if (now <= then * (1 + most_growth)) continue;
    verdict.passes = false;
    verdict.text += Format(
        "foothill profile: error: the estimate of {} has grown by {}, from {} to {} us; the limit is {}\n",
        name, TenthsOfPercent(now / then - 1), then, now, TenthsOfPercent(most_growth));
  }
  for (const auto& [key, entry] : missing)
    verdict.text += Format("foothill profile: note: {} is in the baseline, but did not run\n", key.second);
  if (has_other_costs)
    verdict.text +=
        "foothill profile: note: the baseline was made with other costs, which can change estimates too\n";
  if (missing.size() == kernels_.size()) {
    verdict.passes = false;
    verdict.text += "foothill profile: error: no kernel of the baseline ran, so nothing was compared\n";
  } else if (verdict.passes) {
    verdict.text +=
        Format("foothill profile: no estimate has grown by more than {}\n", TenthsOfPercent(most_growth));
  }
  return verdict;
}

}  // namespace foothill::cli
