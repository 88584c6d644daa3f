// The report as the terminal shows it.
#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "base/util/text.h"
#include "cli/profile/report.h"

namespace foothill::cli {
namespace {

constexpr size_t kMostShownKernels = 20;
constexpr double kLeastShownShare = 0.005;
constexpr double kLeastShownGuess = 0.2;

using Cells = std::vector<std::string>;

// The first and the last column are on the left.
std::string Aligned(const std::vector<Cells>& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const Cells& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::ostringstream text;
  for (const Cells& row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column)
      text << (column == 0 ? std::left : std::right) << std::setw(static_cast<int>(widths[column]))
           << row[column] << "  ";
    text << row.back() << '\n';
  }
  return text.str();
}

Cells EstimateCells(const Report& kernel) {
  const Report& estimate = kernel["estimate"];
  std::vector<std::pair<double, std::string>> pipes;
  for (const auto& pipe : estimate["busy"].items()) pipes.emplace_back(pipe.value(), pipe.key());
  std::ranges::sort(pipes, std::greater());
  Cells busy;
  for (const auto& [share, pipe] : pipes) {
    if (share >= kLeastShownShare) busy.push_back(Format("{} {}", pipe, PercentText(share)));
  }
  std::ostringstream time;
  time << std::fixed << std::setprecision(2) << estimate["us"].get<double>();
  const Report& bound = estimate[estimate["limit"] == "pipe" && !pipes.empty() ? "bounding_pipe" : "limit"];
  return {kernel["name"],
          JsonText(kernel["launches"]),
          JsonText(kernel["longest_launch"]["blocks"]),
          time.str(),
          bound,
          PercentText(estimate["roofline"]["reached"]),
          busy.empty() ? "-" : Join(busy)};
}

Cells CountCells(const Report& kernel) {
  const Report& counts = kernel["counts"];
  const auto size = [](const Report& bytes) { return SizeText(bytes.get<uint64_t>()); };
  const Cells sizes = {size(counts["smallest_copy"]), size(counts["largest_copy"])};
  return {kernel["name"],
          JsonText(counts["instructions"]),
          size(kernel["bytes_in"]),
          size(kernel["bytes_out"]),
          counts["lanes_offered"] == 0 ? "-"
                                       : PercentText(ShareOf(counts["lanes_used"], counts["lanes_offered"])),
          size(kernel["peak_bytes"]["UB"]),
          counts["copies"] == 0  ? "-"
          : sizes[0] == sizes[1] ? sizes[0]
                                 : Join(sizes, " to ")};
}

std::string AdviceLines(const Report& kernel) {
  std::string text;
  for (const Report& advice : kernel["advice"]) {
    Cells places;
    for (const Report& line : advice["lines"]) places.push_back(PlaceText(line["file"], line["line"]));
    text += Format("  {}{}{}: about {} off the estimate\n    {}\n", advice["kind"].get<std::string>(),
                   places.empty() ? "" : " at ", Join(places), PercentText(advice["estimated_gain"]),
                   advice["text"].get<std::string>());
  }
  if (const Report& estimate = kernel["estimate"];
      !estimate.is_null() && estimate["guessed"] >= kLeastShownGuess)
    text += Format("  note: {} of its work has no published cost, so this estimate is rough\n",
                   PercentText(estimate["guessed"]));
  return text.empty() ? "" : Format("\n{}:\n{}", kernel["name"].get<std::string>(), text);
}

}  // namespace

std::string TerminalTable(const Report& report) {
  const Report& kernels = report["kernels"];
  if (kernels.empty())
    return "foothill profile: no Ascend C kernel ran to its end. Built-in operators are not profiled.\n";
  std::vector<Cells> estimates = {
      {"kernel", "launches", "blocks", "estimate us", "bound by", "of roofline", "busy"}};
  std::vector<Cells> counts = {
      {"kernel", "instructions", "copied in", "copied out", "lanes used", "peak UB", "copy size"}};
  std::set<std::string> estimated_chips;
  std::set<std::string> other_chips;
  std::string advice;
  for (size_t index = 0; index < std::min(kernels.size(), kMostShownKernels); ++index) {
    const Report& kernel = kernels[index];
    const bool has_estimate = !kernel["estimate"].is_null();
    (has_estimate ? estimated_chips : other_chips).insert(kernel["chip"].get<std::string>());
    if (has_estimate) estimates.push_back(EstimateCells(kernel));
    counts.push_back(CountCells(kernel));
    advice += AdviceLines(kernel);
  }
  std::string text;
  if (!estimated_chips.empty())
    text +=
        Format("foothill profile: {}. {}\n\n{}\n", Join(estimated_chips), kEstimateNote, Aligned(estimates));
  if (!other_chips.empty())
    text +=
        Format("foothill profile: no costs are published for {}, so there are counts but no estimate.\n\n",
               Join(other_chips));
  text += Aligned(counts);
  if (kernels.size() > kMostShownKernels)
    text += Format("and {} more, on the page\n", kernels.size() - kMostShownKernels);
  return text + advice;
}

}  // namespace foothill::cli
