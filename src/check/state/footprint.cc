#include "check/state/footprint.h"

#include "check/state/lock.h"
#include "check/state/polls.h"

namespace foothill::check {
namespace {

// Of what one launch reads, and of what it writes.
constexpr size_t kMaxFootprintRanges = 65536;

void AddTo(Footprint& footprint, RangeSet& set, ByteRange range) {
  if (set.size() < kMaxFootprintRanges || set.Intersects({range.begin - 1, range.end + 1}))
    return set.Add(range);
  footprint.is_partial = true;
}

class BlockFootprint final : public ascendc::BlockObserver {
 public:
  explicit BlockFootprint(Footprint& of_launch) : of_launch_(of_launch) {}

 private:
  void OnOperation(const ascendc::Operation& operation) override {
    for (const ascendc::Use& use : operation.uses()) {
      if (use.is_local || use.runs.empty()) continue;
      polls_.OnAccess(use);
      RangeSet& set = use.writes && !operation.is_atomic ? own_.writes : own_.reads;
      for (const ByteRange& run : use.runs) AddTo(own_, set, run);
    }
  }

  void OnCacheClean(const uint8_t* address, bool is_entire) override {
    polls_.OnCacheClean(address, is_entire);
  }
  void OnLongReading() override { polls_.OnLongReading(); }

  void OnFinish() override {
    const Lock lock;
    const auto join = [&](RangeSet& all, const RangeSet& own) {
      own.ForEach([&](ByteRange range) { AddTo(of_launch_, all, range); });
    };
    join(of_launch_.reads, own_.reads);
    join(of_launch_.writes, own_.writes);
    join(of_launch_.awaited, polls_.awaited());
    join(of_launch_.flags, polls_.flags());
    of_launch_.is_partial = of_launch_.is_partial || own_.is_partial;
  }

  Footprint& of_launch_;
  Footprint own_;
  Polls polls_;
};

class GridFootprint final : public ascendc::GridObserver {
 public:
  explicit GridFootprint(std::function<void(const Footprint&)> use) : use_(std::move(use)) {}

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& /*core*/) override {
    return std::make_unique<BlockFootprint>(footprint_);
  }

  void OnFinish() override {
    const Lock lock;
    use_(footprint_);
  }

  std::function<void(const Footprint&)> use_;
  Footprint footprint_;
};

}  // namespace

std::unique_ptr<ascendc::GridObserver> WatchFootprint(std::function<void(const Footprint&)> use) {
  return std::make_unique<GridFootprint>(std::move(use));
}

}  // namespace foothill::check
