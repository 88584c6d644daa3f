// Which of a kernel's gains are worth telling, at which lines, and in which words.
#include <algorithm>

#include "base/chip.h"
#include "base/util/text.h"
#include "cli/profile/report.h"

namespace foothill::cli {
namespace {

using profile::Advice;

// A gain must reach both: a share of the time after the launch, and one of the whole.
constexpr double kLeastGainAfterLaunch = 0.03;
constexpr double kLeastGain = 0.01;
// Of the line with the most at stake.
constexpr double kLeastStake = 0.1;
constexpr size_t kMostAdvisedLines = 5;

constexpr std::array<const char*, profile::kAdviceCount> kAdviceNames = {
    "small-copies",   "misaligned-copies", "copy-loop",    "single-buffer", "wide-barrier",
    "bank-conflicts", "scalar-loop",       "shared-lines", "idle-cores",    "uneven-cores"};

// `counts` are those of the line with the most at stake.
std::string AdviceText(Advice advice, const profile::Counts& counts, const profile::LaunchRecord& launch) {
  const std::string size = SizeText(counts.bytes / std::max<int64_t>(counts.copies, 1));
  const Chip& chip = *FindChip(launch.chip);
  switch (advice) {
    case Advice::kSmallCopies:
      return Format("Copies move {} each. Use tiles of {} or more.", size,
                    SizeText(profile::kAdvisedCopyBytes));
    case Advice::kMisalignedCopies:
      return "Copies start off a multiple of 512 bytes in global memory. Round each core's share and each "
             "tile to 512 bytes.";
    case Advice::kCopyLoop:
      return Format(
          "A loop copies rows of {} in even steps. Make it one copy, with a blockCount and strides.", size);
    case Advice::kSingleBuffer:
      return "Pipes take turns on one buffer. Give it two, and halve the tiles if they then do not fit.";
    case Advice::kWideBarrier:
      return "PipeBarrier<PIPE_ALL> stops pipes that share no data. Use a queue, or a flag between the two "
             "pipes that do.";
    case Advice::kBankConflicts:
      return "Operands meet in banks of the Unified Buffer. Put two sources an odd multiple of 256 bytes "
             "apart, "
             "put the result in another 64 KiB, and pad rows so that a block stride is odd.";
    case Advice::kScalarLoop:
      return "A loop walks through a tensor one element at a time. Use copies and vector instructions.";
    case Advice::kSharedLines:
      return "Cores use the same 512 bytes of global memory at once. Give each whole lines, or start each at "
             "another tile.";
    case Advice::kIdleCores:
      return Format(
          "More cores could have work. blockDim is {}, and the chip has {} vector and {} cube cores.",
          launch.blocks, chip.vector_cores(), chip.cube_cores);
    case Advice::kUnevenCores:
      break;
  }
  return Format(
      "Some cores end long before others. blockDim is {}; give the same work to each of the chip's {} vector "
      "or {} cube cores.",
      launch.blocks, chip.vector_cores(), chip.cube_cores);
}

}  // namespace

Report AdviceFor(const profile::KernelProfile& kernel) {
  const profile::Estimate& sums = kernel.estimate;
  std::vector<Advice> worthwhile;
  for (size_t index = 0; index < profile::kAdviceCount; ++index) {
    const int64_t gain = sums.gains.values[index];
    if (ShareOf(gain, sums.total) >= kLeastGain &&
        ShareOf(gain, sums.total - sums.launch) >= kLeastGainAfterLaunch)
      worthwhile.push_back(static_cast<Advice>(index));
  }
  std::ranges::stable_sort(worthwhile, std::greater(), [&](Advice each) { return sums.gains[each]; });
  Report all = Report::array();
  for (const Advice advice : worthwhile) {
    std::vector<std::pair<profile::LineKey, profile::LineTotals>> lines(kernel.lines.begin(),
                                                                        kernel.lines.end());
    const auto stake_of = [&](const auto& line) { return line.second.stakes[advice]; };
    std::ranges::stable_sort(lines, std::greater(), stake_of);
    Report places = Report::array();
    for (const auto& line : lines) {
      const Report place = {
          {"file", line.first.file}, {"line", line.first.line}, {"function", line.first.function}};
      if (places.size() < kMostAdvisedLines && ShareOf(stake_of(line), stake_of(lines[0])) >= kLeastStake &&
          std::count(places.begin(), places.end(), place) == 0)
        places.push_back(place);
    }
    std::sort(places.begin(), places.end());
    const double gain = static_cast<double>(sums.gains[advice]) / static_cast<double>(kernel.launches);
    all.push_back({{"kind", kAdviceNames[static_cast<size_t>(advice)]},
                   {"text", AdviceText(advice, lines.at(0).second.counts, kernel.longest)},
                   {"estimated_gain_us", Microseconds(gain, kernel.longest)},
                   {"estimated_gain", ShareOf(sums.gains[advice], sums.total)},
                   {"lines", places}});
  }
  return all;
}

}  // namespace foothill::cli
