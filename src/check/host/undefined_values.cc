// Finds undefined device memory that an operator computes with, or that reaches the host. Moving it around on
// the device is no mistake.
#include <unordered_map>

#include "check/checkers.h"
#include "check/host/moved_values.h"
#include "check/state/allocations.h"
#include "check/state/lock.h"
#include "check/state/undefined_memory.h"

namespace foothill::check {
namespace {

bool IsOnHost(const Touch& touch) {
  const std::optional<Allocation> allocation = FindAllocation(touch.view.data);
  return !allocation || allocation->is_host_visible;
}

std::optional<ByteRange> FindUndefined(const WorkStep& step, const Touch& touch) {
  UndefinedMemory& memory = UndefinedMemory::Get();
  std::optional<ByteRange> found;
  if (!memory.MayHaveAny(touch.view.Bytes())) return found;
  const auto search = [&](ByteRange run) {
    if (!found && touch.view.Bytes().Contains(run)) found = memory.FindFirst(run, 1);
  };
  if (touch.is_indexed) {
    step.list_pieces(INT64_MAX, [&](ByteRange /*other_side*/, ByteRange of_table) { search(of_table); });
  } else if (touch.list_used_parts) {
    touch.list_used_parts([&](const View& part) { ForEachRun(part, search); });
  } else {
    ForEachRun(touch.view, search);
  }
  return found;
}

void ReportUse(const Work& work, const Touch& touch, uintptr_t address) {
  Report(Kind::kUninitialized, *work.site, nullptr, [&] {
    UndefinedMemory& memory = UndefinedMemory::Get();
    const ByteRange all = touch.view.Bytes();
    const ByteRange part = memory.Widened(memory.FindFirst({address, all.end}).value_or(all), all);
    const auto [cause, origin] = memory.Explain(address);
    const bool is_dense = touch.view.layout == Layout::Dense(touch.view.layout.shape);
    const std::string from =
        work.kind == Work::Kind::kOperator && is_dense
            ? Format(", from element {}", (part.begin - all.begin) / SizeOf(touch.view.dtype))
            : "";
    return Description{
        Format("{} reads {} ({}{}), which {}", work.name, PlaceText(part), touch.name, from, cause),
        WithAllocation(address, {origin})};
  });
}

void DefineWritten(const WorkStep& step, const Touch& touch) {
  UndefinedMemory& memory = UndefinedMemory::Get();
  if (!memory.MayHaveAny(touch.view.Bytes())) return;
  if (!touch.is_indexed) return ForEachRun(touch.view, [&](ByteRange run) { memory.Define(run); });
  step.list_pieces(INT64_MAX, [&](ByteRange /*other_side*/, ByteRange of_table) { memory.Define(of_table); });
}

void NoteUndefined(const Touch& touch, RangeSet& noted) {
  UndefinedMemory& memory = UndefinedMemory::Get();
  if (!memory.MayHaveAny(touch.view.Bytes())) return;
  ForEachRun(touch.view,
             [&](ByteRange run) { memory.ForEachIn(run, [&](ByteRange part) { noted.Add(part); }); });
}

class FreshMemory final : public RuntimeObserver {
 public:
  // Another process may write physical memory from now on.
  void ForgetShared() {
    const Lock lock;
    shared_.ForEach([](ByteRange bytes) { UndefinedMemory::Get().Forget(bytes); });
  }

 private:
  void OnAllocated(const Memory& memory) override {
    const Lock lock;
    if (memory.kind == MemoryKind::kReserved) shared_.Add(memory.bytes);
    // What is written through one mapping shows in the other.
    if (memory.earlier_mapping.size() > 0) {
      shared_.ForEachIn(memory.earlier_mapping, [](ByteRange part) { UndefinedMemory::Get().Forget(part); });
    } else if (!memory.is_host_visible) {
      UndefinedMemory::Get().MarkUnwritten(memory.bytes);
    }
  }

  void OnFreed(ByteRange bytes) override {
    const Lock lock;
    shared_.Remove(bytes);
  }

  RangeSet shared_;
};

class UndefinedValues final : public RuntimeObserver {
  void OnUndefined(ByteRange bytes) override {
    const Lock lock;
    // Work that has not run yet may need what is there.
    if (waiting_work_ > 0) return;
    OpenExposedPages(bytes);
    UndefinedMemory::Get().MarkUnwritten(bytes);
  }

  void OnLaunch(const Work& /*work*/) override { ++waiting_work_; }

  void OnWorkEnd(const Work& work) override {
    --waiting_work_;
    const Lock lock;
    moving_.erase(&work);
    spare_.erase(&work);
    if (UndefinedMemory::Get().TakeOverflow()) ReportUnchecked(*work.site, kTooManyUndefined);
  }

  // The output counts as written from here on, so that no poison can land on what the step writes.
  void OnStepBegin(const Work& work, size_t number) override {
    const WorkStep& step = work.steps[number];
    const std::vector<Touch>& touches = step.touches;
    if (touches.empty() || std::ranges::any_of(touches, &Touch::is_opaque)) return;
    MovedValues moved = step.only_moves ? FollowMove(work, step) : MovedValues();
    const Lock lock;
    const bool reaches_host = !moved.undefined.empty() && IsOnHost(touches[0]);
    for (const Touch& touch : touches) {
      if (touch.writes || (step.only_moves && !touch.steers && !reaches_host)) continue;
      if (const std::optional<ByteRange> found = FindUndefined(step, touch))
        ReportUse(work, touch, found->begin);
    }
    for (const Touch& touch : touches) {
      if (touch.is_partly_written) NoteUndefined(touch, spare_[&work]);
      if (touch.writes) DefineWritten(step, touch);
    }
    if (!moved.undefined.empty() && !reaches_host) moving_[&work] = std::move(moved);
  }

  void OnPartWritten(const View& part) override {
    const Lock lock;
    RangeSet& spare = spare_[Work::Current()];
    if (!spare.empty()) ForEachRun(part, [&](ByteRange run) { spare.Remove(run); });
  }

  void OnStepEnd(const Work& work, size_t /*step*/) override {
    const Lock lock;
    if (const auto spare = spare_.extract(&work))
      spare.mapped().ForEach([](ByteRange bytes) { UndefinedMemory::Get().MarkUnwritten(bytes); });
    const auto node = moving_.extract(&work);
    if (node.empty()) return;
    const MovedValues& moved = node.mapped();
    UndefinedMemory& memory = UndefinedMemory::Get();
    moved.undefined.ForEach([&](ByteRange bytes) {
      moved.tainted_by != nullptr ? memory.Taint(bytes, *moved.tainted_by) : memory.MarkUnwritten(bytes);
    });
  }

  std::unordered_map<const Work*, MovedValues> moving_;  // by the steps that are running
  // Of those steps too: what was undefined in an output that they may write only in part.
  std::unordered_map<const Work*, RangeSet> spare_;
  std::atomic<int64_t> waiting_work_ = 0;
};

}  // namespace

void WatchFreshMemory() {
  Subscribe<FreshMemory, RuntimeObserver>();
  OnFork([] { Immortal<FreshMemory>().ForgetShared(); }, nullptr, nullptr);
}

void CheckUndefinedValues() { Subscribe<UndefinedValues, RuntimeObserver>(); }

}  // namespace foothill::check
