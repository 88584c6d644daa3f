// Finds memory that work on one stream shares with another stream, a blocking copy or a free, when no sync or
// event puts the two in order.
#include <deque>
#include <unordered_map>

#include "base/client.h"
#include "check/checkers.h"
#include "check/host/handles.h"
#include "check/state/allocations.h"
#include "check/state/current_call.h"
#include "check/state/footprint.h"
#include "check/state/lock.h"
#include "check/state/pool_pieces.h"
#include "check/state/unfinished_work.h"

namespace foothill::check {
namespace {

// Of one indexing operator. Listing more would cost many times what the operator does.
constexpr int64_t kMaxPieces = 4096;
constexpr size_t kMaxSuspicions = 1024;
constexpr size_t kMaxHostAccesses = 4096;

const char* VerbOf(const StreamAccess& access) { return access.writes ? "writes" : "reads"; }

Note NoteOn(const StreamAccess& access) {
  const CallSite* site = access.launch->site;
  return {site, Format("{}, which {} {}, was launched here", site->call, VerbOf(access), access.name)};
}

struct Race {
  StreamAccess access;
  StreamAccess other;  // on a stream
  ByteRange common;
};

std::string FixOf(const Race& race) {
  const Launch& launch = *race.access.launch;
  const Launch& other = *race.other.launch;
  if (IsUnderTorchNpu()) {
    const Piece* tensor = PieceAt(race.common.begin);
    if (tensor != nullptr && other.serial <= tensor->launches_before) {
      return "that memory belonged to a tensor that was freed too early; call record_stream() on that "
             "tensor, "
             "with the other stream that uses it";
    }
    return "make this stream wait for the other first, with wait_stream() or wait_event()";
  }
  if (!launch.IsOnStream())
    return Format("call aclrtSynchronizeStream on {} first; a blocking call waits for no stream",
                  other.StreamName());
  return Format("call aclrtRecordEvent on {}, and aclrtStreamWaitEvent on {}", other.StreamName(),
                launch.StreamName());
}

void ReportRace(const Race& race) {
  const Launch& launch = *race.access.launch;
  const Launch& other = *race.other.launch;
  Report(Kind::kMissingSync, *launch.site, other.site, [&] {
    const std::string& stream = other.StreamName();
    return Description{Format("{}{} {} {} ({}), while {} on {} may still be {} them", launch.site->call,
                              launch.IsOnStream() ? " on " + launch.StreamName() : "", VerbOf(race.access),
                              PlaceText(race.common), race.access.name, other.site->call, stream,
                              race.other.writes ? "writing" : "reading"),
                       WithAllocation(race.common.begin, {NoteOn(race.other)}), FixOf(race)};
  });
}

// Whichever pieces of its table `vague` touches, `other` touches them too.
bool CoversTable(const StreamAccess& other, const StreamAccess& vague) {
  if (other.is_vague || other.runs) return false;
  bool covers = other.bytes == vague.bytes && other.view.layout == vague.view.layout;
  ForEachRun(other.view, 1, [&](ByteRange run) { covers = run.Contains(vague.bytes); });
  return covers;
}

class StreamOrder final : public RuntimeObserver, public ascendc::KernelObserver {
  void OnLaunch(const Work& work) override {
    const Lock lock;
    const std::shared_ptr<Launch> launch = unfinished_.Add(work.site, work.lane);
    if (unfinished_.HasForgottenRivalsOf(*launch))
      ReportUnchecked(*work.site,
                      "a stream has over 16,384 unfinished accesses, so races with its oldest are missed");
    for (const auto& step : work.steps) {
      for (const Touch& touch : step.touches) {
        // What a kernel is given is known now, and what an index picks only when the work runs.
        if (!touch.is_internal && !touch.is_indexed)
          Enter({launch, touch.name, touch.view, touch.view.Bytes(), touch.writes});
      }
    }
    launches_[&work] = launch;
    if (work.RunsKernel() || work.HasIndexedTouch()) ++unknown_count_;
  }

  void OnWorkBegin(const Work& work) override {
    const Lock lock;
    launches_.at(&work)->has_begun = true;
  }

  void OnStepBegin(const Work& work, size_t number) override {
    const WorkStep& step = work.steps[number];
    if (!step.list_pieces) return;
    const Touch& table = *std::ranges::find_if(step.touches, &Touch::is_indexed);
    if (IsPageable(table.view.data)) return;
    RangeSet pieces;
    const bool is_listed =
        step.list_pieces(kMaxPieces, [&](ByteRange /*other_side*/, ByteRange piece) { pieces.Add(piece); });
    const Lock lock;
    const std::shared_ptr<Launch>& launch = launches_.at(&work);
    if (is_listed) return EnterLate(launch, table.name, pieces, table.writes);
    for (const Touch& each : step.touches) {
      if (each.is_indexed)
        EnterLate({launch, each.name, each.view, each.view.Bytes(), each.writes, nullptr, /*is_vague=*/true});
    }
  }

