// Finds blocks that use the same global memory with no barrier between them. Each block logs its accesses,
// and the logs are compared at each barrier and at the end, so the order in which blocks ran does not matter.
#include <tuple>
#include "check/allocations.h"
#include "check/block_checker.h"
#include "check/checkers.h"
#include "check/range_set.h"

namespace foothill::check {
namespace {

constexpr uintptr_t kCacheLine = 64;
// Of a launch, between barriers. A race with a later one is missed.
constexpr size_t kMaxAccesses = size_t{1} << 21;
constexpr size_t kMergeDistance = 8;
// Only blocks that a device runs side by side can wait for each other.
constexpr int64_t kMostPollingBlocks = 64;
constexpr size_t kLargestFlag = 64;
constexpr uint64_t kReadsOfAPoll = 16;

enum class Mode : uint8_t { kRead, kCopy, kStore, kAtomic };

struct Access {
  ByteRange bytes;
  const CallSite* site;
  uint64_t traffic;  // in bytes, with repeats
  int32_t block;
  Mode mode;
};

struct BlockLog {
  std::vector<Access> accesses;
  bool has_read_for_long = false;
  bool cleans_cache = false;
};

bool Conflict(const Access& a, const Access& b) {
  return a.mode != b.mode || a.mode == Mode::kCopy || a.mode == Mode::kStore;
}

const char* VerbOf(const Access& access) {
  return access.mode == Mode::kRead     ? "reads"
         : access.mode == Mode::kAtomic ? "atomically updates"
                                        : "writes";
}

// Visits pairs from different blocks that share a unit of memory: not all, but one for any two sites that
// have one.
template <class Visit>
void ForEachOverlap(std::vector<Access>& accesses, uintptr_t unit, const Visit& visit) {
  // Of one site so far: the access that reaches furthest, and the furthest of any other block.
  using Leaders = std::array<const Access*, 2>;
  std::vector<Leaders> by_site;
  std::ranges::sort(accesses, {}, [](const Access& each) { return std::pair(each.bytes.begin, each.block); });
  for (const Access& access : accesses) {
    Leaders* own = nullptr;
    for (Leaders& leaders : by_site) {
      if (leaders[0]->site == access.site && leaders[0]->mode == access.mode) own = &leaders;
      const Access* rival = leaders[leaders[0]->block == access.block ? 1 : 0];
      if (rival != nullptr && RoundUp(rival->bytes.end, unit) > access.bytes.begin) visit(access, *rival);
    }
    if (own == nullptr) {
      by_site.push_back({&access, nullptr});
    } else if (auto& [first, second] = *own; access.bytes.end > first->bytes.end) {
      if (first->block != access.block) second = first;
      first = &access;
    } else if (first->block != access.block && (second == nullptr || access.bytes.end > second->bytes.end)) {
      second = &access;
    }
  }
}

class BlockLogger final : public ascendc::BlockObserver {
 public:
  BlockLogger(ascendc::Core& core, BlockLog& log)
      : core_(core),
        log_(log),
        limit_(kMaxAccesses / core.launch().block_count),
        must_give_way_(core.launch().block_count <= kMostPollingBlocks) {}

 private:
  void OnOperation(const ascendc::Operation& operation) override {
    const bool is_scalar = operation.pipe == ascendc::Pipe::kScalar;
    for (const ascendc::Use& use : operation.uses()) {
      if (use.is_local) continue;
      if (use.runs.empty()) {
        log_.cleans_cache = log_.cleans_cache || is_scalar;  // the one scalar access without bytes
        continue;
      }
      const Mode mode = !use.writes           ? Mode::kRead
                        : operation.is_atomic ? Mode::kAtomic
                        : is_scalar           ? Mode::kStore
                                              : Mode::kCopy;
      for (const ByteRange& run : use.runs) Log(run, mode);
      // This may be a flag. Blocks that poll it must get the chance to show that they do, in every run.
      if (use.writes && use.Bounds().size() <= kLargestFlag && std::exchange(must_give_way_, false))
        core_.GiveWay();
    }
  }

  void OnLongReading() override { log_.has_read_for_long = true; }

  void Log(ByteRange bytes, Mode mode) {
    const CallSite* site = &core_.Site();
    std::vector<Access>& accesses = log_.accesses;
    for (size_t distance = 1; distance <= std::min(kMergeDistance, accesses.size()); ++distance) {
      Access& recent = accesses[accesses.size() - distance];
      if (recent.site == site && recent.mode == mode && recent.bytes.begin <= bytes.end &&
          bytes.begin <= recent.bytes.end) {
        recent.bytes = recent.bytes.Hull(bytes);
        recent.traffic += bytes.size();
        return;
      }
    }
    if (accesses.size() < limit_)
      accesses.push_back({bytes, site, bytes.size(), static_cast<int32_t>(core_.block()), mode});
  }

