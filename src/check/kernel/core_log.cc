#include "check/kernel/core_log.h"

#include <algorithm>

namespace foothill::check {
namespace {

using ascendc::Pipe;
using Mode = CoreAccess::Mode;

// Of a launch.
constexpr size_t kMaxAccesses = size_t{1} << 21;
constexpr size_t kMaxFlags = size_t{1} << 18;
constexpr size_t kMergeDistance = 8;
// Only blocks that a device runs side by side can wait for each other.
constexpr int64_t kMostPollingBlocks = 64;
constexpr size_t kLargestFlag = 64;
// In instructions: enough to see a poll, after which the blocks need not take turns any more.
constexpr int kLongestTurn = 4096;

void Raise(CoreClock& clock, int32_t core, uint32_t count) {
  const auto entry = std::ranges::lower_bound(clock, core, {}, &CoreClock::value_type::first);
  if (entry == clock.end() || entry->first != core) {
    clock.emplace(entry, core, count);
  } else {
    entry->second = std::max(entry->second, count);
  }
}

class Logger final : public ascendc::BlockObserver {
 public:
  Logger(ascendc::Core& core, std::vector<CoreLog>& logs)
      : core_(core),
        logs_(logs),
        log_(logs[core.number()]),
        must_give_way_(core.launch().block_count <= kMostPollingBlocks) {}

 private:
  using Copies = std::vector<size_t>;  // indices of accesses that a flag on another pipe does not cover

  void OnOperation(const ascendc::Operation& operation) override {
    if (turn_left_ > 0) {
      if (--turn_left_ == 0) core_.Yield();
    }
    const bool is_scalar = operation.pipe == Pipe::kScalar;
    for (const ascendc::Use& use : operation.uses()) {
      if (use.is_local || use.runs.empty() || core_.state.counts.size() == 1) continue;
      polls_.OnAccess(use);
      const Mode mode = !use.writes              ? Mode::kRead
                        : operation.is_atomic    ? Mode::kAtomic
                        : operation.writes_zeros ? Mode::kZeroFill
                        : is_scalar              ? Mode::kStore
                                                 : Mode::kCopy;
      for (const ByteRange& run : use.runs) Log(run, mode, use.writes ? InFlightOn(operation.pipe) : nullptr);
      // This may be a flag. Blocks that poll it must get the chance to show that they do, in every run.
      if (use.writes && use.Bounds().size() <= kLargestFlag && std::exchange(must_give_way_, false)) {
        core_.GiveWay();
        turn_left_ = kLongestTurn;
      }
    }
  }

  void OnLongReading() override { polls_.OnLongReading(); }

  void OnCacheClean(const uint8_t* address, bool is_entire) override {
    polls_.OnCacheClean(address, is_entire);
    log_.cleaned_lines.Add(is_entire ? ByteRange{0, UINTPTR_MAX}
                                     : RoundedOut(ByteRange::Of(address, 1), kCacheLine));
  }

  void OnSuspend() override {
    polls_.flags().ForEach([&](ByteRange flag) { log_.flags.Add(flag); });
    polls_.ForgetFlags();
  }

  // Any of these may have waited for the copies out.
  void OnWaitFlag(ascendc::Route route, int /*id*/) override { EndCopiesOf(route.from); }
  void OnOrder(ascendc::Route route) override { EndCopiesOf(route.from); }
  void OnPipeBarrier(Pipe pipe) override {
    if (pipe == Pipe::kAll) EndCopiesOf(pipe);
  }
  void OnSyncAll(int64_t /*participants*/) override { EndCopiesOf(Pipe::kAll); }
  void OnQueue(ascendc::QueueStep step, abi::Local /*buffer*/, ascendc::Route route) override {
    if (step != ascendc::QueueStep::kFree) EndCopiesOf(route.from);
  }