  void OnWorkEnd(const Work& work) override {
    const Lock lock;
    launches_.erase(&work);
    if ((work.RunsKernel() || work.HasIndexedTouch()) && --unknown_count_ == 0) host_accesses_.clear();
  }

  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& /*launch*/) override {
    return WatchFootprint([this, work = Work::Current()](const Footprint& footprint) {
      if (work == nullptr) return;
      const std::shared_ptr<Launch>& launch = launches_.at(work);
      if (footprint.is_partial)
        ReportUnchecked(
            *work->site,
            "it touches over 65,536 separate pieces, so other streams' races with the rest are missed");
      OrderByFlags(*work, *launch, footprint);
      EnterLate(launch, "global memory", footprint.reads, false);
      EnterLate(launch, "global memory", footprint.writes, true);
    });
  }

  // A kernel that polls a flag comes after whatever has set it.
  void OrderByFlags(const Work& work, Launch& launch, const Footprint& footprint) {
    std::vector<std::shared_ptr<Launch>> setters;
    bool is_set_by_host = false;
    footprint.flags.ForEach([&](ByteRange flag) {
      const StreamAccess poll = StreamAccess::OfRuns(nullptr, "", {flag}, false);
      // An atomic update counts as a read.
      unfinished_.ForEachUnordered(flag, footprint.awaited.Intersects(flag), &launch,
                                   [&](const StreamAccess& other) {
                                     if (poll.FindCommon(other)) setters.push_back(other.launch);
                                   });
      is_set_by_host = is_set_by_host || std::any_of(FirstHostAccessSince(launch), host_accesses_.cend(),
                                                     [&](const StreamAccess& other) {
                                                       return other.writes && poll.FindCommon(other);
                                                     });
    });
    // What a kernel that is still running writes is not known yet.
    for (const auto& [other_work, other] : launches_) {
      if (footprint.awaited.empty()) break;
      if (other->has_begun && other.get() != &launch && other_work->RunsKernel()) setters.push_back(other);
    }
    if (setters.empty() && !is_set_by_host) return;
    for (const auto& setter : setters) unfinished_.Order(*setter, launch, work.lane);
    if (is_set_by_host) launch.serial = host_accesses_.back().launch->serial;
    ReportUnchecked(*work.site,
                    "it polls memory that is set from outside, and counts as coming after all of that work");
  }

  std::deque<StreamAccess>::const_iterator FirstHostAccessSince(const Launch& launch) const {
    return std::ranges::upper_bound(host_accesses_, launch.serial, {},
                                    [](const StreamAccess& each) { return each.launch->serial; });
  }

  // A copy has dealt with pageable memory when it returns, and Python waits for its calls.
  void Enter(StreamAccess access) {
    const std::optional<Allocation> allocation = FindAllocation(access.bytes.begin);
    if (!allocation) return;
    access.is_pinned = allocation->kind == MemoryKind::kPinned;
    unfinished_.ForEachUnordered(access.bytes, access.writes, access.launch.get(),
                                 [&](const StreamAccess& other) { Compare(access, other); });
    if (access.launch->IsOnStream()) return unfinished_.Remember(std::move(access));
    if (unknown_count_ == 0 || unfinished_.IsInCallback()) return;
    if (host_accesses_.size() == kMaxHostAccesses) {
      ReportUnchecked(*access.launch->site,
                      "over 4,096 blocking calls are made while a kernel has not ended, so its races with "
                      "the oldest are missed");
      host_accesses_.pop_front();
    }
    host_accesses_.push_back(std::move(access));
  }

  // For what became known after the launch, when the host may have gone on.
  void EnterLate(StreamAccess access) {
    for (auto each = FirstHostAccessSince(*access.launch); each != host_accesses_.end(); ++each) {
      const StreamAccess& by_host = *each;
      if (access.launch->IsOnStream() && (access.writes || by_host.writes)) Compare(by_host, access);
    }
    Enter(std::move(access));
  }

  // As one access for each allocation.
  void EnterLate(const std::shared_ptr<Launch>& launch, const std::string& name, const RangeSet& ranges,
                 bool writes) {
    std::vector<ByteRange> runs;
    uintptr_t end_of_allocation = 0;
    const auto flush = [&] {
      if (!runs.empty()) EnterLate(StreamAccess::OfRuns(launch, name, std::exchange(runs, {}), writes));
    };
    ranges.ForEach([&](ByteRange range) {
      if (range.begin >= end_of_allocation) {
        const std::optional<Allocation> allocation = FindAllocation(range.begin);
        if (!allocation) return;
        flush();
        end_of_allocation = allocation->bytes.end;
      }
      runs.push_back(range);
    });
    flush();
  }

