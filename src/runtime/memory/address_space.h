// The table of all memory that the runtime has handed out, and what may be done at an address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/system/process.h"
#include "base/types/view.h"
#include "base/util/integer.h"

namespace foothill {

enum class MemoryKind : uint8_t { kDevice, kPinned, kReserved };

// After an allocation come this many bytes that belong to no one, so that a pointer just past its end is not
// mistaken for host memory.
inline constexpr size_t kRedZoneSize = 1024;

inline constexpr size_t kMappingGranularity = 2 * kMiB;

struct Mapping {
  size_t size;
  std::shared_ptr<void> physical;
};

// What aclrtMalloc really gives, as a device does.
inline size_t PaddedDeviceSize(size_t size) { return RoundUp(size, 32) + 32; }

struct Region {
  MemoryKind kind;
  ByteRange bytes;  // padding included
  size_t requested_size;
  int device = 0;
  bool is_host_visible = false;
  uint64_t freed_at = 0;                    // 0 while it is alive; see AddressSpace::NextFreeTime
  std::shared_ptr<void> owner{};            // of the memory of an allocation, until that is freed
  std::map<uintptr_t, Mapping> mappings{};  // of a reservation, by address
  bool keeps_unmapped_pages = false;        // of a reservation, for work that waits for other ranks
};

// Locks the table for as long as it lives.
class AddressSpace {
 public:
  AddressSpace();

  void Add(const Region& region);
  void Remove(uintptr_t begin);
  // The last region that has any of these addresses, or whose red zone has.
  Region* Touching(ByteRange bytes);
  Region* Containing(uintptr_t address) { return Touching({address, address + 1}); }

  // Frees are numbered from 1.
  uint64_t NextFreeTime();
  uint64_t LastFreeTime() const;

 private:
  struct Table;
  Table& table_;
  std::lock_guard<std::mutex> lock_;
};

// "a device allocation of 64 bytes at 0x..."
std::string ToText(const Region& region);

// Host memory that stands in for a device allocation, as an array from Python does.
struct BorrowedMemory {
  ByteRange bytes;
  bool is_read_only;
  const char* name;
};

// Lends memory to the launches that this thread makes while it lives. It must wait for them before it ends.
class Borrowing {
 public:
  // It sorts a long list, such as that of a Foreach operator, so that each operand is found quickly.
  explicit Borrowing(std::span<BorrowedMemory> memory);
  ~Borrowing();
  Borrowing(const Borrowing&) = delete;
  Borrowing& operator=(const Borrowing&) = delete;

  static std::span<const BorrowedMemory> OfThisThread();

 private:
  std::span<const BorrowedMemory> outer_;
};

struct AccessRules {
  // A kernel that was given no host memory has no business outside device memory.
  AccessRules ForKernelGiven(std::span<const void* const> pointers) const;

  // The borrowed memory that forbids writing these bytes, or null.
  const BorrowedMemory* FindReadOnly(ByteRange bytes) const;

  // Memory that the runtime does not know is the host's, and passes if both ends are mapped.
  bool allows_host_memory = true;
  // Memory that was freed later is still in place for work that was queued at this time.
  uint64_t time = UINT64_MAX;
  // What travels with an operator's launch: its tiling data, host values and tables of lists.
  ByteRange attached{};
  std::span<const BorrowedMemory> borrowed{};
};

// Why `bytes`, which are reached from the pointer `base`, must not be touched; nothing if they may be. The
// text continues a sentence whose subject is the operand. `usable` gets a range around them that is as safe.
std::optional<std::string> FindAccessFault(const void* base, ByteRange bytes, const AccessRules& rules = {},
                                           ByteRange* usable = nullptr);

// Whether the address is host memory that the runtime did not hand out.
bool IsPageable(const void* address);

}  // namespace foothill
