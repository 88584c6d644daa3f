#include "runtime/memory/allocator.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <list>
#include <new>
#include <utility>

#include "base/settings.h"
#include "base/system/buffer.h"
#include "runtime/memory/device_heap.h"
#include "runtime/observer.h"
#include "runtime/streams/stream.h"

namespace foothill {
namespace {

std::array<std::atomic<uint64_t>, kMaxDevices> used_bytes;
// Freed, but still in place for queued work.
std::array<std::atomic<uint64_t>, kMaxDevices> lingering_bytes;

struct Block {
  std::unique_ptr<HeapBlock> memory;
  size_t size;
};

// Keeps the addresses of recently freed blocks out of use, without their pages, so that a second free or a
// late launch is reported and does not hit another allocation. Nothing here allocates.
class Quarantine {
 public:
  using Blocks = std::list<Block>;

  Quarantine() {
    // Under a limit, the addresses are needed for other things.
    rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    if (addresses.rlim_cur == RLIM_INFINITY) return;
    max_bytes_ = std::min<size_t>(max_bytes_, addresses.rlim_cur / 64);
    min_blocks_ = 0;
  }

  void Add(Blocks& one) {
    DiscardPages(one.front().memory->data(), one.front().size);
    std::unique_lock<std::mutex> lock(mutex_);
    bytes_ += one.front().size;
    blocks_.splice(blocks_.end(), one);
    EvictWhile(lock, [&] {
      return blocks_.size() > kMaxBlocks || (bytes_ > max_bytes_ && blocks_.size() > min_blocks_);
    });
  }

  void Empty() {
    std::unique_lock<std::mutex> lock(mutex_);
    EvictWhile(lock, [&] { return !blocks_.empty(); });
  }

 private:
  static constexpr size_t kMaxBlocks = 256;

  void EvictWhile(std::unique_lock<std::mutex>& lock, FunctionRef<bool()> is_too_full) {
    Blocks evicted;
    while (is_too_full()) {
      bytes_ -= blocks_.front().size;
      evicted.splice(evicted.end(), blocks_, blocks_.begin());
    }
    lock.unlock();
    for (const Block& block : evicted)
      AddressSpace().Remove(reinterpret_cast<uintptr_t>(block.memory->data()));
  }

  size_t max_bytes_ = kGiB;
  size_t min_blocks_ = 1;
  ForkSafeMutex mutex_;
  Blocks blocks_;
  size_t bytes_ = 0;
};

// The owner of an allocation. Its region holds it until the free, and queued work after that. It has all that
// a free needs, so that a free cannot fail for lack of memory.
struct Owner {
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() {
    if (!is_freed) return;
    Immortal<Quarantine>().Add(block);
    lingering_bytes[device] -= charged;
  }

