// Finds host code that touches device memory, or pinned memory that unfinished work uses, by protecting
// pages.
//
// Work opens the device pages that it needs. Closing them costs more than a small operator does, so that
// happens at each sync and blocking copy, but after a launch only the first few times that its place in the
// program is reached.
#include <sys/mman.h>

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "base/buffer.h"
#include "base/signals.h"
#include "check/allocations.h"
#include "check/block_checker.h"
#include "check/checkers.h"
#include "check/lock.h"
#include "check/range_set.h"
#include "check/unfinished_work.h"

namespace foothill::check {
namespace {

// Each takes two of the 65,530 mappings that Linux allows a process.
constexpr size_t kMaxGuarded = 16384;
constexpr int kClosingLaunchesPerSite = 4;
constexpr int kOpen = PROT_READ | PROT_WRITE;

void Protect(ByteRange pages, int protection) {
  if (pages.begin < pages.end) mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), protection);
}

struct Guarded {
  ByteRange pages;
  uintptr_t requested_end;
  bool is_pinned;
  ByteRange open;  // of device memory
};

class HostAccess final : public RuntimeObserver {
 public:
  HostAccess() { opened_.reserve(kMaxGuarded); }

  // Returns a range around `bytes` that is open now.
  ByteRange Open(ByteRange bytes, bool wholly) {
    const Lock lock;
    ByteRange opened = bytes;
    for (auto entry = guarded_.upper_bound(bytes.begin);
         entry != guarded_.end() && entry->second.pages.begin < bytes.end; ++entry) {
      Guarded& guarded = entry->second;
      // In whole huge pages, which would otherwise be split.
      const ByteRange wanted = wholly || guarded.is_pinned
                                   ? guarded.pages
                                   : guarded.pages.Common({RoundDown(bytes.begin, kHugePageSize),
                                                           RoundUp(bytes.end, kHugePageSize)});
      opened = opened.Hull(wanted);
      if (guarded.open.Contains(wanted)) continue;
      if (guarded.is_pinned) pinned_in_use_.insert(entry->first);
      if (!guarded.is_pinned && guarded.open.size() == 0) opened_.push_back(entry->first);
      guarded.open = guarded.open.size() > 0 ? guarded.open.Hull(wanted) : wanted;
      Protect(guarded.open, kOpen);
    }
    return opened;
  }

  bool OnProtectionFault(const void* address) override {
    const Lock lock;
    const ByteRange byte = ByteRange::Of(address, 1);
    const auto entry = guarded_.upper_bound(byte.begin);
    if (entry == guarded_.end() || !entry->second.pages.Contains(byte)) return false;
    // A kernel's raw pointers are not announced.
    if (running_ == 0 && !entry->second.open.Contains(byte))
      entry->second.is_pinned ? ReportEarlyUse(byte) : ReportDeviceUse(byte);
    Open(byte, true);
    return true;
  }

  // A leak checker is about to read the whole heap.
  void End() {
    const Lock lock;
    for (const auto& [end, guarded] : guarded_) Protect(guarded.pages, kOpen);
    guarded_.clear();
    opened_.clear();
    pinned_in_use_.clear();
    has_ended_ = true;
  }

