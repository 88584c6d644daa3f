// The bounds that the runtime does not enforce: those of a pool's pieces, and the requested size of an
// allocation.
#include <unordered_map>

#include "base/client.h"
#include "check/checkers.h"
#include "check/kernel/block_checker.h"
#include "check/state/allocations.h"
#include "check/state/lock.h"
#include "check/state/pool_pieces.h"
#include "check/state/range_set.h"

namespace foothill::check {
namespace {

struct Access {
  const CallSite& site;
  std::string_view name;
  uintptr_t base;
  ByteRange bytes;
  bool writes;
  const Work* running = nullptr;  // for an access of a kernel
};

using Reporting = FunctionRef<void(Kind, FunctionRef<Description()>)>;

class Bounds final : public RuntimeObserver {
 public:
  // Returns a range within which every access passes. Reads of a piece may go on to a multiple of
  // `read_unit`.
  ByteRange Check(const Access& access, size_t read_unit, Reporting report) const {
    const Lock lock;
    const Piece* piece = PieceAt(access.base);
    if (piece == nullptr || piece->returned != nullptr) return CheckPadding(access, report);
    // A kernel that was held back may find its memory handed out again, for work that comes after it.
    const auto launch = pieces_at_launch_.find(access.running);
    if (launch != pieces_at_launch_.end() && piece->pieces_before >= launch->second)
      return CheckPadding(access, report);
    const uintptr_t start = piece->bytes.begin;
    if (!ByteRange{start, start + RoundUp(piece->bytes.size(), access.writes ? 1 : read_unit)}.Contains(
            access.bytes)) {
      report(Kind::kOutOfBounds, [&] {
        return Description{
            Format("{}: {} does not fit in its memory: it covers bytes {} to {} of {}", access.site.call,
                   access.name, static_cast<int64_t>(access.bytes.begin - start),
                   static_cast<int64_t>(access.bytes.end - start), *piece),
            piece->History()};
      });
    }
    return piece->bytes;
  }

 private:
  void OnLaunch(const Work& work) override {
    const auto report = [&](Kind kind, FunctionRef<Description()> describe) {
      Report(kind, *work.site, nullptr, describe);
    };
    for (const auto& step : work.steps) {
      for (const Touch& touch : step.touches) {
        if (touch.is_internal) continue;
        CheckNotReturned(*work.site, touch.name, touch.base);
        Check({*work.site, touch.name, reinterpret_cast<uintptr_t>(touch.base), touch.view.Bytes(),
               touch.writes},
              1, report);
      }
    }
    if (!work.RunsKernel()) return;
    const Lock lock;
    pieces_at_launch_[&work] = PieceCount();
  }

  void OnWorkEnd(const Work& work) override {
    const Lock lock;
    pieces_at_launch_.erase(&work);
  }

  void OnKernelArguments(const char* kernel, std::span<const void* const> pointers) override {
    for (const void* pointer : pointers) CheckNotReturned(*CallSite::Here(kernel), "an argument", pointer);
  }

  void CheckNotReturned(const CallSite& site, std::string_view name, const void* base) const {
    const Lock lock;
    const Piece* piece = PieceAt(reinterpret_cast<uintptr_t>(base));
    if (piece == nullptr || piece->returned == nullptr) return;
    Report(Kind::kUseAfterFree, site, nullptr, [&] {
      return Description{Format("{}: {} lies in {}, which has been {}", site.call, name, *piece,
                                IsUnderTorchNpu() ? "freed" : "returned"),
                         piece->History()};
    });
  }

  ByteRange CheckPadding(const Access& access, Reporting report) const {
    const std::optional<Allocation> allocation = FindAllocation(access.base);
    if (!allocation) return access.bytes;
    if (access.writes && allocation->kind == MemoryKind::kDevice &&
        access.bytes.end > allocation->Requested().end) {
      report(Kind::kPaddingWrite, [&] {
        return Description{Format("{}: {} covers {}", access.site.call, access.name, PlaceText(access.bytes)),
                           WithAllocation(access.base)};
      });
    }
    return HasPieces(allocation->bytes) ? ByteRange{} : allocation->Requested();
  }

  std::unordered_map<const Work*, uint64_t> pieces_at_launch_;  // of kernels that have not ended
};

class BlockBounds final : public BlockChecker {
 public:
  using BlockChecker::BlockChecker;

 private:
  void OnOperation(const ascendc::Operation& operation) override {
    for (const ascendc::Use& use : operation.uses()) {
      if (use.is_local || use.runs.empty()) continue;
      const auto base = reinterpret_cast<uintptr_t>(use.anchor);
      const ByteRange bytes = use.Bounds();
      if (safe_.Contain(bytes.Hull({base, base + 1}))) continue;
      const CallSite& site = core().Site();
      const auto report = [&](Kind kind, FunctionRef<Description()> describe) {
        ReportInBlock(kind, site, nullptr, describe);
      };
      safe_.Add(Immortal<Bounds>().Check({site, use.role, base, bytes, use.writes, work()},
                                         ascendc::kBlockBytes, report));
    }
  }

  RecentRanges safe_;
};

}  // namespace

void CheckBounds() {
  Subscribe<Bounds, RuntimeObserver>();
  Subscribe<EachBlock<BlockBounds>, ascendc::KernelObserver>();
}

}  // namespace foothill::check
