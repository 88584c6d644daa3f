// Finds accesses of one core that nothing puts in order. Each pipe counts epochs, which end where it signals
// or meets a barrier, and knows up to which epoch every pipe's accesses are complete.
#include <deque>
#include <set>

#include "check/checkers.h"
#include "check/kernel/block_checker.h"
#include "check/state/range_set.h"

namespace foothill::check {
namespace {

using ascendc::kPipeCount;
using ascendc::Operation;
using ascendc::Pipe;
using ascendc::QueueStep;
using ascendc::Route;
using ascendc::Use;

using PipeClock = std::array<uint64_t, kPipeCount>;

// Of each pipe.
constexpr size_t kMaxPipeAccesses = 512;
constexpr size_t kMaxForgotten = 65536;
constexpr size_t kPipeMergeDistance = 6;

constexpr size_t IndexOf(Pipe pipe) { return static_cast<size_t>(pipe); }

struct PipeAccess {
  std::span<const ByteRange> Runs() const { return runs.empty() ? std::span(&bounds, 1) : std::span(runs); }

  ByteRange bounds;
  bool writes;
  uint64_t epoch;
  const CallSite* site;
  std::vector<ByteRange> runs;  // sorted; empty if `bounds` has no gaps
};

const char* VerbOf(const PipeAccess& access) { return access.writes ? "writes" : "reads"; }

std::string FixFor(Kind kind, Route needed) {
  if (kind == Kind::kVectorRace)
    return needed.to == Pipe::kCube ? "put PipeBarrier<PIPE_M>() between the two" : "";
  if (needed.from == Pipe::kMatmul)
    return "call IterateAll with waitIterateAll, and WaitIterateAll before this";
  if (needed.to == Pipe::kMatmul) return "put PipeBarrier<PIPE_ALL>() between the two";
  return Format("put SetFlag and WaitFlag of HardEvent::{} between the two{}", needed,
                kind == Kind::kPipeRace ? ", or pass the buffer through a queue" : "");
}

// The flags that the device's compiler inserts under --cce-auto-sync, beside barriers between vector
// instructions.
bool IsInsertedByCompiler(Route route) {
  const Pipe other = route.from == Pipe::kScalar ? route.to : route.from;
  return (route.from == Pipe::kScalar || route.to == Pipe::kScalar) &&
         (other == Pipe::kVector || other == Pipe::kMte2 || other == Pipe::kMte3);
}

class PipeOrder final : public BlockChecker {
 public:
  PipeOrder(ascendc::Core& core, const Work* work) : BlockChecker(core, work) { epochs_.fill(1); }

 private:
  // A flag that is set, or a buffer that is queued or freed.
  struct Signal {
    Route route;
    uintptr_t id;
    PipeClock clock;
    const CallSite* site;
  };

  // Accesses that were dropped to bound memory, and the latest of their epochs.
  struct Forgotten {
    RangeSet bytes;
    uint64_t epoch = 0;
  };

  void OnOperation(const Operation& operation) override {
    const Pipe pipe = operation.pipe;
    // Scalar accesses and copies are taken to keep their order within their pipe.
    const bool needs_barriers =
        operation.needs_barrier ||
        (pipe == Pipe::kVector && !operation.is_second_result && !core().state.has_auto_sync);
    fresh_.clear();
    // Sources first, so that a read of a result is what gets reported, where there is one.
    for (size_t index = operation.uses().size(); index-- > 0;) {
      const Use& use = operation.uses()[index];
      if (use.runs.empty()) continue;
      PipeAccess& access =
          fresh_.emplace_back(PipeAccess{use.Bounds(), use.writes, epochs_[IndexOf(pipe)], nullptr, {}});
      if (use.runs.size() > 1) access.runs = use.runs;
      if (!std::ranges::is_sorted(access.runs, {}, &ByteRange::begin))
        std::ranges::sort(access.runs, {}, &ByteRange::begin);
      PipeClock after_fix{};
      for (size_t other = 0; other < kPipeCount; ++other) {
        if (!accesses_[other].empty() && (other != IndexOf(pipe) || needs_barriers))
          Compare(access, pipe, static_cast<Pipe>(other), after_fix);
      }
    }
    for (PipeAccess& access : fresh_) {
      // The scalar unit has its value before it issues anything more.
      if (pipe != Pipe::kScalar || access.writes) Remember(pipe, std::move(access));
    }
  }

  void OnSetFlag(Route route, int id) override {
    // As many as the core counts.
    const auto is_same = [&](const Signal& each) { return IsFlag(each, route, id); };
    if (std::ranges::count_if(flags_, is_same) < UINT8_MAX)
      flags_.push_back({route, static_cast<uintptr_t>(id), EndEpoch(route.from), &core().Site()});
  }

