// The table of all memory that the runtime has handed out, and what may be done at an address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/process.h"
#include "base/view.h"

namespace foothill {

enum class MemoryKind : uint8_t { kDevice, kPinned, kReserved };

struct Mapping {
  size_t size;
  std::shared_ptr<void> physical;
};

struct Region {
  MemoryKind kind;
  ByteRange bytes;  // padding included
  size_t requested_size;
  int device = 0;
  bool freed = false;
  std::map<uintptr_t, Mapping> mappings{};  // of a reservation, by address
};

// Locks the table for as long as it lives.
class AddressSpace {
 public:
  AddressSpace();

  void Add(const Region& region);
  void Remove(uintptr_t begin);
  Region* Containing(uintptr_t address);

 private:
  struct Table;
  Table& table_;
  std::lock_guard<std::mutex> lock_;
};

// "a device allocation of 64 bytes at 0x..."
std::string ToText(const Region& region);

// Why `bytes`, which are reached from the pointer `base`, must not be touched; nothing if they may be. The
// text continues a sentence whose subject is the operand. Memory that the runtime does not know is the
// host's, and passes if both ends are mapped.
std::optional<std::string> FindAccessFault(const void* base, ByteRange bytes);

// Whether the address is host memory that the runtime did not hand out.
bool IsPageable(const void* address);

}  // namespace foothill
