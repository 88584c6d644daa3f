#include "runtime/memory/virtual_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <system_error>

#include "base/util/handle_pool.h"
#include "runtime/memory/allocator.h"
#include "runtime/observer.h"
#include "runtime/streams/stream.h"

namespace foothill {
namespace {

constexpr int kReservedFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

[[noreturn]] void FailToGet(const char* what, size_t size, int cause) {
  Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "the host refused {} bytes of {}: {}", size, what,
       std::generic_category().message(cause));
}

// An anonymous file, so that its contents outlive a mapping and can appear at several addresses.
class Physical {
 public:
  Physical(size_t requested_size, std::optional<int> device)
      : requested_size_(requested_size),
        size_(RoundUp(requested_size, kMappingGranularity)),
        device_(device) {
    if (device_) ChargeDevice(*device_, size_);
    file_ = memfd_create("foothill-device-memory", MFD_CLOEXEC);
    if (file_ < 0 || ftruncate(file_, static_cast<off_t>(size_)) != 0) {
      const int cause = errno;
      Release();
      FailToGet("physical memory", size_, cause);
    }
  }
  Physical(const Physical&) = delete;
  Physical& operator=(const Physical&) = delete;
  ~Physical() { Release(); }

  // The size of a mapping of `size` bytes from `offset`.
  size_t CheckedPart(size_t size, size_t offset) const {
    if (size == requested_size_) size = size_;
    if (size == 0 || size % kMappingGranularity != 0 || offset % kMappingGranularity != 0) {
      Fail(ACL_ERROR_INVALID_PARAM,
           "size is {} and offset is {}; both must be multiples of 2 MiB, and size not 0", size, offset);
    }
    if (offset > size_ || size > size_ - offset) {
      Fail(ACL_ERROR_INVALID_PARAM, "{} bytes from offset {} do not fit in the handle's {}", size, offset,
           size_);
    }
    return size;
  }

  int file() const { return file_; }

  Memory AsMappedAt(ByteRange bytes) {
    const std::lock_guard lock(mutex_);
    const ByteRange earlier = std::exchange(latest_mapping_, bytes);
    return {MemoryKind::kReserved, bytes, bytes.size(), !device_, /*has_own_pages=*/true, earlier};
  }

 private:
  void Release() {
    if (file_ >= 0) close(file_);
    if (device_) RefundDevice(*device_, size_);
  }

  size_t requested_size_;
  size_t size_;
  std::optional<int> device_;
  int file_ = -1;
  std::mutex mutex_;
  ByteRange latest_mapping_;
};

auto& PhysicalHandles() { return Immortal<HandlePool<std::shared_ptr<Physical>>>(); }

std::shared_ptr<Physical>& PhysicalOf(aclrtDrvMemHandle handle) {
  std::shared_ptr<Physical>* physical = PhysicalHandles().Find(NotNull(handle, "handle"));
  if (physical == nullptr) {
    Fail(ACL_ERROR_RT_INVALID_HANDLE, "handle {} has already been freed, or is not physical memory", handle);
  }
  return *physical;
}

Region& ReservationAt(AddressSpace& space, const void* address) {
  Region* region = space.Containing(reinterpret_cast<uintptr_t>(address));
  if (region == nullptr || region->kind != MemoryKind::kReserved) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} is not an address reserved by aclrtReserveMemAddress", address);
  }
  return *region;
}

void Map(ByteRange bytes, size_t offset, const std::shared_ptr<Physical>& physical) {
  void* const start = reinterpret_cast<void*>(bytes.begin);
  AddressSpace space;
  Region& region = ReservationAt(space, start);
  if (bytes.begin % kMappingGranularity != 0) {
    Fail(ACL_ERROR_INVALID_PARAM, "virPtr is {}, but must be a multiple of 2 MiB", start);
  }
  if (!region.bytes.Contains(bytes)) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} bytes at {} do not fit in {}", bytes.size(), start, region);
  }
  for (const auto& [address, mapping] : region.mappings) {
    if (bytes.Intersects({address, address + mapping.size})) {
      Fail(ACL_ERROR_INVALID_PARAM, "byte {} of {} is already mapped",
           std::max(address, bytes.begin) - region.bytes.begin, region);
    }
  }
  if (mmap(start, bytes.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, physical->file(),
           static_cast<off_t>(offset)) == MAP_FAILED) {
    FailToGet("mapped memory", bytes.size(), errno);
  }
  madvise(start, bytes.size(), MADV_HUGEPAGE);
  region.mappings.emplace(bytes.begin, Mapping{bytes.size(), physical});
}