  void OnWaitFlag(Route route, int id) override {
    const auto oldest =
        std::ranges::find_if(flags_, [&](const Signal& each) { return IsFlag(each, route, id); });
    if (oldest == flags_.end()) return;
    Learn(route.to, oldest->clock);
    flags_.erase(oldest);
  }

  void OnQueue(QueueStep step, abi::Local buffer, Route route) override {
    if (route.from == Pipe::kAll) return OnPipeBarrier(Pipe::kAll);
    const auto id = reinterpret_cast<uintptr_t>(buffer.end);
    std::vector<Signal>& signals =
        step == QueueStep::kEnqueue || step == QueueStep::kDequeue ? queued_ : freed_;
    const auto known = std::ranges::find(signals, id, &Signal::id);
    if (step == QueueStep::kEnqueue || step == QueueStep::kFree) {
      if (known != signals.end()) signals.erase(known);
      signals.push_back({route, id, EndEpoch(route.from), nullptr});
    } else if (known != signals.end()) {
      Learn(route.to, known->clock);
    }
  }

  void OnOrder(Route route) override { Learn(route.to, EndEpoch(route.from)); }

  void OnPipeBarrier(Pipe pipe) override {
    if (pipe != Pipe::kAll) return Learn(pipe, EndEpoch(pipe));
    // The cube that works for a vector core is not among that core's pipes.
    for (size_t each = 0; each < kPipeCount; ++each) {
      if (each != IndexOf(Pipe::kMatmul) || core().is_cube()) Complete(each);
    }
  }

  void OnSyncAll(int64_t /*participants*/) override {
    for (size_t each = 0; each < kPipeCount; ++each) Complete(each);
  }

  void Complete(size_t pipe) {
    accesses_[pipe].clear();
    forgotten_[pipe].bytes.Clear();
  }

  void OnPipeReset() override {
    BlockChecker::OnPipeReset();
    OnPipeBarrier(Pipe::kAll);
  }

  void OnPoolReset(ByteRange pool) override {
    BlockChecker::OnPoolReset(pool);
    OnPipeBarrier(Pipe::kAll);
  }

  void OnFinish() override {
    for (const Signal& flag : flags_) {
      ReportInBlock(Kind::kUnmatchedFlag, *flag.site, nullptr, [&] {
        return Description{
            Format("the flag {} with id {} is still set when the block ends", flag.route, flag.id)};
      });
    }
  }

  static bool IsFlag(const Signal& signal, Route route, int id) {
    return signal.route.from == route.from && signal.route.to == route.to &&
           signal.id == static_cast<uintptr_t>(id);
  }

  PipeClock EndEpoch(Pipe pipe) {
    PipeClock clock = known_[IndexOf(pipe)];
    clock[IndexOf(pipe)] = epochs_[IndexOf(pipe)]++;
    return clock;
  }

  // While the scalar unit waits it issues nothing, so what it learns holds for every pipe. Its own stores
  // still need a flag.
  void Learn(Pipe pipe, const PipeClock& clock) {
    for (size_t learner = 0; learner < kPipeCount; ++learner) {
      if (learner != IndexOf(pipe) && pipe != Pipe::kScalar) continue;
      for (size_t about = 0; about < kPipeCount; ++about) {
        if (pipe != Pipe::kScalar || about != IndexOf(Pipe::kScalar))
          known_[learner][about] = std::max(known_[learner][about], clock[about]);
      }
    }
  }

  // `after_fix` is what would be complete once the races reported for this access are fixed.
  void Compare(const PipeAccess& access, Pipe pipe, Pipe other, PipeClock& after_fix) {
    const std::deque<PipeAccess>& accesses = accesses_[IndexOf(other)];
    const uint64_t complete = std::max(known_[IndexOf(pipe)][IndexOf(other)], after_fix[IndexOf(other)]);
    for (auto earlier = accesses.rbegin(); earlier != accesses.rend() && earlier->epoch > complete;
         ++earlier) {
      if (!earlier->bounds.Intersects(access.bounds) || !(access.writes || earlier->writes)) continue;
      const std::optional<ByteRange> common = FindCommon(access.Runs(), earlier->Runs());
      if (!common) continue;
      if (Insert({other, pipe})) return;
      after_fix = known_[IndexOf(other)];
      return ReportRace(access, *earlier, {other, pipe}, *common);
    }
    const Forgotten& forgotten = forgotten_[IndexOf(other)];
    if (forgotten.epoch > complete && forgotten.bytes.Intersects(access.bounds) && !Insert({other, pipe}))
      ReportUnchecked(
          core().Site(),
          "a pipe has over 512 accesses that nothing waits for, so races with its oldest are missed");
  }

  // Does what the flag that the compiler would put here does. False if it would put none.
  bool Insert(Route route) {
    if (!core().state.has_auto_sync || !IsInsertedByCompiler(route)) return false;
    OnOrder(route);
    return true;
  }

