// Finds memory that work on one stream shares with another stream, a blocking copy or a free, when no sync or
// event puts the two in order.
#include <unordered_map>

#include "base/overlap.h"
#include "check/allocations.h"
#include "check/block_checker.h"
#include "check/checkers.h"
#include "check/current_call.h"
#include "check/lock.h"
#include "check/range_set.h"
#include "check/unfinished_work.h"

namespace foothill::check {
namespace {

// Of what one launch reads, and of what it writes. The rest is not compared.
constexpr size_t kMaxKernelRanges = 4096;

const char* VerbOf(const StreamAccess& access) { return access.writes ? "writes" : "reads"; }

Note NoteOn(const StreamAccess& access) {
  const CallSite* site = access.launch->site;
  return {site, Format("{}, which {} {}, was launched here", site->call, VerbOf(access), access.name)};
}

void ReportRace(const StreamAccess& access, const StreamAccess& other) {
  const Launch& launch = *access.launch;
  Report(Kind::kMissingSync, *launch.site, other.launch->site, [&] {
    const std::string& stream = other.launch->StreamName();
    const ByteRange common = access.bytes.Common(other.bytes);
    return Description{
        Format("{}{} {} {} ({}), while {} on {} may still be {} them", launch.site->call,
               launch.timeline ? " on " + launch.StreamName() : "", VerbOf(access), PlaceText(common),
               access.name, other.launch->site->call, stream, other.writes ? "writing" : "reading"),
        WithAllocation(common.begin, {NoteOn(other)}),
        launch.timeline
            ? Format("call aclrtRecordEvent on {}, and aclrtStreamWaitEvent on {}", stream,
                     launch.StreamName())
            : Format("call aclrtSynchronizeStream on {} first; a blocking call waits for no stream", stream)};
  });
}

// A copy has dealt with pageable memory when it returns, and Python waits for its calls.
void CompareAndRemember(StreamAccess access) {
  if (IsPageable(access.view.data)) return;
  UnfinishedWork& unfinished = UnfinishedWork::Get();
  unfinished.ForEachUnordered(access.bytes, access.launch.get(), [&](const StreamAccess& other) {
    if ((access.writes || other.writes) && MayOverlap(access.view, other.view)) ReportRace(access, other);
  });
  unfinished.Remember(std::move(access));
}

// What the blocks of a kernel have read, and what they have written.
using Footprint = std::array<RangeSet, 2>;

void AddTo(RangeSet& set, ByteRange range) {
  if (set.size() < kMaxKernelRanges) set.Add(range);
}

class BlockFootprint final : public ascendc::BlockObserver {
 public:
  explicit BlockFootprint(Footprint& of_launch) : of_launch_(of_launch) {}

 private:
  void OnOperation(const ascendc::Operation& operation) override {
    for (const ascendc::Use& use : operation.uses()) {
      if (use.is_local) continue;
      // Atomic updates need no order among themselves.
      RangeSet& set = own_[use.writes && !operation.is_atomic ? 1 : 0];
      for (const ByteRange& run : use.runs) AddTo(set, run);
    }
  }

  void OnFinish() override {
    const Lock lock;
    for (const size_t writes : {0, 1})
      own_[writes].ForEach([&](ByteRange range) { AddTo(of_launch_[writes], range); });
  }

  Footprint& of_launch_;
  Footprint own_;
};

class KernelFootprint final : public ascendc::GridObserver {
 public:
  explicit KernelFootprint(std::shared_ptr<const Launch> launch) : launch_(std::move(launch)) {}

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& /*core*/) override {
    return std::make_unique<BlockFootprint>(footprint_);
  }

  void OnFinish() override {
    const Lock lock;
    if (!launch_) return;
    for (const bool writes : {false, true}) {
      footprint_[writes ? 1 : 0].ForEach([&](ByteRange range) {
        const View view =
            Touch::OfBytes("", reinterpret_cast<const void*>(range.begin), range.size(), writes).view;
        CompareAndRemember({launch_, "global memory", view, range, writes});
      });
    }
  }

  std::shared_ptr<const Launch> launch_;
  Footprint footprint_;
};

class StreamOrder final : public RuntimeObserver, public ascendc::KernelObserver {
  void OnLaunch(const Work& work) override {
    const Lock lock;
    const std::shared_ptr<const Launch> launch = UnfinishedWork::Get().Add(work);
    bool runs_kernel = work.kind == Work::Kind::kKernel;
    for (const auto& step : work.steps) {
      for (const Touch& touch : step) {
        runs_kernel = runs_kernel || touch.is_opaque;
        if (!touch.is_internal)
          CompareAndRemember({launch, touch.name, touch.view, touch.view.Bytes(), touch.writes});
      }
    }
    if (runs_kernel) kernel_launches_[&work] = launch;
  }

  void OnWorkEnd(const Work& work) override {
    const Lock lock;
    kernel_launches_.erase(&work);
  }

  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& /*launch*/) override {
    const Lock lock;
    const auto found = kernel_launches_.find(Work::Current());
    return std::make_unique<KernelFootprint>(found != kernel_launches_.end() ? found->second : nullptr);
  }

  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    std::optional<StreamAccess> last;
    UnfinishedWork::Get().ForEachUnordered(bytes, nullptr, [&](const StreamAccess& access) {
      if (!last || access.launch->number > last->launch->number) last = access;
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
    UnfinishedWork::Get().Forget(bytes);
  }

  void OnMark(const void* mark, const Stream* stream) override {
    const Lock lock;
    UnfinishedWork::Get().Mark(mark, stream);
  }

  void OnMarkDropped(const void* mark) override {
    const Lock lock;
    UnfinishedWork::Get().DropMark(mark);
  }

  void OnStreamWaits(const Stream* stream, const void* mark) override {
    const Lock lock;
    UnfinishedWork::Get().MakeWait(stream, mark);
  }

  void OnMarkReached(const void* mark) override {
    const Lock lock;
    UnfinishedWork::Get().FinishMark(mark);
  }

  void OnStreamSynchronized(const Stream* stream) override {
    const Lock lock;
    UnfinishedWork::Get().FinishStream(stream);
  }

  std::unordered_map<const Work*, std::shared_ptr<const Launch>> kernel_launches_;  // that have not ended
};

}  // namespace

void CheckStreamOrder() { Subscribe<StreamOrder, RuntimeObserver, ascendc::KernelObserver>(); }

}  // namespace foothill::check
