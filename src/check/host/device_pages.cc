#include "check/host/device_pages.h"

#include <sys/mman.h>

#include "base/system/buffer.h"
#include "check/state/undefined_memory.h"

namespace foothill::check {

bool Protect(ByteRange pages, int protection) {
  return pages.begin >= pages.end ||
         mprotect(reinterpret_cast<void*>(pages.begin), pages.size(), protection) == 0;
}

void DevicePages::Guard(ByteRange bytes, size_t requested_size) {
  const ByteRange pages = RoundedOut(bytes, PageSize());
  guarded_[pages.end] = {pages, {bytes.begin, bytes.begin + requested_size}};
  Protect(pages, PROT_NONE);
}

void DevicePages::Unguard(ByteRange bytes) {
  const auto node = guarded_.extract(RoundUp(bytes.end, PageSize()));
  if (node.empty()) return;
  const ByteRange pages = node.mapped().pages;
  if (!IsOpen(pages)) Protect(pages, kOpen);
  open_.Remove(pages);
  unexposed_.Remove(pages);
}

void DevicePages::UnguardAll() {
  for (const auto& [end, guarded] : guarded_) Protect(guarded.pages, kOpen);
  *this = {};
}

bool DevicePages::IsGuarded(ByteRange bytes) const {
  const auto entry = guarded_.upper_bound(bytes.begin);
  return entry != guarded_.end() && entry->second.pages.Intersects(bytes);
}

ByteRange DevicePages::Open(ByteRange bytes, bool exposes) {
  UndefinedMemory& undefined = UndefinedMemory::Get();
  ByteRange opened = bytes;
  for (auto entry = guarded_.upper_bound(bytes.begin);
       entry != guarded_.end() && entry->second.pages.begin < bytes.end; ++entry) {
    const Guarded& guarded = entry->second;
    // In whole huge pages, which would otherwise be split. Exposing what is unwritten commits it.
    ByteRange wanted = exposes && !undefined.HasUnwritten(guarded.requested)
                           ? guarded.pages
                           : guarded.pages.Common(RoundedOut(bytes, kHugePageSize));
    const bool was_open = IsOpen(wanted);
    if (!was_open) {
      if (!Protect(wanted, kOpen)) Protect(wanted = guarded.pages, kOpen);
      open_.Add(wanted);
    }
    if (exposes) {
      undefined.Expose(wanted);
      unexposed_.Remove(wanted);
    } else if (!was_open && !undefined.IsExposed(wanted)) {
      unexposed_.Add(wanted);
    }
    opened = opened.Hull(wanted);
  }
  return opened;
}

void DevicePages::CloseAllBut(const RangeSet& kept) {
  RangeSet closed = open_;
  kept.ForEach([&](ByteRange pages) { closed.Remove(pages); });
  closed.ForEach([&](ByteRange pages) {
    Protect(pages, PROT_NONE);
    open_.Remove(pages);
    unexposed_.Remove(pages);
  });
}

void DevicePages::CloseUnexposed() {
  unexposed_.ForEach([&](ByteRange pages) {
    if (!Protect(pages, PROT_NONE)) return UndefinedMemory::Get().Expose(pages);
    open_.Remove(pages);
  });
  unexposed_.Clear();
}

void DevicePages::ExposeOpen() {
  unexposed_.ForEach([](ByteRange pages) { UndefinedMemory::Get().Expose(pages); });
  unexposed_.Clear();
}

}  // namespace foothill::check