ByteRange MappingAt(void* start) {
  AddressSpace space;
  const Region& region = ReservationAt(space, start);
  const auto mapping = region.mappings.find(reinterpret_cast<uintptr_t>(start));
  if (mapping == region.mappings.end()) Fail(ACL_ERROR_INVALID_PARAM, "no mapping starts at {}", start);
  return ByteRange::Of(start, mapping->second.size);
}

Region RemoveReservation(void* start) {
  AddressSpace space;
  Region region = ReservationAt(space, start);
  if (region.bytes.begin != reinterpret_cast<uintptr_t>(start)) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} is not the start of {}", start, region);
  }
  if (!region.mappings.empty()) {
    Fail(ACL_ERROR_INVALID_PARAM, "{} still has {} mappings; call aclrtUnmapMem on them first", region,
         region.mappings.size());
  }
  space.Remove(region.bytes.begin);
  return region;
}

}  // namespace

void* ReserveAddresses(size_t size, size_t alignment, void* hint) {
  CheckAllocationSize(size);
  if (alignment != 0 && (!std::has_single_bit(alignment) || alignment > kGiB)) {
    Fail(ACL_ERROR_INVALID_PARAM, "alignment is {}, but must be 0 or a power of two up to 1 GiB", alignment);
  }
  alignment = std::max(alignment, kMappingGranularity);
  const size_t rounded = RoundUp(size, kMappingGranularity);
  void* mapped = mmap(hint, rounded + alignment, PROT_NONE, kReservedFlags, -1, 0);
  if (mapped == MAP_FAILED) FailToGet("address space", rounded, errno);
  const size_t head = -reinterpret_cast<uintptr_t>(mapped) % alignment;
  std::byte* start = static_cast<std::byte*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  munmap(start + rounded, alignment - head);
  AddressSpace().Add({MemoryKind::kReserved, ByteRange::Of(start, rounded), size});
  return start;
}

void ReleaseAddresses(void* start) {
  const Region region = RemoveReservation(start);
  const std::shared_ptr<void> addresses(start, [size = region.bytes.size()](void* at) { munmap(at, size); });
  if (region.keeps_unmapped_pages) ReleaseAfterQueuedWork(addresses);
}

aclrtDrvMemHandle AllocatePhysical(size_t size, std::optional<int> device) {
  CheckAllocationSize(size);
  return PhysicalHandles().Create(std::make_shared<Physical>(size, device));
}

void FreePhysical(aclrtDrvMemHandle handle) { PhysicalHandles().Destroy(&PhysicalOf(handle)); }

void MapMemory(void* start, size_t size, size_t offset, aclrtDrvMemHandle handle) {
  const std::shared_ptr<Physical> physical = PhysicalOf(handle);
  const ByteRange bytes = ByteRange::Of(start, physical->CheckedPart(size, offset));
  Map(bytes, offset, physical);
  Publish(&RuntimeObserver::OnAllocated, physical->AsMappedAt(bytes));
}

void UnmapMemory(void* start) {
  // Unlike a free this cannot be put off, since the program may map the same addresses again at once.
  const bool is_drained = DrainStreams();
  const ByteRange bytes = MappingAt(start);
  Publish(&RuntimeObserver::OnFreed, bytes);
  AddressSpace space;
  // Waiting for other ranks might never end, so the work behind them finds the pages still there.
  if (!is_drained) {
    ReservationAt(space, start).keeps_unmapped_pages = true;
  } else if (mmap(start, bytes.size(), PROT_NONE, kReservedFlags | MAP_FIXED, -1, 0) == MAP_FAILED) {
    FailToGet("address space", bytes.size(), errno);
  }
  ReservationAt(space, start).mappings.erase(bytes.begin);
}

}  // namespace foothill
