#include "runtime/allocator.h"

#include <array>
#include <atomic>
#include <list>
#include <new>
#include <utility>

#include "base/buffer.h"
#include "base/sanitizers.h"
#include "base/settings.h"
#include "runtime/observer.h"
#include "runtime/stream.h"

namespace foothill {
namespace {

std::array<std::atomic<uint64_t>, kMaxDevices> used_bytes;
// Freed, but still in place for queued work.
std::array<std::atomic<uint64_t>, kMaxDevices> lingering_bytes;

// Keeps the addresses of recently freed blocks out of use, without their pages, so that a second free or a
// late launch is reported and does not hit another allocation.
class Quarantine {
 public:
  struct Block {
    Buffer buffer;
    size_t size;
  };
  // Has a place for one block, so that adding it allocates nothing.
  using Ticket = std::list<Block>;

  void Add(Ticket& ticket, std::byte* data, size_t size) {
    DiscardPages(data, size);
    ticket.front() = {Buffer(data), size};
    std::list<Block> evicted;
    {
      const std::lock_guard lock(mutex_);
      blocks_.splice(blocks_.end(), ticket);
      bytes_ += size;
      while (blocks_.size() > kMaxBlocks || (bytes_ > kMaxBytes && blocks_.size() > 1)) {
        bytes_ -= blocks_.front().size;
        evicted.splice(evicted.end(), blocks_, blocks_.begin());
      }
    }
    for (const Block& block : evicted) AddressSpace().Remove(reinterpret_cast<uintptr_t>(block.buffer.get()));
  }

 private:
  static constexpr size_t kMaxBlocks = 256;
  static constexpr size_t kMaxBytes = kGiB;

  ForkSafeMutex mutex_;
  std::list<Block> blocks_;
  size_t bytes_ = 0;
};

// Freed memory, which goes to the quarantine when the last reference to this is dropped.
struct Lingering {
  ~Lingering() {
    if (data == nullptr) return;
    Immortal<Quarantine>().Add(ticket, data, size);
    lingering_bytes[device] -= charged;
  }

  Quarantine::Ticket ticket = Quarantine::Ticket(1);
  std::byte* data = nullptr;
  size_t size = 0;
  size_t charged = 0;
  int device = 0;
};

void* Allocate(MemoryKind kind, int device, size_t requested_size, size_t size, bool is_host_visible) try {
  // Checkers protect pages, which must then hold nothing else.
  Buffer buffer = GetSettings().checking == Checking::kOff ? AllocateBuffer(size + kRedZoneSize)
                                                           : AllocatePages(size + kRedZoneSize);
  if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(buffer.get() + size, kRedZoneSize);
  const ByteRange bytes = ByteRange::Of(buffer.get(), size);
  Publish(&RuntimeObserver::OnAllocated, Memory{kind, bytes, requested_size, is_host_visible});
  AddressSpace().Add({kind, bytes, requested_size, device, is_host_visible});
  return buffer.release();
} catch (const std::bad_alloc&) {
  if (kind == MemoryKind::kDevice) RefundDevice(device, size);
  Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host is out of memory: it refused {} bytes", size);
}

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
  return *region;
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
  const size_t padded = RoundUp(size, 32) + 32;
  if (const uint64_t lingering = lingering_bytes[device];
      lingering > 0 && lingering + padded > FreeDeviceBytes(device)) {
    DrainStreams(kEveryDevice);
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
  // If the host is out of memory, that shows here, before anything has changed.
  Immortal<Quarantine>();
  const auto freed = std::make_shared<Lingering>();
  const Region region = MarkFreed(address, kind);
  Publish(&RuntimeObserver::OnFreed, region.bytes);
  freed->size = region.bytes.size();
  freed->charged = kind == MemoryKind::kDevice ? freed->size : 0;
  freed->device = region.device;
  lingering_bytes[region.device] += freed->charged;
  RefundDevice(region.device, freed->charged);
  try {
    ReleaseAfterQueuedWork(freed);
  } catch (const std::bad_alloc&) {
    DrainStreams(kEveryDevice);
  }
  freed->data =
      static_cast<std::byte*>(address);  // last, so that no failure can take it from under queued work
}

}  // namespace foothill
