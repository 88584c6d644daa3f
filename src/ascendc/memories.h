// The table of a core's memories, which bounds and checkers read.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/types/view.h"
#include "foothill/ascendc/abi.h"

namespace foothill::ascendc {

inline constexpr int64_t kBlockBytes = 32;
inline constexpr int64_t kFractalBytes = 512;
inline constexpr size_t kMemoryCount = 7;

struct LocalMemory {
  ByteRange range() const { return ByteRange::Of(bytes.data(), bytes.size()); }
  // What a device would call the place. It wraps before the start.
  uint64_t AddressOf(const void* place) const { return reinterpret_cast<uintptr_t>(place) - range().begin; }

  abi::Memory kind;
  const char* name;   // "L0A Buffer"
  int64_t alignment;  // of an operand, unless its instruction has another
  std::span<uint8_t> bytes;
};

// Maps a core's stack and its memories, with guards around the stack and the Unified Buffer.
class Memories {
 public:
  // Throws std::bad_alloc.
  Memories();
  ~Memories();
  Memories(const Memories&) = delete;
  Memories& operator=(const Memories&) = delete;

  const LocalMemory& operator[](abi::Memory kind) const { return table_[static_cast<size_t>(kind)]; }
  std::span<const LocalMemory> all() const { return table_; }
  // The one that has this byte, or ends at it; else null.
  const LocalMemory* Find(const void* place) const;

  std::span<std::byte> stack() const { return stack_; }
  bool IsBelowStack(const void* address) const;

 private:
  std::array<LocalMemory, kMemoryCount> table_;
  std::span<std::byte> stack_;
  void* mapping_;
};

}  // namespace foothill::ascendc
