#include "runtime/memory/address_space.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/system/buffer.h"
#include "base/util/integer.h"
#include "base/util/text.h"

namespace foothill {
namespace {

const void* AsPointer(uintptr_t address) { return reinterpret_cast<const void*>(address); }

// The first address of `bytes` that no mapping covers; adjacent mappings count as one.
uintptr_t EndOfMapped(const Region& reservation, ByteRange bytes) {
  auto mapping = reservation.mappings.upper_bound(bytes.begin);
  if (mapping != reservation.mappings.begin()) --mapping;
  uintptr_t end = bytes.begin;
  for (; mapping != reservation.mappings.end() && mapping->first <= end && end < bytes.end; ++mapping) {
    end = std::max(end, mapping->first + mapping->second.size);
  }
  return end;
}

std::optional<std::string> FindRegionFault(const Region& region, ByteRange bytes, uint64_t time,
                                           ByteRange* usable) {
  if (region.freed_at != 0 && region.freed_at <= time)
    return Format("lies in {}, which has been freed", region);
  if (!region.bytes.Contains(bytes)) {
    return Format("does not fit in its memory: it covers bytes {} to {} of {}",
                  static_cast<int64_t>(bytes.begin - region.bytes.begin),
                  static_cast<int64_t>(bytes.end - region.bytes.begin), region);
  }
  if (usable != nullptr) *usable = region.bytes;
  if (region.kind != MemoryKind::kReserved) return std::nullopt;
  const uintptr_t end = EndOfMapped(region, bytes);
  if (usable != nullptr) *usable = {RoundDown(bytes.begin, kMappingGranularity), end};
  if (end >= bytes.end) return std::nullopt;
  return Format("reaches byte {} of {}, where nothing is mapped", end - region.bytes.begin, region);
}

bool IsMappedByHost(uintptr_t page, size_t page_size) {
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(page), page_size, &resident) == 0 || errno != ENOMEM;
}

std::optional<std::string> FindHostFault(ByteRange bytes) {
  const size_t page_size = PageSize();
  const uintptr_t first = RoundDown(bytes.begin, page_size);
  const uintptr_t last = RoundDown(bytes.end - 1, page_size);
  if (first <= last && IsMappedByHost(first, page_size) &&
      (last == first || IsMappedByHost(last, page_size))) {
    return std::nullopt;
  }
  return Format("covers {} bytes at {}, which is neither device memory nor mapped host memory", bytes.size(),
                AsPointer(bytes.begin));
}

thread_local std::span<const BorrowedMemory> borrowed_by_this_thread;

constexpr size_t kMostUnsorted = 64;

std::pair<uintptr_t, uintptr_t> BoundsOf(const BorrowedMemory& memory) {
  return {memory.bytes.begin, memory.bytes.end};
}

// A shortcut, for a long list: whether the longest of the last arrays to start at or before `bytes` has them.
const BorrowedMemory* FindSorted(std::span<const BorrowedMemory> borrowed, ByteRange bytes) {
  if (borrowed.size() <= kMostUnsorted) return nullptr;
  const auto after = std::ranges::upper_bound(borrowed, std::pair(bytes.begin, UINTPTR_MAX), {}, BoundsOf);
  return after != borrowed.begin() && after[-1].bytes.Contains(bytes) ? &after[-1] : nullptr;
}

// Its end counts too, which is where an empty array is.
bool HasAddress(const BorrowedMemory& memory, const void* address) {
  return memory.bytes.Contains(ByteRange::Of(address, 0));
}

}  // namespace

Borrowing::Borrowing(std::span<BorrowedMemory> memory)
    : outer_(std::exchange(borrowed_by_this_thread, memory)) {
  if (memory.size() > kMostUnsorted) std::ranges::sort(memory, {}, BoundsOf);
}

Borrowing::~Borrowing() { borrowed_by_this_thread = outer_; }

std::span<const BorrowedMemory> Borrowing::OfThisThread() { return borrowed_by_this_thread; }

AccessRules AccessRules::ForKernelGiven(std::span<const void* const> pointers) const {
  AccessRules rules = *this;
  rules.allows_host_memory = borrowed.empty() && std::ranges::any_of(pointers, [](const void* pointer) {
                               return pointer != nullptr && IsPageable(pointer);
                             });
  return rules;
}

