#include "check/host/pinned_pages.h"

#include <sys/mman.h>

#include "base/client.h"
#include "base/system/buffer.h"
#include "check/host/device_pages.h"
#include "check/report/reporter.h"
#include "check/state/unfinished_work.h"

namespace foothill::check {
namespace {

// Each splits a mapping in three, and Linux allows a process 65,530.
constexpr size_t kMaxProtected = 8192;

}  // namespace

void PinnedPages::Guard(ByteRange bytes, size_t requested_size) {
  const ByteRange pages = RoundedOut(bytes, PageSize());
  guarded_[pages.end] = {pages, bytes.begin + requested_size};
}

void PinnedPages::Unguard(ByteRange bytes) {
  if (guarded_.erase(RoundUp(bytes.end, PageSize())) > 0) Release(bytes);
}

void PinnedPages::UnguardAll() {
  Release({0, RoundDown(UINTPTR_MAX, PageSize())});
  guarded_.clear();
}

ByteRange PinnedPages::AllocationAt(uintptr_t address) const {
  const auto entry = guarded_.upper_bound(address);
  return entry != guarded_.end() && entry->second.pages.begin <= address ? entry->second.pages : ByteRange{};
}

ByteRange PinnedPages::Open(ByteRange bytes) {
  const ByteRange allocation = AllocationAt(bytes.begin);
  if (allocation.size() == 0) return bytes;
  protected_.ForEachIn(RoundedOut(bytes, PageSize()), [&](ByteRange pages) { unsettled_.Add(pages); });
  Release(bytes);
  return protected_.GapAround(bytes).Common(allocation);
}

void PinnedPages::Release(ByteRange bytes) {
  protected_.ForEachIn(RoundedOut(bytes, PageSize()), [&](ByteRange pages) {
    if (!Protect(pages, kOpen)) Protect(pages = AllocationAt(pages.begin), kOpen);
    protected_.Remove(pages);
    ahead_of_work_.Remove(pages);
  });
}

void PinnedPages::OpenForCallback() {
  std::exchange(ahead_of_work_, {}).ForEach([&](ByteRange pages) {
    Open(pages);
    opened_for_callback_.Add(pages);
  });
}

void PinnedPages::EndCallback() {
  std::exchange(opened_for_callback_, {}).ForEach([&](ByteRange pages) { unsettled_.Add(pages); });
}

void PinnedPages::Settle(bool may_protect) {
  UnfinishedWork::Get().TakePinnedChanges().ForEach([&](ByteRange bytes) {
    Release(bytes);
    unsettled_.Add(RoundedOut(bytes, PageSize()));
  });
  if (!may_protect || unsettled_.empty()) return;
  std::exchange(unsettled_, {}).ForEach([&](ByteRange pages) {
    for (auto entry = guarded_.upper_bound(pages.begin);
         entry != guarded_.end() && entry->second.pages.begin < pages.end; ++entry)
      ProtectUnfinished(entry->second, pages.Common(entry->second.pages));
  });
}

// Only pages that an access fills, since the rest of a page is the host's to use, in system calls too.
void PinnedPages::ProtectUnfinished(const Guarded& guarded, ByteRange pages) {
  std::array<RangeSet, 2> by_writes;
  UnfinishedWork::Get().ForEachUnordered(
      pages, /*with_reads=*/true, nullptr, [&](const StreamAccess& access) {
        if (protected_.size() >= kMaxProtected) {
          return ReportUnchecked(
              *access.launch->site,
              "unfinished work uses over 8,192 pieces of pinned memory, so the host's use of more is missed");
        }
        access.ForEachRun([&](ByteRange run) {
          // torch_npu gives each pinned tensor an allocation of its own, rounded up to a power of two.
          const bool is_whole_tensor = IsUnderTorchNpu() && run.begin == guarded.pages.begin &&
                                       2 * run.size() > guarded.requested_end - run.begin;
          const ByteRange filled = {RoundUp(run.begin, PageSize()),
                                    run.end >= guarded.requested_end || is_whole_tensor
                                        ? guarded.pages.end
                                        : RoundDown(run.end, PageSize())};
          if (filled.begin >= filled.end || !filled.Intersects(pages)) return;
          by_writes[access.writes ? 1 : 0].Add(filled.Common(pages));
          if (!access.launch->has_begun) ahead_of_work_.Add(filled.Common(pages));
        });
      });
  for (const bool writes : {false, true}) {
    by_writes[writes ? 1 : 0].ForEach([&](ByteRange part) {
      if (Protect(part, writes ? PROT_NONE : PROT_READ)) protected_.Add(part);
    });
  }
}

}  // namespace foothill::check