  void OnSignal(Pipe after) override {
    EndCopiesOf(after);
    if (!HasRoomForFlags()) return;
    log_.sent.push_back(CurrentKnowledge());
    for (const Copies& copies : in_flight_) {
      for (const size_t index : copies) log_.accesses[index].released_by = log_.sent.size();
    }
  }

  void OnSignalled(std::span<const ascendc::SignalOrigin> origins) override {
    if (!HasRoomForFlags()) return;
    if (log_.knowledge.empty()) log_.knowledge.emplace_back();
    CoreLog::Knowledge next = {log_.knowledge.back().clock, log_.knowledge.back().time + 1};
    for (const ascendc::SignalOrigin& origin : origins) {
      const CoreLog& setter = logs_[origin.core];
      Raise(next.clock, static_cast<int32_t>(origin.core), origin.number + 1);
      if (setter.knowledge.empty() || origin.number >= setter.sent.size()) continue;
      const CoreLog::Knowledge& known = setter.knowledge[setter.sent[origin.number]];
      for (const auto& [core, count] : known.clock) Raise(next.clock, core, count);
      next.time = std::max(next.time, known.time + 1);
    }
    log_.knowledge.push_back(std::move(next));
  }

  // Null for a pipe that copies nothing out.
  Copies* InFlightOn(Pipe pipe) {
    return pipe == Pipe::kMte3 ? &in_flight_[0] : pipe == Pipe::kFix ? &in_flight_[1] : nullptr;
  }

  void EndCopiesOf(Pipe pipe) {
    for (Copies& copies : in_flight_) {
      if (pipe == Pipe::kAll || &copies == InFlightOn(pipe)) copies.clear();
    }
  }

  bool HasRoomForFlags() {
    log_.has_too_many_flags = log_.has_too_many_flags || log_.sent.size() + log_.knowledge.size() >
                                                             kMaxFlags / core_.state.counts.size() + 64;
    return !log_.has_too_many_flags;
  }

  uint32_t CurrentKnowledge() const { return std::max<size_t>(log_.knowledge.size(), 1) - 1; }

  void Log(ByteRange bytes, Mode mode, Copies* in_flight) {
    const CoreAccess access = {bytes,
                               &core_.Site(),
                               static_cast<int32_t>(core_.number()),
                               mode,
                               static_cast<uint32_t>(log_.sent.size()),
                               CurrentKnowledge()};
    std::vector<CoreAccess>& accesses = log_.accesses;
    for (size_t distance = 1; distance <= std::min(kMergeDistance, accesses.size()); ++distance) {
      CoreAccess& recent = accesses[accesses.size() - distance];
      if (recent.site == access.site && recent.mode == mode && recent.bytes.begin <= bytes.end &&
          bytes.begin <= recent.bytes.end && recent.released_by == access.released_by &&
          recent.knowledge == access.knowledge) {
        recent.bytes = recent.bytes.Hull(bytes);
        return;
      }
    }
    if (accesses.size() >= kMaxAccesses / core_.state.counts.size()) {
      log_.has_too_many_accesses = true;
      return;
    }
    if (in_flight != nullptr) in_flight->push_back(accesses.size());
    accesses.push_back(access);
  }

  ascendc::Core& core_;
  const std::vector<CoreLog>& logs_;
  CoreLog& log_;
  std::array<Copies, 2> in_flight_;
  Polls polls_;
  bool must_give_way_;
  int turn_left_ = 0;
};

}  // namespace

bool CoreLog::Knows(const CoreAccess& access, const CoreAccess& earlier) const {
  if (knowledge.empty()) return false;
  const CoreClock& clock = knowledge[access.knowledge].clock;
  const auto entry = std::ranges::lower_bound(clock, earlier.core, {}, &CoreClock::value_type::first);
  return entry != clock.end() && entry->first == earlier.core && entry->second > earlier.released_by;
}

std::unique_ptr<ascendc::BlockObserver> LogAccesses(ascendc::Core& core, std::vector<CoreLog>& logs) {
  return std::make_unique<Logger>(core, logs);
}

}  // namespace foothill::check