  void Compare(const StreamAccess& access, const StreamAccess& other) {
    const std::optional<ByteRange> common = access.FindCommon(other);
    if (!common) return;
    if ((access.is_vague && !CoversTable(other, access)) || (other.is_vague && !CoversTable(access, other))) {
      return ReportUnchecked(
          *(access.is_vague ? access : other).launch->site,
          "its indices pick over 4,096 pieces, so races on a part of its table are missed");
    }
    Judge({access, other, *common});
  }

  // A callback that holds back one party may yet wait for the other, so that is judged when it returns.
  void Judge(const Race& race) {
    const void* holder = nullptr;
    if (race.access.launch->IsOnStream()) {
      holder = unfinished_.FindHolder(*race.access.launch);
      if (holder == nullptr) holder = unfinished_.FindHolder(*race.other.launch);
    }
    if (holder == nullptr) return ReportRace(race);
    if (suspicions_[holder].size() < kMaxSuspicions) suspicions_[holder].push_back(race);
  }

  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    std::optional<StreamAccess> last;
    unfinished_.ForEachIn(bytes, [&](const StreamAccess& access) {
      if (!last || access.launch->serial > last->launch->serial) last = access;
    });
    if (!last) return;
    const CallSite& site = CurrentCall();
    Report(Kind::kFreedInUse, site, last->launch->site, [&] {
      Description description = {
          Format("{} frees memory that {} on {} may still be {}", site.call, last->launch->site->call,
                 last->launch->StreamName(), last->writes ? "writing" : "reading"),
          WithAllocation(bytes.begin, {NoteOn(*last)})};
      std::erase_if(description.notes, [&](const Note& note) { return note.site == &site; });
      return description;
    });
    unfinished_.Forget(bytes);
  }

  void OnMark(const void* mark, const Stream* stream) override { Locked()->Mark(mark, stream); }
  void OnMarkExtended(const void* mark, const Stream* stream) override { Locked()->ExtendMark(mark, stream); }
  void OnMarkDropped(const void* mark) override { Locked()->DropMark(mark); }
  void OnStreamWaits(const Stream* stream, const void* mark) override { Locked()->MakeWait(stream, mark); }
  void OnMarkReached(const void* mark) override { Locked()->FinishMark(mark); }
  void OnStreamSynchronized(const Stream* stream) override { Locked()->FinishStream(stream); }
  void OnLaneEnd(const Stream* lane) override { Locked()->DropStream(lane); }
  void OnStreamHeld(const void* callback, const Stream* stream) override { Locked()->Hold(callback, stream); }
  void OnCallbackBegin(const void* callback) override { Locked()->BeginCallback(callback); }

  void OnCallbackEnd(const void* callback) override {
    const Lock lock;
    unfinished_.EndCallback(callback);
    const auto node = suspicions_.extract(callback);
    if (node.empty()) return;
    for (const Race& race : node.mapped()) {
      if (!race.access.launch->position.at.IsFinished() && !race.other.launch->position.at.IsFinished())
        Judge(race);
    }
  }

  // Holds the lock for the length of one call.
  struct Locked {
    UnfinishedWork* operator->() const { return &UnfinishedWork::Get(); }
    Lock lock;
  };

  UnfinishedWork& unfinished_ = UnfinishedWork::Get();
  std::unordered_map<const Work*, std::shared_ptr<Launch>> launches_;  // that have not ended
  size_t unknown_count_ = 0;                // of those, the ones whose accesses show only as they run
  std::deque<StreamAccess> host_accesses_;  // while there are any such
  std::unordered_map<const void*, std::vector<Race>> suspicions_;  // by callback
};

class UnjoinedStreams final : public RuntimeObserver {
  void OnUnjoinedCall(const void* graph, const Stream* stream, const char* call) override {
    Report(Kind::kUnjoinedStream, CurrentCall(), nullptr, [&] {
      Description description = {
          Format("the capture ends, but the stream that began it has not waited for {} on {}", call,
                 stream->name()),
          HistoryOfHandle(graph)};
      for (Note& note : description.notes) note.text = "the capture began here";
      return description;
    });
  }
};

}  // namespace

void CheckStreamOrder() { Subscribe<StreamOrder, RuntimeObserver, ascendc::KernelObserver>(); }

void CheckCaptures() { Subscribe<UnjoinedStreams, RuntimeObserver>(); }

}  // namespace foothill::check
