#include "runtime/memory/pageable_writes.h"

#include <algorithm>
#include <list>

#include "runtime/memory/address_space.h"

namespace foothill {
namespace {

struct PendingWrites {
  ForkSafeMutex mutex;
  std::list<ByteRange> ranges;
};

std::shared_ptr<void> Announce(ByteRange bytes) {
  auto& pending = Immortal<PendingWrites>();
  std::unique_lock<std::mutex> lock(pending.mutex);
  const auto entry = pending.ranges.insert(pending.ranges.end(), bytes);
  lock.unlock();
  return {&*entry, [entry, &pending](void* /*range*/) {
            const std::lock_guard erasing(pending.mutex);
            pending.ranges.erase(entry);
          }};
}

}  // namespace

std::shared_ptr<void> AnnounceWrite(ByteRange bytes) {
  return IsPageable(reinterpret_cast<const void*>(bytes.begin)) ? Announce(bytes) : nullptr;
}

std::shared_ptr<void> AnnounceAnyWrite() { return Announce({0, UINTPTR_MAX}); }

bool IsWritePending(ByteRange bytes) {
  auto& pending = Immortal<PendingWrites>();
  const std::lock_guard lock(pending.mutex);
  return std::ranges::any_of(pending.ranges, [&](const ByteRange& range) { return range.Intersects(bytes); });
}

}  // namespace foothill
