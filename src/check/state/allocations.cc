#include "check/state/allocations.h"

#include <deque>
#include <map>

#include "base/client.h"
#include "check/checkers.h"
#include "check/state/current_call.h"
#include "check/state/lock.h"
#include "check/state/pool_pieces.h"

namespace foothill::check {
namespace {

class Allocations final : public RuntimeObserver {
 public:
  std::optional<Allocation> Find(uintptr_t address) const {
    const Lock lock;
    const auto has_address = [&](const Allocation& each) {
      const size_t red_zone = each.kind != MemoryKind::kReserved ? kRedZoneSize : 0;
      return address - each.bytes.begin < each.bytes.size() + red_zone;
    };
    const auto alive = alive_.lower_bound(address);
    if (alive != alive_.end() && has_address(alive->second)) return alive->second;
    // The host may have the addresses of an old one by now.
    if (IsPageable(reinterpret_cast<const void*>(address))) return std::nullopt;
    const auto freed = std::ranges::find_if(freed_, has_address);
    return freed != freed_.end() ? std::optional(*freed) : std::nullopt;
  }

 private:
  static constexpr size_t kMaxFreed = 512;

  void OnAllocated(const Memory& memory) override {
    const CallSite& site = CurrentCall();
    const Lock lock;
    alive_.insert_or_assign(memory.bytes.begin, Allocation{memory, &site});
  }

  void OnFreed(ByteRange bytes) override {
    const CallSite& site = CurrentCall();
    const Lock lock;
    const auto node = alive_.extract(bytes.begin);
    if (node.empty()) return;
    freed_.emplace_front(node.mapped()).freed = &site;
    if (freed_.size() > kMaxFreed) freed_.pop_back();
  }

  std::map<uintptr_t, Allocation, std::greater<>> alive_;  // by falling start
  std::deque<Allocation> freed_;                           // the latest first
};

const char* NounOf(const Allocation& allocation) {
  constexpr const char* kNouns[] = {"device allocation", "pinned host allocation", "mapping"};
  return kNouns[static_cast<int>(allocation.kind)];
}

// PyTorch's users make tensors, and know nothing of the allocations that hold them.
const Piece* TensorAt(uintptr_t address) { return IsUnderTorchNpu() ? PieceAt(address) : nullptr; }

}  // namespace

void WatchAllocations() { Subscribe<Allocations, RuntimeObserver>(); }

std::optional<Allocation> FindAllocation(uintptr_t address) { return Immortal<Allocations>().Find(address); }

std::string PlaceText(ByteRange bytes) {
  const Lock lock;
  if (const Piece* tensor = TensorAt(bytes.begin))
    return Format("bytes {} to {} of {}", bytes.begin - tensor->bytes.begin, bytes.end - tensor->bytes.begin,
                  *tensor);
  const std::optional<Allocation> allocation = FindAllocation(bytes.begin);
  if (!allocation)
    return Format("{} bytes of host memory at {}", bytes.size(), reinterpret_cast<const void*>(bytes.begin));
  const uintptr_t start = allocation->bytes.begin;
  return Format("bytes {} to {} of a {} of {} bytes", bytes.begin - start, bytes.end - start,
                NounOf(*allocation), allocation->requested_size);
}

std::vector<Note> WithAllocation(uintptr_t address, std::vector<Note> notes) {
  const Lock lock;
  if (const Piece* tensor = TensorAt(address)) {
    std::ranges::copy(tensor->History(), std::back_inserter(notes));
    return notes;
  }
  const std::optional<Allocation> allocation = FindAllocation(address);
  if (!allocation) return notes;
  notes.push_back(
      {allocation->made, Format("{} made the {} here", allocation->made->call, NounOf(*allocation))});
  if (allocation->freed != nullptr)
    notes.push_back({allocation->freed, Format("{} freed it here", allocation->freed->call)});
  return notes;
}

}  // namespace foothill::check
