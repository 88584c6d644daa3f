// Follows undefined values through a kernel. Computing on them is no mistake, since kernels round their
// counts up; reading one as a scalar is, and so is leaving one where the host will see it.
#include "check/checkers.h"
#include "check/kernel/block_checker.h"
#include "check/state/allocations.h"
#include "check/state/lock.h"
#include "check/state/undefined_memory.h"

namespace foothill::check {
namespace {

using ascendc::Operation;
using ascendc::Use;

constexpr size_t kMaxPendingRanges = 1024;

size_t SizeOf(const Use& use) {
  size_t size = 0;
  for (const ByteRange& run : use.runs) size += run.size();
  return size;
}

// Tainted memory that the host reads with no copy, so that it is judged when the launch ends.
using VisibleTaint = RangeSet;

class BlockLanes final : public BlockChecker {
 public:
  BlockLanes(ascendc::Core& core, const Work* work, VisibleTaint& visible)
      : BlockChecker(core, work), visible_(visible) {
    for (const ascendc::LocalMemory& memory : core.memories().all()) undefined_.Add(memory.range());
  }

 private:
  void OnOperation(const Operation& operation) override {
    const Use* result = operation.result();
    if (result == nullptr && operation.pipe == ascendc::Pipe::kScalar)
      ReadElement(operation.uses()[0], operation.is_reference);
    if (result == nullptr || result->runs.empty()) return;
    if (operation.is_atomic) ReportAnyIn(*result, "updates");
    spoiled_.Clear();
    for (const Use& source : operation.sources()) {
      if (source.feeds_result) AddSpoiledBy(source, *result);
      if (source.steers) ReportAnyIn(source, "takes offsets from");
    }
    for (const ByteRange& run : result->runs) result->is_local ? undefined_.Remove(run) : written_.Add(run);
    if (operation.writes_undefined) spoiled_.Add({0, SizeOf(*result)});
    if (!spoiled_.empty()) Spoil(*result);
    if (written_.size() > kMaxPendingRanges) PublishWrites();
  }

  // Stores through a raw pointer cannot be seen, so its buffer is not followed any more.
  void OnExposed(abi::Local place) override {
    const ByteRange bytes = {reinterpret_cast<uintptr_t>(place.data), reinterpret_cast<uintptr_t>(place.end)};
    exposed_.Add(bytes);
    undefined_.Remove(bytes);
  }

  void OnSuspend() override {
    PublishWrites();
    defined_.Clear();
  }

  void ReadElement(const Use& element, bool is_reference) {
    if (element.runs.empty()) return;
    if (!is_reference) return ReportAnyIn(element, "reads");
    element.is_local ? undefined_.Remove(element.runs[0]) : written_.Add(element.runs[0]);
  }

  void ReportAnyIn(const Use& use, const char* verb) {
    std::optional<ByteRange> first;
    ForEachUndefined(use, [&](ByteRange part, size_t /*offset*/) { first = first.value_or(part); });
    if (!first) return;
    const CallSite& site = core().Site();
    ReportInBlock(Kind::kUninitialized, site, nullptr, [&] {
      const auto [cause, origin] =
          use.is_local ? std::pair("nothing has written, or were made from such bytes", Note{})
                       : UndefinedMemory::Get().Explain(first->begin);
      const ByteRange part = use.is_local ? *first : UndefinedMemory::Get().Widened(*first, use.Bounds());
      return Description{Format("{} {} {}, which {}", site.call, verb, PlaceOf(part), cause),
                         WithOwner(first->begin, {origin})};
    });
  }

  // `offset` counts the operand's bytes before the part.
  void ForEachUndefined(const Use& use, FunctionRef<void(ByteRange part, size_t offset)> visit) {
    if (use.runs.empty() ||
        (use.is_local ? !undefined_.Intersects(use.Bounds()) : defined_.Contain(use.Bounds())))
      return;
    size_t offset = 0;
    for (const ByteRange& run : use.runs) {
      const auto visit_part = [&](ByteRange part) { visit(part, offset + (part.begin - run.begin)); };
      use.is_local ? undefined_.ForEachIn(run, visit_part) : ForEachUndefinedGlobal(run, visit_part);
      offset += run.size();
    }
  }

