// Reports the faults of kernels, and the rules that a single instruction can break without faulting here.
#include "base/settings.h"
#include "check/checkers.h"
#include "check/host/failures.h"
#include "check/kernel/block_checker.h"
#include "check/state/range_set.h"

namespace foothill::check {
namespace {

using ascendc::Operation;
using ascendc::Use;

std::optional<ByteRange> FindPartialOverlap(const Use& result, const Use& source) {
  // Kernels convert in place between types of different widths.
  if (source.runs.empty() || source.element_size != result.element_size ||
      !result.Bounds().Intersects(source.Bounds()) || source.runs == result.runs) {
    return std::nullopt;
  }
  RangeSet written;
  for (const ByteRange& run : result.runs) written.Add(run);
  for (const ByteRange& run : source.runs) {
    const std::optional<ByteRange> member = written.FirstAfter(run.begin);
    if (member && member->Intersects(run)) return member->Common(run);
  }
  return std::nullopt;
}

class KernelRules final : public BlockChecker {
 public:
  using BlockChecker::BlockChecker;

 private:
  void OnFault(const CallSite& site, const Blame& blame, const std::string& text) override {
    const Kind kind = KindOf(blame, Kind::kKernelFault);
    ReportInBlock(kind, site, nullptr, [&] {
      const bool is_local =
          kind == Kind::kLocalOverflow || kind == Kind::kCubeOverflow || kind == Kind::kMisaligned;
      return Description{Format("{}: {}", site.call, text),
                         is_local ? MapOfBuffers() : WithOwner(reinterpret_cast<uintptr_t>(blame.subject))};
    });
  }

  void OnOperation(const Operation& operation) override {
    for (const Use& use : operation.uses()) {
      if (!use.is_local || use.runs.empty()) continue;
      CheckEndOfBuffer(use, operation.pipe);
      CheckNotFreed(use);
    }
    const Use* result = operation.result();
    if (result == nullptr || result->runs.empty()) return;
    if (operation.is_atomic) last_atomic_ = &core().Site();
    if (!result->is_local || !operation.is_lanewise) return;
    for (const Use& source : operation.sources()) {
      if (const std::optional<ByteRange> common = FindPartialOverlap(*result, source))
        ReportOverlap(source, *common);
    }
  }

  void OnPartialBlock(uint64_t size) override {
    ReportInBlock(Kind::kPartialBlock, core().Site(), nullptr, [&] {
      return Description{
          Format("DataCopy is given {} bytes, but moves whole blocks of 32, so the last {} are lost", size,
                 size % ascendc::kBlockBytes)};
    });
  }

  void OnSyncAll(int64_t participants) override {
    const Chip& chip = *GetSettings().chip;
    const ascendc::CoreCounts& counts = core().state.counts;
    const int64_t room = counts == ascendc::CoreCounts{counts.blocks}
                             ? chip.vector_cores()
                             : chip.cube_cores * (counts.size() / counts.blocks);
    if (participants <= room || core().number() != 0) return;
    ReportInBlock(Kind::kWideBarrier, core().Site(), nullptr, [&] {
      return Description{Format("SyncAll waits for {} blocks, but {} runs only {} at a time", participants,
                                chip.name, room)};
    });
  }

  void OnQueue(ascendc::QueueStep step, abi::Local buffer, ascendc::Route /*route*/) override {
    if (step == ascendc::QueueStep::kFree) freed_.push_back({buffer.end, &core().Site()});
    if (step == ascendc::QueueStep::kAllocate)
      std::erase_if(freed_, [&](const Freed& each) { return each.end == buffer.end; });
  }

  void OnPipeReset() override {
    BlockChecker::OnPipeReset();
    freed_.clear();
  }

  void OnPoolReset(ByteRange pool) override {
    BlockChecker::OnPoolReset(pool);
    std::erase_if(freed_, [&](const Freed& each) { return pool.Contains(ByteRange::Of(each.end - 1, 1)); });
  }

  void OnMaskSet() override {
    const ascendc::CoreState& state = core().state;
    own_mask_ = state.mask;
    if (state.mask_is_count || state.mask != kFullMask) last_mask_setting_ = &core().Site();
  }

  void OnFinish() override {
    const ascendc::CoreState& state = core().state;
    if (state.atomic != abi::Atomic::kNone && last_atomic_ != nullptr) {
      ReportInBlock(Kind::kAtomicLeftOn, *last_atomic_, nullptr, [] {
        return Description{"the atomic mode of this copy is still on when the block ends"};
      });
    }
    // The mask that an instruction leaves behind is the library's business.
    if (state.mask_is_count || (state.mask != kFullMask && state.mask == own_mask_)) {
      ReportInBlock(Kind::kMaskLeftOn, *last_mask_setting_, nullptr, [&] {
        return Description{state.mask_is_count
                               ? "the vector mask is still in counter mode when the block ends"
                               : "this vector mask is still set when the block ends"};
      });
    }
  }

  // Kernels round their counts up, so an instruction may read on to the end of the repeat that leaves the
  // buffer. The cube unit reads whole fractals, of which the last rows may be past any buffer.
  void CheckEndOfBuffer(const Use& use, ascendc::Pipe pipe) {
    const auto end = reinterpret_cast<uintptr_t>(use.anchor);
    const ByteRange bounds = use.Bounds();
    if (!use.writes && (pipe == ascendc::Pipe::kMte1 || pipe == ascendc::Pipe::kCube)) return;
    if (bounds.end <= end + (use.writes || pipe == ascendc::Pipe::kScalar ? 0 : ascendc::kRepeatBytes - 1))
      return;
    const CallSite& site = core().Site();
    ReportInBlock(Kind::kBufferOverrun, site, nullptr, [&] {
      return Description{Format("{} {} {}, {} past the end of its buffer", site.call,
                                use.writes ? "writes" : "reads", PlaceOf(bounds), bounds.end - end),
                         WithOwner(end - 1)};
    });
  }

  void CheckNotFreed(const Use& use) {
    const auto freed = std::ranges::find(freed_, use.anchor, &Freed::end);
    if (freed == freed_.end()) return;
    const CallSite& site = core().Site();
    ReportInBlock(Kind::kFreedTensor, site, freed->site, [&] {
      return Description{Format("{} {} {} ({}), which its queue has got back", site.call,
                                use.writes ? "writes" : "reads", PlaceOf(use.Bounds()), use.role),
                         {{freed->site, "FreeTensor gave the buffer back here"}}};
    });
  }

  void ReportOverlap(const Use& source, ByteRange common) {
    const CallSite& site = core().Site();
    ReportInBlock(Kind::kOperandOverlap, site, nullptr, [&] {
      return Description{Format("{}: dst and {} share {}, but are not the same elements", site.call,
                                source.role, PlaceOf(common)),
                         WithOwner(common.begin)};
    });
  }

  struct Freed {
    const uint8_t* end;  // of the buffer
    const CallSite* site;
  };

  static constexpr std::array<uint64_t, 2> kFullMask = {UINT64_MAX, UINT64_MAX};

  std::vector<Freed> freed_;
  const CallSite* last_atomic_ = nullptr;
  std::array<uint64_t, 2> own_mask_ = kFullMask;
  const CallSite* last_mask_setting_ = nullptr;
};

}  // namespace

void CheckKernelRules() { Subscribe<EachBlock<KernelRules>, ascendc::KernelObserver>(); }

}  // namespace foothill::check
