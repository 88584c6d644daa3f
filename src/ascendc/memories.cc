#include "ascendc/memories.h"

#include <sys/mman.h>

#include <new>

#include "base/settings.h"

namespace foothill::ascendc {
namespace {

// Each part has a slot, and those that are not named are guards. The cube unit's memories lie side by side,
// so that a core needs few of the mappings that a process may have. L1 is the last, as it may fill its slot.
enum Slot : uint8_t {
  kStackSlot = 1,
  kUnifiedSlot = 3,
  kL0ASlot = 5,
  kL0BSlot,
  kL0CSlot,
  kBiasSlot,
  kFixpipeSlot,
  kL1Slot
};
constexpr size_t kSlotBytes = abi::kMemoryAlignment;
// With a last guard, and room to align the first.
constexpr size_t kMappedBytes = (kL1Slot + 3) * kSlotBytes;

}  // namespace

Memories::Memories()
    : mapping_(mmap(nullptr, kMappedBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  const auto part = [&](Slot slot, size_t size) {
    const uintptr_t first = RoundUp(reinterpret_cast<uintptr_t>(mapping_), kSlotBytes);
    return std::span(reinterpret_cast<uint8_t*>(first + slot * kSlotBytes), size);
  };
  const ChipFamily& chip = *GetSettings().chip->family;
  using enum abi::Memory;
  table_ = {{{kUnified, "Unified Buffer", kBlockBytes, part(kUnifiedSlot, chip.unified_buffer_bytes)},
             {kL1, "L1 Buffer", kBlockBytes, part(kL1Slot, chip.l1_bytes)},
             {kL0A, "L0A Buffer", kFractalBytes, part(kL0ASlot, chip.operand_buffer_bytes)},
             {kL0B, "L0B Buffer", kFractalBytes, part(kL0BSlot, chip.operand_buffer_bytes)},
             {kL0C, "L0C Buffer", 64, part(kL0CSlot, chip.result_buffer_bytes)},
             {kBias, "bias table", 64, part(kBiasSlot, kBiasTableBytes)},
             {kFixpipe, "Fixpipe Buffer", 128, part(kFixpipeSlot, kFixpipeBufferBytes)}}};
  stack_ = std::as_writable_bytes(part(kStackSlot, kSlotBytes));
  madvise(mapping_, kMappedBytes, MADV_NOHUGEPAGE);  // most of a slot is never touched
  for (const std::span<uint8_t> usable :
       {part(kStackSlot, kSlotBytes), (*this)[kUnified].bytes,
        part(kL0ASlot, (kL1Slot - kL0ASlot) * kSlotBytes + chip.l1_bytes)}) {
    if (mprotect(usable.data(), usable.size(), PROT_READ | PROT_WRITE) == 0) continue;
    munmap(mapping_, kMappedBytes);
    throw std::bad_alloc();
  }
}

Memories::~Memories() { munmap(mapping_, kMappedBytes); }

const LocalMemory* Memories::Find(const void* place) const {
  for (const LocalMemory& memory : table_) {
    if (memory.AddressOf(place) <= memory.bytes.size()) return &memory;
  }
  return nullptr;
}

bool Memories::IsBelowStack(const void* address) const {
  return ByteRange::Of(stack_.data() - kSlotBytes, kSlotBytes).Contains(ByteRange::Of(address, 1));
}

}  // namespace foothill::ascendc