 private:
  void OnAllocated(const Memory& memory) override {
    const Lock lock;
    const bool is_pinned = memory.kind == MemoryKind::kPinned;
    const bool is_wanted =
        is_pinned ? IsEnabled(Kind::kMissingSync) : !memory.is_host_visible && IsEnabled(Kind::kHostAccess);
    if (!is_wanted || has_ended_ || guarded_.size() == kMaxGuarded) return;
    const ByteRange pages = {memory.bytes.begin, RoundUp(memory.bytes.end, PageSize())};
    guarded_[pages.end] = {pages, memory.bytes.begin + memory.requested_size, is_pinned, {}};
    if (!is_pinned) Protect(pages, PROT_NONE);
  }

  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    const auto node = guarded_.extract(RoundUp(bytes.end, PageSize()));
    if (node.empty()) return;
    if (node.mapped().open != node.mapped().pages) Protect(node.mapped().pages, kOpen);
    if (node.mapped().open.size() > 0) std::erase(opened_, node.key());
    pinned_in_use_.erase(node.key());
  }

  void OnPoolTake(ByteRange piece) override { Open(piece, false); }

  void OnWorkBegin(const Work& /*work*/) override {
    const Lock lock;
    ++running_;
  }

  void OnStepBegin(const Work& /*work*/, std::span<const Touch> touches) override {
    for (const Touch& touch : touches) Open(touch.view.Bytes(), touch.is_opaque);
  }

  void OnWorkEnd(const Work& work) override {
    const Lock lock;
    --running_;
    int& closings = closings_by_site_[work.site];
    if (work.stream == nullptr || closings < kClosingLaunchesPerSite) CloseDeviceMemory();
    closings = std::min(closings + 1, kClosingLaunchesPerSite);
    GuardPinnedMemory(/*has_work_finished=*/false);
  }

  void OnMarkReached(const void* /*mark*/) override { AfterSync(); }
  void OnStreamSynchronized(const Stream* /*stream*/) override { AfterSync(); }

  void AfterSync() {
    const Lock lock;
    CloseDeviceMemory();
    GuardPinnedMemory(/*has_work_finished=*/true);
  }

  void CloseDeviceMemory() {
    if (running_ > 0) return;
    for (const uintptr_t end : opened_) Protect(std::exchange(guarded_.at(end).open, {}), PROT_NONE);
    opened_.clear();
  }

  void GuardPinnedMemory(bool has_work_finished) {
    std::erase_if(pinned_in_use_, [&](uintptr_t end) {
      Guarded& guarded = guarded_.at(end);
      const bool is_open = guarded.open.size() > 0;
      if (!is_open && !has_work_finished) return false;
      if (!is_open) Protect(guarded.pages, kOpen);
      guarded.open = running_ > 0 ? guarded.pages : ByteRange{};
      return running_ == 0 && !ProtectUnfinished(guarded);
    });
  }

  // Only pages that an access fills, since the rest of a page is the host's to use, in system calls too.
  static bool ProtectUnfinished(const Guarded& guarded) {
    bool has_any = false;
    for (const bool writes : {false, true}) {
      UnfinishedWork::Get().ForEachUnordered(guarded.pages, nullptr, [&](const StreamAccess& access) {
        has_any = true;
        if (access.writes != writes) return;
        ForEachRun(access.view, 1, [&](ByteRange run) {
          const uintptr_t end =
              run.end >= guarded.requested_end ? guarded.pages.end : RoundDown(run.end, PageSize());
          Protect({RoundUp(run.begin, PageSize()), end}, writes ? PROT_NONE : PROT_READ);
        });
      });
    }
    return has_any;
  }

  // A signal handler may be on another stack.
  static const CallSite& InterruptedSite() { return *CallSite::Here("host code", {}); }

  static void ReportDeviceUse(ByteRange byte) {
    Report(Kind::kHostAccess, InterruptedSite(), nullptr, [&] {
      return Description{Format("host code touches {}", PlaceText(byte)), WithAllocation(byte.begin)};
    });
  }

  static void ReportEarlyUse(ByteRange byte) {
    std::optional<StreamAccess> rival;
    UnfinishedWork::Get().ForEachUnordered(byte, nullptr, [&](const StreamAccess& access) {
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
          Format("call aclrtSynchronizeStream on {} first", launch.StreamName())};
    });
  }

  // All by the end of their pages.
  std::map<uintptr_t, Guarded> guarded_;
  std::vector<uintptr_t> opened_;  // never grows, so that a correct program allocates nothing in a signal
  std::set<uintptr_t> pinned_in_use_;
  std::unordered_map<const CallSite*, int> closings_by_site_;
  int running_ = 0;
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
        open_.Add(Immortal<HostAccess>().Open(use.Bounds(), true));
    }
  }

  RecentRanges open_;
};

struct sigaction previous_action;

void OnSegmentationFault(int signal, siginfo_t* info, void* context) {
  if (!IsProtectionLifted(*info)) PassOnSignal(previous_action, signal, info, context);
}

}  // namespace

void CheckHostAccess() {
  Subscribe<HostAccess, RuntimeObserver>();
  Subscribe<EachBlock<BlockOpener>, ascendc::KernelObserver>();
  sigaction(SIGSEGV, nullptr, &previous_action);
  struct sigaction action = {};
  action.sa_sigaction = OnSegmentationFault;
  sigemptyset(&action.sa_mask);
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | (previous_action.sa_flags & SA_ONSTACK);
  sigaction(SIGSEGV, &action, nullptr);
}

void EndProtection() { Immortal<HostAccess>().End(); }

}  // namespace foothill::check
