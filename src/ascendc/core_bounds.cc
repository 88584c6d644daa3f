// What a core lets an instruction reach.
#include <algorithm>

#include "ascendc/core.h"
#include "base/settings.h"

namespace foothill::ascendc {
namespace {

constexpr int kReadsBeforeGivingWay = 2048;

}  // namespace

const LocalMemory& Core::MemoryOf(const char* role, abi::Local place) {
  const LocalMemory* memory = memories_.Find(place.end);
  if (place.end == nullptr) Fault("{} has no memory: it did not come from a TQue or TBuf", role);
  if (memory == nullptr) Fault("{} is in none of this core's memories", role);
  return *memory;
}

const LocalMemory& Core::MemoryOf(const char* role, abi::Local place,
                                  std::initializer_list<abi::Memory> allowed) {
  const LocalMemory& memory = MemoryOf(role, place);
  if (std::ranges::count(allowed, memory.kind) > 0) return memory;
  fault_ = Format("{} is in the {}, but must be in", role, memory.name);
  for (const abi::Memory& each : allowed)
    fault_ += Format("{} the {}", &each == allowed.begin() ? "" : " or", memories_[each].name);
  AbandonHere();
}

bool Core::Skips(abi::Memory memory) const {
  const CoreCounts& counts = state.counts;
  if (memory != abi::Memory::kUnified)
    return !is_cube_ && counts.cubes_per_block > 0 && !state.is_matmul_client;
  return is_cube_ && (counts.vectors_per_block > 0 || GetSettings().chip->family == &kAtlasA2);
}

bool Core::SkipsCubeWork() {
  if (state.is_vector_only && !state.is_matmul_client)
    Fault("this needs a cube core, but KERNEL_TASK_TYPE gives the kernel vector cores only");
  return Skips(abi::Memory::kL1);
}

void Core::CheckIn(const LocalMemory& memory, const char* role, abi::Local place, uint64_t size, bool writes,
                   int64_t alignment) {
  const Mistake overflow =
      memory.kind == abi::Memory::kUnified ? Mistake::kLocalOverflow : Mistake::kCubeOverflow;
  const uint64_t start = memory.AddressOf(place.data);
  const uint64_t room = memory.bytes.size();
  if (start > room || size > room - start) {
    Fault(overflow, "{} is out of range: it needs {} bytes from byte {} of the {}, which has {}", role, size,
          static_cast<int64_t>(start), memory.name, room);
  }
  if (alignment == 0) alignment = memory.alignment;
  if ((start & (alignment - 1)) != 0) {
    Fault(Mistake::kMisaligned,
          "{} is misaligned: it starts at byte {} of the {}, which is no multiple of {}", role, start,
          memory.name, alignment);
  }
  if (writes && start + size > memory.AddressOf(place.end) + kRepeatBytes) {
    Fault(overflow, "{} is out of range: it covers bytes {} to {} of the {}, but its buffer ends at {}", role,
          start, start + size, memory.name, memory.AddressOf(place.end));
  }
}

uintptr_t Core::AllocationOf(const Use& use) const {
  for (const ByteRange& range :
       std::span(known_global_).first(std::min(known_global_count_, known_global_.size()))) {
    if (range.Contains(ByteRange::Of(use.anchor, 1))) return range.begin;
  }
  return reinterpret_cast<uintptr_t>(use.anchor);
}

void Core::CheckGlobal(const char* role, abi::Global place, uint64_t size, bool writes) {
  const ByteRange bytes = ByteRange::Of(place.data, size);
  const auto is_safe = [&](const ByteRange& range) {
    return range.Contains(bytes) && range.Contains(ByteRange::Of(place.base, 1));
  };
  if (size > 0 &&
      std::none_of(known_global_.begin(),
                   known_global_.begin() + std::min(known_global_count_, known_global_.size()), is_safe)) {
    if (place.base == nullptr) Fault("{} is null: SetGlobalBuffer was not called, or was given null", role);
    ByteRange usable;
    if (auto problem = FindAccessFault(place.base, bytes, launch_->access, &usable)) {
      fault_ = Format("{} {}", role, *problem);
      blame_ = {Mistake::kBadAccess, place.base};
      problem.reset();  // nothing is unwound
      AbandonHere();
    }
    known_global_[known_global_count_++ % known_global_.size()] = usable;
  }
  if (writes && !launch_->access.borrowed.empty()) {
    if (const BorrowedMemory* memory = launch_->access.FindReadOnly(bytes))
      Fault("{} is the array {}, which is read-only", role, memory->name);
  }
  // A block may poll a few flags in turn, wherever they lie, so it gives way after any run of reads.
  if (writes) {
    has_progressed_ = true;
    polled_count_ = 0;
  } else if (++polled_count_ == kReadsBeforeGivingWay) {
    polled_count_ = 0;
    Publish(&BlockObserver::OnLongReading);
    Suspend(Status::kPolling);
  }
}

}  // namespace foothill::ascendc