  Quarantine::Blocks block;
  bool is_freed = false;
  size_t charged = 0;
  int device = 0;
  std::shared_ptr<Owner> next_postponed;
};

struct Postponed {
  ForkSafeMutex mutex;
  std::shared_ptr<Owner> first;
};

// A stream may lack the memory or the thread that it needs to hold an owner. The next call then tries again.
void ReleaseWhenUnused(std::shared_ptr<Owner> owner) {
  auto& postponed = Immortal<Postponed>();
  std::unique_lock<std::mutex> lock(postponed.mutex);
  std::shared_ptr<Owner> rest = std::exchange(postponed.first, nullptr);
  lock.unlock();
  if (owner) owner->next_postponed = std::exchange(rest, owner);
  while (rest) {
    owner = std::move(rest);
    rest = std::move(owner->next_postponed);
    try {
      ReleaseAfterQueuedWork(owner);
    } catch (const std::exception&) {
      const std::lock_guard postponing(postponed.mutex);
      owner->next_postponed = std::exchange(postponed.first, owner);
    }
  }
}

std::unique_ptr<HeapBlock> AllocateBlock(MemoryKind kind, size_t size) {
  // An overrun meets the guard sooner at the end of the pages. Pinned memory is protected by whole pages.
  const Placement placement = GetSettings().checking == Checking::kOff ? Placement::kAnywhere
                              : kind == MemoryKind::kPinned            ? Placement::kAtStartOfPages
                                                                       : Placement::kAtEndOfPages;
  try {
    return HeapBlock::Allocate(size, placement);
  } catch (const std::bad_alloc&) {
    DrainUnheldStreams();
    Immortal<Quarantine>().Empty();
    return HeapBlock::Allocate(size, placement);
  }
}

void* Allocate(MemoryKind kind, int device, size_t requested_size, size_t size, bool is_host_visible) try {
  Immortal<Quarantine>();
  ReleaseWhenUnused(nullptr);
  const auto owner = std::make_shared<Owner>();
  const HeapBlock& memory = *owner->block.emplace_back(Block{AllocateBlock(kind, size), size}).memory;
  const ByteRange bytes = ByteRange::Of(memory.data(), size);
  Publish(&RuntimeObserver::OnAllocated,
          Memory{kind, bytes, requested_size, is_host_visible, memory.has_own_pages()});
  AddressSpace().Add({kind, bytes, requested_size, device, is_host_visible, 0, owner});
  return memory.data();
} catch (const std::bad_alloc&) {
  if (kind == MemoryKind::kDevice) RefundDevice(device, size);
  Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory: it refused {} bytes", size);
}

// The result has the owner, which the table no longer has.
Region MarkFreed(const void* pointer, MemoryKind kind) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const Blame blame = {Mistake::kBadFree, pointer};
  AddressSpace space;
  Region* region = space.Containing(address);
  if (region == nullptr) {
    Fail(blame, ACL_ERROR_INVALID_PARAM, "{} was not allocated by the runtime, or has already been freed",
         pointer);
  }
  if (region->freed_at != 0)
    Fail(blame, ACL_ERROR_INVALID_PARAM, "double free: {} has already been freed", *region);
  if (region->kind != kind) {
    constexpr const char* kFreedBy[] = {"aclrtFree", "aclrtFreeHost", "aclrtReleaseMemAddress"};
    Fail(blame, ACL_ERROR_INVALID_PARAM, "{} belongs to {}, which is freed by {}", pointer, *region,
         kFreedBy[static_cast<int>(region->kind)]);
  }
  if (address != region->bytes.begin) {
    Fail(blame, ACL_ERROR_INVALID_PARAM, "{} is {} bytes into {}, not its start", pointer,
         address - region->bytes.begin, *region);
  }
  region->freed_at = space.NextFreeTime();
  Region freed = *region;
  region->owner = nullptr;
  return freed;
}

}  // namespace

void ChargeDevice(int device, size_t size) {
  const uint64_t capacity = GetSettings().device_memory_bytes;
  uint64_t used = used_bytes[device].load();
  do {
    if (size > capacity - used) {
      Fail(ACL_ERROR_RT_MEMORY_ALLOCATION,
           "device {} is out of memory: {} bytes are needed, and {} of {} are free (FOOTHILL_DEVICE_MEMORY "
           "sets "
           "the capacity)",
           device, size, SizeText(capacity - used), SizeText(capacity));
    }
  } while (!used_bytes[device].compare_exchange_weak(used, used + size));
}

void RefundDevice(int device, size_t size) { used_bytes[device] -= size; }

uint64_t FreeDeviceBytes(int device) { return GetSettings().device_memory_bytes - used_bytes[device]; }

void CheckAllocationSize(size_t size) {
  if (size == 0) Fail(ACL_ERROR_INVALID_PARAM, "size is 0");
  if (size > size_t{1} << 56) {
    Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "size is {}, more memory than any machine has; has it overflowed?",
         size);
  }
}

void* AllocateDeviceMemory(int device, size_t size, bool is_host_visible) {
  CheckAllocationSize(size);
  const size_t padded = PaddedDeviceSize(size);
  if (const uint64_t lingering = lingering_bytes[device];
      lingering > 0 && lingering + padded > FreeDeviceBytes(device)) {
    DrainUnheldStreams();
  }
  ChargeDevice(device, padded);
  return Allocate(MemoryKind::kDevice, device, size, padded, is_host_visible);
}

void* AllocatePinnedMemory(size_t size) {
  CheckAllocationSize(size);
  const uint64_t host_bytes = GetSettings().host_memory_bytes;
  if (size > host_bytes) {
    Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory: {} bytes are needed, and it has {}",
         size, SizeText(host_bytes));
  }
  return Allocate(MemoryKind::kPinned, 0, size, size, /*is_host_visible=*/true);
}

void FreeMemory(void* address, MemoryKind kind) {
  const Region region = MarkFreed(address, kind);
  const auto owner = std::static_pointer_cast<Owner>(region.owner);
  owner->is_freed = true;
  owner->charged = kind == MemoryKind::kDevice ? region.bytes.size() : 0;
  owner->device = region.device;
  lingering_bytes[region.device] += owner->charged;
  RefundDevice(region.device, owner->charged);
  ReleaseWhenUnused(owner);
  Publish(&RuntimeObserver::OnFreed, region.bytes);
}

}  // namespace foothill