  ascendc::Core& core_;
  BlockLog& log_;
  size_t limit_;
  bool must_give_way_;
};

class LaunchLogs final : public ascendc::GridObserver {
 public:
  explicit LaunchLogs(int64_t block_count) : logs_(block_count) {}

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& core) override {
    if (logs_.size() == 1) return std::make_unique<ascendc::BlockObserver>();
    return std::make_unique<BlockLogger>(core, logs_[core.block()]);
  }

  void OnBarrier(int64_t size) override {
    OnFinish();
    for (int64_t block = 0; block < size; ++block) logs_[block].accesses.clear();
  }

  void OnFinish() override {
    std::vector<Access> accesses = AccessesOfWrittenMemory();
    ForEachOverlap(accesses, 1, [&](const Access& a, const Access& b) {
      orders_itself_ = orders_itself_ || (Conflict(a, b) && (IsPoll(a) || IsPoll(b)));
    });
    if (orders_itself_) return;
    ForEachOverlap(accesses, 1, [&](const Access& a, const Access& b) {
      if (!Conflict(a, b)) return;
      // A read first, then an atomic update, or else the later place in the program, so that a pair is
      // reported one way only.
      const auto rank = [](const Access& each) {
        return std::tuple(each.mode == Mode::kRead, each.mode == Mode::kAtomic,
                          each.site->return_addresses.empty() ? nullptr : each.site->return_addresses[0]);
      };
      rank(a) >= rank(b) ? ReportRace(a, b) : ReportRace(b, a);
    });
    std::erase_if(accesses, [&](const Access& each) {
      return each.mode != Mode::kStore || logs_[each.block].cleans_cache;
    });
    ForEachOverlap(accesses, kCacheLine, [&](const Access& a, const Access& b) {
      if (!a.bytes.Intersects(b.bytes)) ReportSharedLine(a, b);
    });
  }

  std::vector<Access> AccessesOfWrittenMemory() const {
    RangeSet written;
    for (const BlockLog& log : logs_) {
      for (const Access& access : log.accesses) {
        if (access.mode != Mode::kRead) written.Add(access.bytes);
      }
    }
    std::vector<Access> accesses;
    for (const BlockLog& log : logs_) {
      std::ranges::copy_if(log.accesses, std::back_inserter(accesses), [&](const Access& each) {
        return each.mode != Mode::kRead || written.Intersects(each.bytes);
      });
    }
    return accesses;
  }

  // What a kernel orders by flags of its own is not modelled, so nothing is said about such a launch.
  bool IsPoll(const Access& access) const {
    const BlockLog& log = logs_[access.block];
    return access.mode == Mode::kRead &&
           (log.cleans_cache ||
            (log.has_read_for_long && access.traffic >= kReadsOfAPoll * access.bytes.size()));
  }

  std::vector<Note> NotesOn(const Access& access, const Access& other, const char* what) const {
    std::vector<Note> notes =
        WithAllocation(access.bytes.begin, {{other.site, Format("{} of block {} {} {} here", other.site->call,
                                                                other.block, VerbOf(other), what)}});
    notes.push_back(LaunchNote(work_, Format("{} blocks", logs_.size())));
    return notes;
  }

  void ReportRace(const Access& access, const Access& other) const {
    Report(Kind::kCoreRace, *access.site, other.site, [&] {
      return Description{Format("{} of block {} {} {}, which block {} {} with no barrier between",
                                access.site->call, access.block, VerbOf(access),
                                PlaceText(access.bytes.Common(other.bytes)), other.block, VerbOf(other)),
                         NotesOn(access, other, "them")};
    });
  }

  void ReportSharedLine(const Access& access, const Access& other) const {
    Report(Kind::kSharedCacheLine, *access.site, other.site, [&] {
      const uintptr_t line = RoundDown(access.bytes.begin, kCacheLine);
      return Description{
          Format("blocks {} and {} both store scalars in the cache line at {}, and one will undo the other's",
                 other.block, access.block, PlaceText({line, line + kCacheLine})),
          NotesOn(access, other, "the line")};
    });
  }

  std::vector<BlockLog> logs_;  // by block
  const Work* work_ = Work::Current();
  bool orders_itself_ = false;
};

class CoreOrder final : public ascendc::KernelObserver {
  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& launch) override {
    return std::make_unique<LaunchLogs>(launch.block_count);
  }
};

}  // namespace

void CheckCoreOrder() { Subscribe<CoreOrder, ascendc::KernelObserver>(); }

}  // namespace foothill::check
