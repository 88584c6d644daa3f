#include "trace/profile/launch_profile.h"

#include <algorithm>
#include <cmath>

#include "base/system/process.h"
#include "trace/profile/chip/chip_model.h"
#include "trace/profile/core/core_profile.h"

namespace foothill::profile {
namespace {

using ascendc::Pipe;

constexpr int64_t kMostListedCores = 128;

// The innermost place that has a line.
SourcePlace SourceOf(const CallSite* site) {
  struct Known {
    ForkSafeMutex mutex;
    std::map<const CallSite*, SourcePlace> places;
  };
  auto& known = Immortal<Known>();
  {
    const std::lock_guard lock(known.mutex);
    if (const auto found = known.places.find(site); found != known.places.end()) return found->second;
  }
  const std::vector<SourcePlace> places = site->Places();  // takes the loader's lock
  const auto with_line = std::ranges::find_if(places, [](const SourcePlace& each) { return each.line > 0; });
  const SourcePlace place = with_line != places.end() ? *with_line
                            : places.empty()          ? SourcePlace{}
                                                      : places[0];
  const std::lock_guard lock(known.mutex);
  return known.places[site] = place;
}

LineKey KeyOf(const SiteKey& line) {
  const SourcePlace place = SourceOf(line.site);
  return {place.line > 0 ? place.file : ToText(place), place.line, place.function, line.site->call,
          line.pipe == Pipe::kAll ? "" : PipeName(line.pipe, line.is_cube)};
}

}  // namespace

std::unique_ptr<ascendc::BlockObserver> LaunchProfile::Watch(ascendc::Core& core) {
  const std::lock_guard lock(mutex_);
  if (core.number() >= std::ssize(runs_)) runs_.resize(core.number() + 1);
  return std::make_unique<CoreProfile>(*this, core, runs_[core.number()]);
}

void LaunchProfile::OnBarrier(int64_t size) {
  Times last;
  for (int64_t core = 0; core < size; ++core) last.RaiseTo(runs_[core].barrier);
  for (int64_t core = 0; core < size; ++core) runs_[core].barrier = last;
}

void LaunchProfile::AddFinished(const ascendc::Core& core,
                                std::span<const std::pair<SiteKey, LineTotals>> lines) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, totals] : lines) lines_[key].Add(totals);
  const ascendc::CoreCounts& counts = core.state.counts;
  // Later blocks do not run beside the first ones.
  if (counts.BlockOf(core.number()) >= costs_.chip.vector_cores())
    runs_[core.number()].first_narrow_copies = std::vector<NarrowCopy>();
  const auto rank = [&](int64_t number) { return std::pair(runs_[number].end[kAsWritten], -number); };
  int64_t& slowest = slowest_[core.is_cube() ? 1 : 0];
  const int64_t quicker = slowest < 0 || rank(core.number()) > rank(slowest)
                              ? std::exchange(slowest, core.number())
                              : core.number();
  if (quicker >= 0 && counts.BlockOf(quicker) > 0) runs_[quicker].spans = std::vector<SiteSpan>();
}

LaunchRecord LaunchProfile::CountAll() const {
  LaunchRecord record;
  record.kernel = work_ != nullptr ? work_->name : "a kernel";
  if (launch_.settings.tiling_key != 0)
    record.kernel += Format(" (tiling key {})", launch_.settings.tiling_key);
  record.chip = costs_.chip.name;
  record.blocks = launch_.block_count;
  for (int64_t core = 0; core < launch_.counts.size(); ++core) {
    const CoreRun& run = runs_[core];
    record.bytes_in += run.traffic.in;
    record.bytes_out += run.traffic.out;
    std::ranges::transform(record.peak_bytes, run.peak_bytes, record.peak_bytes.begin(), std::ranges::max);
    Balance& balance = record.balance[run.is_cube ? 1 : 0];
    balance.fewest = balance.cores++ == 0 ? run.instructions : std::min(balance.fewest, run.instructions);
    balance.most = std::max(balance.most, run.instructions);
    balance.total += run.instructions;
    balance.idle_cores += run.instructions == 0 ? 1 : 0;
    if (core < kMostListedCores)
      record.cores.push_back(
          {NameOf(launch_.counts, core), run.instructions, run.traffic.in + run.traffic.out});
  }
  return record;
}

void LaunchProfile::OnFinish() {
  LaunchRecord record = CountAll();
  std::optional<ChipModel> model;
  if (costs_.has_estimate()) {
    model.emplace(costs_, launch_.counts, runs_);
    record.costs = costs_.digest;
    record.megahertz = costs_.megahertz;
    record.estimate = model->MakeEstimate();
    for (int64_t core = 0; core < std::ssize(record.cores); ++core) {
      record.cores[core].begin = std::llround(model->TimeOf(core, 0));
      record.cores[core].end = std::llround(model->TimeOf(core, runs_[core].end[kAsWritten]));
    }
    for (const auto& [line, stake] : model->shared_line_stakes())
      lines_[line].stakes[Advice::kSharedLines] = std::llround(stake);
  }
  if (work_ != nullptr && work_->site != nullptr) {
    LineTotals& of_launch = lines_[{work_->site, Pipe::kAll, false}];
    for (const Advice advice : {Advice::kIdleCores, Advice::kUnevenCores})
      of_launch.stakes[advice] = record.estimate.gains[advice];
  }
  std::map<SiteKey, const LineKey*> keys;
  for (const auto& [line, totals] : lines_) {
    if (totals == LineTotals{}) continue;
    auto& [key, sums] = *record.lines.try_emplace(KeyOf(line)).first;
    sums.Add(totals);
    keys[line] = &key;
  }
  receiver_(record, [&] { return model ? MakeTracks(keys, record, *model) : std::vector<Track>(); });
}

std::vector<Track> LaunchProfile::MakeTracks(const std::map<SiteKey, const LineKey*>& keys,
                                             const LaunchRecord& record, const ChipModel& model) const {
  std::map<SiteKey, int64_t> places;
  for (const auto& [line, key] : keys)
    places[line] = std::distance(record.lines.begin(), record.lines.find(*key));
  std::vector<Track> tracks;
  for (int64_t core = 0; core < launch_.counts.size(); ++core) {
    const CoreRun& run = runs_[core];
    if (run.spans.empty()) continue;
    Track& track = tracks.emplace_back(Track{NameOf(launch_.counts, core), run.are_spans_cut, {}});
    for (const SiteSpan& span : run.spans) {
      const double begin = model.TimeOf(core, span.begin);
      const double end =
          UsesGlobalMemory(span.line.pipe) ? model.TimeOf(core, span.end) : begin + span.end - span.begin;
      track.spans.push_back({places[span.line], std::llround(begin), std::llround(end)});
    }
  }
  return tracks;
}

}  // namespace foothill::profile
