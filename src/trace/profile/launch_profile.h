// Gathers the cores of one launch into its record.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "runtime/observer.h"
#include "trace/profile/core/pricing.h"

namespace foothill::profile {

class ChipModel;

class LaunchProfile final : public ascendc::GridObserver {
 public:
  // Gets the record, and a way to make its timeline that takes no lock.
  using Receiver = std::function<void(const LaunchRecord&, FunctionRef<std::vector<Track>()>)>;

  LaunchProfile(const Costs& costs, const ascendc::LaunchState& launch, Receiver receiver)
      : costs_(costs), launch_(launch), receiver_(std::move(receiver)) {}

  const Costs& costs() const { return costs_; }
  Footprint& footprint() { return footprint_; }
  // Between rounds.
  const CoreRun& RunOf(int64_t core) const { return runs_[core]; }
  // From any thread, when a core has ended.
  void AddFinished(const ascendc::Core& core, std::span<const std::pair<SiteKey, LineTotals>> lines);

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& core) override;
  bool WantsInstructions() const override { return true; }
  void OnBarrier(int64_t size) override;
  void OnFinish() override;

  LaunchRecord CountAll() const;
  std::vector<Track> MakeTracks(const std::map<SiteKey, const LineKey*>& keys, const LaunchRecord& record,
                                const ChipModel& model) const;

  const Costs& costs_;
  const ascendc::LaunchState& launch_;
  const Receiver receiver_;
  const Work* const work_ = Work::Current();
  Footprint footprint_;
  std::mutex mutex_;
  std::deque<CoreRun> runs_;  // by the cores' numbers
  std::map<SiteKey, LineTotals> lines_;
  // Beside those of the first block, the slowest core of each kind keeps its spans.
  std::array<int64_t, 2> slowest_ = {-1, -1};
};

}  // namespace foothill::profile