  // Whether every other pipe in use knows that the accesses of `pipe` up to `epoch` are complete.
  bool IsComplete(Pipe pipe, uint64_t epoch) const {
    using enum Pipe;
    return std::ranges::all_of(std::array{kVector, kMte2, kMte3, kMte1, kCube, kFix}, [&](Pipe other) {
      const bool is_in_use = other == kMte2 || (!core().is_cube() && (other == kVector || other == kMte3)) ||
                             !accesses_[IndexOf(other)].empty();
      return other == pipe || !is_in_use || known_[IndexOf(other)][IndexOf(pipe)] >= epoch;
    });
  }

  // Drops the oldest access. One that is not complete stays if repeated ones can go instead. Else only its
  // bytes are kept, and only until it is.
  void MakeRoom(Pipe pipe) {
    std::deque<PipeAccess>& accesses = accesses_[IndexOf(pipe)];
    if (!IsComplete(pipe, accesses.front().epoch)) {
      // It takes long, so it is not tried at each access.
      if (added_since_thinning_ >= kMaxPipeAccesses / 8) DropRepeated(accesses);
      if (accesses.size() < kMaxPipeAccesses) return;
      Forgotten& forgotten = forgotten_[IndexOf(pipe)];
      const PipeAccess& oldest = accesses.front();
      if (oldest.epoch > forgotten.epoch && IsComplete(pipe, forgotten.epoch)) forgotten.bytes.Clear();
      if (forgotten.bytes.size() < kMaxForgotten) forgotten.bytes.Add(oldest.bounds);
      forgotten.epoch = oldest.epoch;
    }
    accesses.pop_front();
  }

  // Whatever races with an access also races with a later one of the same pipe, kind and bytes.
  void DropRepeated(std::deque<PipeAccess>& accesses) {
    added_since_thinning_ = 0;
    std::set<std::tuple<uintptr_t, uintptr_t, bool>> later;
    const auto is_repeated = [&](const PipeAccess& each) {
      return each.runs.empty() && !later.emplace(each.bounds.begin, each.bounds.end, each.writes).second;
    };
    accesses.erase(accesses.begin(), std::remove_if(accesses.rbegin(), accesses.rend(), is_repeated).base());
  }

  void Remember(Pipe pipe, PipeAccess access) {
    access.site = &core().Site();
    std::deque<PipeAccess>& accesses = accesses_[IndexOf(pipe)];
    // A loop that walks through a buffer leaves one entry.
    auto recent = accesses.rbegin();
    for (size_t distance = 0;
         distance < std::min(kPipeMergeDistance, accesses.size()) && recent->epoch == access.epoch;
         ++distance, ++recent) {
      if (recent->site == access.site && recent->writes == access.writes && recent->runs.empty() &&
          access.runs.empty() && recent->bounds.begin <= access.bounds.end &&
          access.bounds.begin <= recent->bounds.end) {
        recent->bounds = recent->bounds.Hull(access.bounds);
        return;
      }
    }
    if (accesses.size() == kMaxPipeAccesses) MakeRoom(pipe);
    ++added_since_thinning_;
    accesses.push_back(std::move(access));
  }

  void ReportRace(const PipeAccess& access, const PipeAccess& earlier, Route needed, ByteRange common) {
    const Kind kind =
        needed.from == needed.to ? Kind::kVectorRace
        : needed.from == Pipe::kScalar || (needed.to == Pipe::kScalar && needed.from != Pipe::kMatmul)
            ? Kind::kScalarRace
            : Kind::kPipeRace;
    const CallSite& site = core().Site();
    ReportInBlock(kind, site, earlier.site, [&] {
      return Description{
          Format("{} {} {} on pipe {}, while {} may still be {} them on pipe {}", site.call, VerbOf(access),
                 PlaceOf(common), needed.to, earlier.site->call, earlier.writes ? "writing" : "reading",
                 needed.from),
          WithOwner(common.begin,
                    {{earlier.site, Format("{} {} them here", earlier.site->call, VerbOf(earlier))}}),
          FixFor(kind, needed)};
    });
  }

  PipeClock epochs_;
  std::array<PipeClock, kPipeCount> known_{};
  std::array<std::deque<PipeAccess>, kPipeCount> accesses_;
  std::array<Forgotten, kPipeCount> forgotten_;
  size_t added_since_thinning_ = 0;
  std::vector<PipeAccess> fresh_;  // of the current instruction
  std::vector<Signal> flags_;
  std::vector<Signal> queued_;
  std::vector<Signal> freed_;
};

}  // namespace

void CheckPipeOrder() { Subscribe<EachBlock<PipeOrder>, ascendc::KernelObserver>(); }

}  // namespace foothill::check