const BorrowedMemory* AccessRules::FindReadOnly(ByteRange bytes) const {
  const BorrowedMemory* found = nullptr;
  for (const BorrowedMemory& memory : borrowed) {
    if (!memory.is_read_only && memory.bytes.Contains(bytes)) return nullptr;
    if (memory.is_read_only && memory.bytes.Intersects(bytes)) found = &memory;
  }
  return found;
}

struct AddressSpace::Table {
  ForkSafeMutex mutex;
  std::map<uintptr_t, Region, std::greater<>> regions;  // by falling start
  uint64_t free_count = 0;
};

AddressSpace::AddressSpace() : table_(Immortal<Table>()), lock_(table_.mutex) {}

void AddressSpace::Add(const Region& region) { table_.regions.emplace(region.bytes.begin, region); }

void AddressSpace::Remove(uintptr_t begin) { table_.regions.erase(begin); }

Region* AddressSpace::Touching(ByteRange bytes) {
  const auto found = table_.regions.lower_bound(bytes.end - 1);
  if (found == table_.regions.end()) return nullptr;
  Region& region = found->second;
  return bytes.begin < region.bytes.end + (region.kind != MemoryKind::kReserved ? kRedZoneSize : 0) ? &region
                                                                                                    : nullptr;
}

uint64_t AddressSpace::NextFreeTime() { return ++table_.free_count; }
uint64_t AddressSpace::LastFreeTime() const { return table_.free_count; }

std::string ToText(const Region& region) {
  constexpr const char* kKinds[] = {"a device allocation", "a pinned host allocation",
                                    "an address reservation"};
  return Format("{} of {} bytes at {}", kKinds[static_cast<int>(region.kind)], region.requested_size,
                AsPointer(region.bytes.begin));
}

std::optional<std::string> FindAccessFault(const void* base, ByteRange bytes, const AccessRules& rules,
                                           ByteRange* usable) {
  if (rules.attached.Contains(ByteRange::Of(base, 1))) {
    if (usable != nullptr) *usable = rules.attached;
    if (rules.attached.Contains(bytes)) return std::nullopt;
    return "reaches outside the tiling data and host values that came with the launch";
  }
  {
    AddressSpace space;
    const Region* region = space.Containing(reinterpret_cast<uintptr_t>(base));
    if (region == nullptr) region = space.Containing(bytes.begin);
    if (region == nullptr) region = space.Touching(bytes);
    if (region != nullptr) return FindRegionFault(*region, bytes, rules.time, usable);
  }
  if (const BorrowedMemory* memory = FindSorted(rules.borrowed, bytes);
      memory != nullptr && HasAddress(*memory, base)) {
    if (usable != nullptr) *usable = memory->bytes;
    return std::nullopt;
  }
  const BorrowedMemory* overrun = nullptr;
  for (const BorrowedMemory& memory : rules.borrowed) {
    if (!HasAddress(memory, base)) continue;
    if (usable != nullptr) *usable = memory.bytes;
    if (memory.bytes.Contains(bytes)) return std::nullopt;
    if (overrun == nullptr || memory.bytes.begin > overrun->bytes.begin) overrun = &memory;
  }
  if (overrun != nullptr) {
    const ByteRange padded = {overrun->bytes.begin,
                              overrun->bytes.begin + PaddedDeviceSize(overrun->bytes.size())};
    return Format("does not fit in its memory: it covers bytes {} to {} of the array {}, which has {}{}",
                  static_cast<int64_t>(bytes.begin - overrun->bytes.begin),
                  static_cast<int64_t>(bytes.end - overrun->bytes.begin), overrun->name,
                  overrun->bytes.size(),
                  padded.Contains(bytes) ? "; a device allocation has padding there, so a kernel that counts "
                                           "on it needs foothill.to_device(array)"
                                         : "");
  }
  if (!rules.allows_host_memory) {
    return Format("covers {} bytes at {}, outside every device allocation{}", bytes.size(),
                  AsPointer(bytes.begin), rules.borrowed.empty() ? "" : " and array");
  }
  if (usable != nullptr) *usable = bytes;
  return FindHostFault(bytes);
}

bool IsPageable(const void* address) {
  return AddressSpace().Containing(reinterpret_cast<uintptr_t>(address)) == nullptr;
}

}  // namespace foothill
