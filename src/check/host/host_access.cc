// Finds host code that touches device memory, or pinned memory that unfinished work uses, by protecting
// pages.
//
// Work opens the device pages that it needs. Closing them costs more than a small operator does, so that
// happens at each sync and blocking copy, but after a launch only the first few times that its place in the
// program is reached.
#include <unordered_map>
#include <unordered_set>

#include "base/client.h"
#include "base/system/buffer.h"
#include "base/system/signals.h"
#include "check/checkers.h"
#include "check/host/device_pages.h"
#include "check/host/pinned_pages.h"
#include "check/kernel/block_checker.h"
#include "check/state/allocations.h"
#include "check/state/current_call.h"
#include "check/state/lock.h"
#include "check/state/undefined_memory.h"
#include "check/state/unfinished_work.h"

namespace foothill::check {
namespace {

constexpr int kClosingLaunchesPerSite = 4;

class HostAccess final : public RuntimeObserver, public CallObserver {
 public:
  // Returns a range around `bytes` that is open now.
  ByteRange Open(ByteRange bytes) {
    const Lock lock;
    return pinned_.Open(bytes).Hull(device_.Open(bytes, /*exposes=*/running_kernels_ > 0));
  }

  // In the handler of a signal. True if the address was protected, and no longer is.
  bool OnProtectionFault(const void* address) {
    const Lock lock;
    const ByteRange byte = ByteRange::Of(address, 1);
    const ByteRange pinned = pinned_.AllocationAt(byte.begin);
    if (pinned.size() == 0 && !device_.IsGuarded(byte)) return false;
    // A kernel's raw pointers are not announced.
    const bool is_host = running_ == 0;
    if (pinned.size() > 0) {
      if (is_host) ReportEarlyUse(byte);
      is_host ? pinned_.Release(pinned) : static_cast<void>(pinned_.Open(pinned));
    } else {
      if (is_host && !device_.IsOpen(byte)) ReportDeviceUse(byte);
      device_.Open(byte, /*exposes=*/true);
    }
    return true;
  }

  void End() {
    const Lock lock;
    device_.UnguardAll();
    pinned_.UnguardAll();
    has_ended_ = true;
  }

 private:
  void OnAllocated(const Memory& memory) override {
    const Lock lock;
    const bool is_pinned = memory.kind == MemoryKind::kPinned;
    const bool is_wanted =
        !has_ended_ &&
        (is_pinned ? IsEnabled(Kind::kMissingSync) : !memory.is_host_visible && IsEnabled(Kind::kHostAccess));
    if (is_wanted && !memory.has_own_pages)
      ReportUnchecked(CurrentCall(),
                      "over 16,384 allocations are alive, so the host's use of more is missed");
    if (is_wanted && memory.has_own_pages) {
      ClaimSignal(SIGSEGV);
      is_pinned ? pinned_.Guard(memory.bytes, memory.requested_size)
                : device_.Guard(memory.bytes, memory.requested_size);
    }
    if (!device_.IsGuarded(memory.bytes)) UndefinedMemory::Get().ExposeForGood(memory.bytes, CurrentCall());
  }

  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    UndefinedMemory::Get().Release(bytes, device_.IsGuarded(bytes));
    device_.Unguard(bytes);
    pinned_.Unguard(bytes);
  }

  void OnWorkBegin(const Work& work) override {
    const Lock lock;
    if (work.RunsKernel() && running_kernels_++ == 0) {
      ClaimSignal(SIGSEGV);
      running_ == 0 && lingering_.empty() ? device_.CloseUnexposed() : device_.ExposeOpen();
    }
    if (Lingers(work)) {
      lingering_.insert(&work);
    } else {
      ++running_;
    }
    // Checkers that come before this one read a step's indices, and a fault would expose their pages.
    for (const WorkStep& step : work.steps) {
      for (const Touch& touch : step.touches) {
        if (touch.steers) Open(touch.view.Bytes());
      }
    }
  }

  void OnStepBegin(const Work& work, size_t step) override {
    for (const Touch& touch : work.steps[step].touches) {
      if (!touch.is_opaque) Open(touch.view.Bytes());
    }
  }

  void OnWorkEnd(const Work& work) override {
    const Lock lock;
    if (lingering_.erase(&work) == 0) --running_;
    if (work.RunsKernel()) --running_kernels_;
    int& closings = closings_by_site_[work.site];
    if (running_ == 0 && (work.stream == nullptr || closings < kClosingLaunchesPerSite)) CloseDevicePages();
    closings = std::min(closings + 1, kClosingLaunchesPerSite);
    pinned_.Settle(running_ == 0);
  }