  void ForEachUndefinedGlobal(ByteRange run, FunctionRef<void(ByteRange)> visit) {
    if (defined_.Contain(run)) return;
    const Lock lock;
    PublishWrites();
    UndefinedMemory& memory = UndefinedMemory::Get();
    if (!memory.MayHaveAny(run)) return defined_.Add(memory.DefinedAround(run));
    memory.ForEachIn(run, visit);
  }

  void AddSpoiledBy(const Use& source, const Use& result) {
    size_t from = 0;
    size_t to = 0;
    ForEachUndefined(source, [&](ByteRange part, size_t offset) {
      if (from == 0) std::tie(from, to) = std::pair(SizeOf(source), SizeOf(result));
      if (const size_t unit = source.mixed_size; unit != 0) {
        const ByteRange whole = {RoundUp(CeilDiv(offset * to, from), unit),
                                 RoundDown((offset + part.size()) * to / from, unit)};
        if (whole.begin < whole.end) spoiled_.Add(whole);
        return;
      }
      const size_t unit = result.element_size;
      spoiled_.Add({offset * to / from / unit * unit,
                    CeilDiv(CeilDiv((offset + part.size()) * to, from), unit) * unit});
    });
  }

  void Spoil(const Use& result) {
    if (!result.is_local) PublishWrites();
    size_t offset = 0;
    for (const ByteRange& run : result.runs) {
      spoiled_.ForEachIn({offset, offset + run.size()}, [&](ByteRange part) {
        const ByteRange bytes = {run.begin + (part.begin - offset), run.begin + (part.end - offset)};
        if (!result.is_local) return Taint(bytes);
        undefined_.Add(bytes);
        exposed_.ForEachIn(bytes, [&](ByteRange unknown) { undefined_.Remove(unknown); });
      });
      offset += run.size();
    }
  }

  void Taint(ByteRange bytes) {
    const Lock lock;
    defined_.Clear();
    UndefinedMemory::Get().Taint(bytes, core().Site());
    const std::optional<Allocation> allocation = FindAllocation(bytes.begin);
    if (!allocation || allocation->is_host_visible) visible_.Add(bytes);
  }

  void PublishWrites() {
    if (written_.empty()) return;
    const Lock lock;
    written_.ForEach([](ByteRange range) { UndefinedMemory::Get().Define(range); });
    written_.Clear();
  }

  VisibleTaint& visible_;
  RangeSet undefined_;    // in the core's memories
  RangeSet exposed_;      // the same
  RangeSet spoiled_;      // offsets into the result of the current instruction
  RangeSet written_;      // global memory; others are told in batches
  RecentRanges defined_;  // global memory
};

class GridLanes final : public ascendc::GridObserver {
 public:
  GridLanes() = default;
  GridLanes(const GridLanes&) = delete;
  GridLanes& operator=(const GridLanes&) = delete;

  // What the host writes there from now on cannot be seen.
  ~GridLanes() override {
    const Lock lock;
    visible_.ForEach([](ByteRange range) { UndefinedMemory::Get().Forget(range); });
  }

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& core) override {
    return std::make_unique<BlockLanes>(core, work_, visible_);
  }

  void OnFinish() override {
    const Lock lock;
    visible_.ForEach([&](ByteRange range) {
      const std::optional<Allocation> allocation = FindAllocation(range.begin);
      if (allocation) range.end = std::min(range.end, allocation->Requested().end);
      if (range.begin >= range.end) return;
      const std::optional<ByteRange> left = UndefinedMemory::Get().FindFirstTainted(range);
      const CallSite* site = left ? UndefinedMemory::Get().Explain(left->begin).second.site : nullptr;
      if (!left || site == nullptr) return;
      Report(Kind::kUninitialized, *site, nullptr, [&] {
        return Description{Format("{} leaves undefined values in {}", site->call, PlaceText(*left)),
                           WithAllocation(left->begin, {LaunchNote(work_, "a block")})};
      });
    });
  }

  const Work* work_ = Work::Current();
  VisibleTaint visible_;
};

class UndefinedLanes final : public ascendc::KernelObserver {
  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& /*launch*/) override {
    return std::make_unique<GridLanes>();
  }
};

}  // namespace

void CheckUndefinedLanes() { Subscribe<UndefinedLanes, ascendc::KernelObserver>(); }

}  // namespace foothill::check
