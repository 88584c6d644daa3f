// Finds undefined device memory that an operator computes with, or that is copied to the host. Moving it
// around on the device is no mistake.
#include "check/allocations.h"
#include "check/checkers.h"
#include "check/lock.h"
#include "check/undefined_memory.h"

namespace foothill::check {
namespace {

// A view with more is not searched, and counts as writing its gaps too.
constexpr int64_t kMaxRuns = int64_t{1} << 16;

bool IsOnHost(const Touch& touch) {
  const std::optional<Allocation> allocation = FindAllocation(touch.view.data);
  return !allocation || allocation->is_host_visible;
}

std::optional<ByteRange> FindUndefined(const Touch& touch) {
  UndefinedMemory& memory = UndefinedMemory::Get();
  std::optional<ByteRange> found;
  if (!memory.MayHaveAny(touch.view.Bytes())) return found;
  ForEachRun(touch.view, kMaxRuns, [&](ByteRange run) {
    if (!found) found = memory.FindFirst(run, 1);
  });
  return found;
}

void ReportUse(const Work& work, const Touch& touch, uintptr_t address) {
  Report(Kind::kUninitialized, *work.site, nullptr, [&] {
    UndefinedMemory& memory = UndefinedMemory::Get();
    const ByteRange all = touch.view.Bytes();
    const auto [cause, origin] = memory.Explain(address);
    const bool is_dense = touch.view.layout == Layout::Dense(touch.view.layout.shape);
    const std::string from =
        work.kind == Work::Kind::kOperator && is_dense
            ? Format(", from element {}", (address - all.begin) / SizeOf(touch.view.dtype))
            : "";
    return Description{
        Format("{} reads {} ({}{}), which {}", work.name,
               PlaceText(memory.FindFirst({address, all.end}).value_or(all)), touch.name, from, cause),
        WithAllocation(address, {origin})};
  });
}

class FreshMemory final : public RuntimeObserver {
  void OnAllocated(const Memory& memory) override {
    const Lock lock;
    if (memory.is_fresh && !memory.is_host_visible) UndefinedMemory::Get().Poison(memory.bytes);
  }
};

class UndefinedValues final : public RuntimeObserver {
  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    UndefinedMemory::Get().Forget(bytes);
  }

  void OnPoolTake(ByteRange piece) override {
    const Lock lock;
    // Work that has not run yet may need what is there.
    if (waiting_work_ == 0) UndefinedMemory::Get().Poison(piece);
  }

  void OnLaunch(const Work& /*work*/) override { ++waiting_work_; }
  void OnWorkEnd(const Work& /*work*/) override { --waiting_work_; }

  void OnStepBegin(const Work& work, std::span<const Touch> touches) override {
    const Lock lock;
    moves_poison = false;
    for (const Touch& touch : touches) {
      if (touch.writes || touch.is_opaque) continue;
      if (work.kind == Work::Kind::kCopy && !IsOnHost(touches[0])) {
        moves_poison = UndefinedMemory::Get().MayHaveAny(touch.view.Bytes());
      } else if (const std::optional<ByteRange> found = FindUndefined(touch)) {
        moves_poison = work.only_moves && work.kind != Work::Kind::kCopy;
        if (!moves_poison) ReportUse(work, touch, found->begin);
      }
    }
  }

  void OnStepEnd(const Work& work, std::span<const Touch> touches) override {
    const Lock lock;
    UndefinedMemory& memory = UndefinedMemory::Get();
    if (moves_poison && work.kind == Work::Kind::kCopy && touches[0].view.layout.shape[0] == 1)
      return memory.Copy(touches[0].view.Bytes().begin, touches[1].view.Bytes());
    for (const Touch& touch : touches) {
      if (!touch.writes || touch.is_opaque) continue;
      const bool suspects = moves_poison && !IsOnHost(touch);
      if (!suspects && !memory.MayHaveAny(touch.view.Bytes())) continue;
      const auto write = [&](ByteRange run) {
        memory.Define(run);
        if (suspects) memory.Suspect(run);
      };
      if (!ForEachRun(touch.view, kMaxRuns, write)) memory.Define(touch.view.Bytes());
    }
  }

  // Of the step that this thread is running.
  static inline thread_local bool moves_poison = false;
  std::atomic<int64_t> waiting_work_ = 0;
};

}  // namespace

void PoisonFreshMemory() { Subscribe<FreshMemory, RuntimeObserver>(); }

void CheckUndefinedValues() { Subscribe<UndefinedValues, RuntimeObserver>(); }

}  // namespace foothill::check