  // Work that is held back has no end yet, but the host must leave its memory alone already.
  void OnLaunch(const Work& /*work*/) override { has_launched = true; }
  void OnCallEnd(const char* /*function*/) override {
    if (!std::exchange(has_launched, false)) return;
    const Lock lock;
    pinned_.Settle(running_ == 0);
  }

  void OnCallbackBegin(const void* /*callback*/) override {
    const Lock lock;
    pinned_.OpenForCallback();
    pinned_.Settle(running_ == 0);
  }

  void OnCallbackEnd(const void* /*callback*/) override {
    const Lock lock;
    pinned_.EndCallback();
    pinned_.Settle(running_ == 0);
  }

  void OnMarkReached(const void* /*mark*/) override { AfterSync(); }
  void OnStreamSynchronized(const Stream* /*stream*/) override { AfterSync(); }

  void AfterSync() {
    const Lock lock;
    ClaimSignal(SIGSEGV);
    if (running_ == 0) CloseDevicePages();
    pinned_.Settle(running_ == 0);
  }

  // A collective may wait long for other ranks, and touches only what it has announced. So the host's faults
  // can be told from its own in the meantime, unless it needs pinned pages to stay open.
  bool Lingers(const Work& work) const {
    return work.kind == Work::Kind::kCollective &&
           std::ranges::none_of(work.steps[0].touches, [&](const Touch& touch) {
             return pinned_.AllocationAt(touch.view.Bytes().begin).size() > 0;
           });
  }

  void CloseDevicePages() {
    RangeSet needed;
    for (const Work* work : lingering_) {
      for (const Touch& touch : work->steps[0].touches)
        needed.Add(RoundedOut(touch.view.Bytes(), PageSize()));
    }
    device_.CloseAllBut(needed);
  }

  // A signal handler may be on another stack.
  static const CallSite& InterruptedSite() { return *CallSite::Here("host code", {})->WithScript(); }

  static void ReportDeviceUse(ByteRange byte) {
    Report(Kind::kHostAccess, InterruptedSite(), nullptr, [&] {
      return Description{Format("host code touches {}", PlaceText(byte)), WithAllocation(byte.begin)};
    });
  }

  static void ReportEarlyUse(ByteRange byte) {
    std::optional<StreamAccess> rival;
    UnfinishedWork::Get().ForEachUnordered(byte, /*with_reads=*/true, nullptr,
                                           [&](const StreamAccess& access) {
                                             if (!rival || access.writes) rival = access;
                                           });
    if (!rival) return;
    const Launch& launch = *rival->launch;
    Report(Kind::kMissingSync, InterruptedSite(), launch.site, [&] {
      return Description{
          Format("host code {} {}, while {} on {} may still be {} them", rival->writes ? "touches" : "writes",
                 PlaceText(byte), launch.site->call, launch.StreamName(),
                 rival->writes ? "writing" : "reading"),
          WithAllocation(byte.begin, {{launch.site, Format("{} was launched here", launch.site->call)}}),
          IsUnderTorchNpu()
              ? "call synchronize() on the stream, or on an event recorded after the non_blocking copy, first"
              : Format("call aclrtSynchronizeStream on {} first", launch.StreamName())};
    });
  }

  static inline thread_local bool has_launched = false;

  DevicePages device_;
  PinnedPages pinned_;
  std::unordered_map<const CallSite*, int> closings_by_site_;
  std::unordered_set<const Work*> lingering_;
  int running_ = 0;          // of the other work
  int running_kernels_ = 0;  // of those
  bool has_ended_ = false;
};

// Spares a kernel the signal, in which it might hold a lock.
class BlockOpener final : public ascendc::BlockObserver {
 public:
  BlockOpener(ascendc::Core& /*core*/, const Work* /*work*/) {}

 private:
  void OnOperation(const ascendc::Operation& operation) override {
    for (const ascendc::Use& use : operation.uses()) {
      if (!use.is_local && !use.runs.empty() && !open_.Contain(use.Bounds()))
        open_.Add(Immortal<HostAccess>().Open(use.Bounds()));
    }
  }

  RecentRanges open_;
};

bool OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  return signal == SIGSEGV && info->si_code == SEGV_ACCERR &&
         Immortal<HostAccess>().OnProtectionFault(info->si_addr);
}

}  // namespace

void CheckHostAccess() {
  Subscribe<HostAccess, RuntimeObserver, CallObserver>();
  Subscribe<EachBlock<BlockOpener>, ascendc::KernelObserver>();
  AddSignalHook(OnSignal);
}

void OpenExposedPages(ByteRange bytes) {
  UndefinedMemory::Get().ForEachExposedIn(bytes, [](ByteRange part) { Immortal<HostAccess>().Open(part); });
}

void EndProtection() { Immortal<HostAccess>().End(); }

}  // namespace foothill::check
