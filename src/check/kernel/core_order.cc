// Finds blocks that use the same global memory with no barrier or flag between them. Each block logs its
// accesses, and the logs are compared at each barrier and at the end, so the order in which blocks ran does
// not matter.
#include <map>
#include <tuple>
#include "check/checkers.h"
#include "check/kernel/block_checker.h"
#include "check/kernel/core_log.h"
#include "check/state/allocations.h"
#include "check/state/range_set.h"

namespace foothill::check {
namespace {

using Mode = CoreAccess::Mode;

// Reads may come in any order, and so may atomic updates, and fills with zeros.
bool Conflict(const CoreAccess& a, const CoreAccess& b) {
  return a.mode != b.mode || a.mode == Mode::kCopy || a.mode == Mode::kStore;
}

const char* VerbOf(const CoreAccess& access) {
  return access.mode == Mode::kRead     ? "reads"
         : access.mode == Mode::kAtomic ? "atomically updates"
                                        : "writes";
}

// Visits pairs from different blocks that share a unit of memory: not all, but one for any two sites that
// have one.
template <class Visit>
void ForEachOverlap(std::vector<CoreAccess>& accesses, uintptr_t unit, const Visit& visit) {
  // Of one site so far: the access that reaches furthest, and the furthest of any other block.
  using Leaders = std::array<const CoreAccess*, 2>;
  std::vector<Leaders> by_site;
  std::ranges::sort(accesses, {},
                    [](const CoreAccess& each) { return std::pair(each.bytes.begin, each.core); });
  for (const CoreAccess& access : accesses) {
    Leaders* own = nullptr;
    for (Leaders& leaders : by_site) {
      if (leaders[0]->site == access.site && leaders[0]->mode == access.mode) own = &leaders;
      const CoreAccess* rival = leaders[leaders[0]->core == access.core ? 1 : 0];
      if (rival != nullptr && RoundUp(rival->bytes.end, unit) > access.bytes.begin) visit(access, *rival);
    }
    if (own == nullptr) {
      by_site.push_back({&access, nullptr});
    } else if (auto& [first, second] = *own; access.bytes.end > first->bytes.end) {
      if (first->core != access.core) second = first;
      first = &access;
    } else if (first->core != access.core && (second == nullptr || access.bytes.end > second->bytes.end)) {
      second = &access;
    }
  }
}

// Visits pairs that flags do not put in order. The latest access to some bytes stands for the core's earlier
// ones.
template <class Visit>
void ForEachUnordered(std::vector<CoreAccess>& accesses, const std::vector<CoreLog>& logs, uintptr_t unit,
                      const Visit& visit) {
  std::ranges::stable_sort(accesses, {},
                           [&](const CoreAccess& each) { return logs[each.core].TimeOf(each); });
  std::map<std::tuple<uintptr_t, uintptr_t, int32_t, Mode>, const CoreAccess*> latest;
  size_t longest = 0;
  for (const CoreAccess& access : accesses) {
    const ByteRange units = {RoundDown(access.bytes.begin, unit), RoundUp(access.bytes.end, unit)};
    for (auto entry = latest.lower_bound({units.begin - std::min(units.begin, longest), 0, 0, Mode::kRead});
         entry != latest.end() && entry->second->bytes.begin < units.end; ++entry) {
      const CoreAccess& earlier = *entry->second;
      if (earlier.core != access.core && earlier.bytes.Intersects(units) &&
          !logs[access.core].Knows(access, earlier))
        visit(access, earlier);
    }
    longest = std::max(longest, access.bytes.size());
    latest[{access.bytes.begin, access.bytes.end, access.core, access.mode}] = &access;
  }
}

// An array on the host stands for an allocation of its own, which on a device starts a cache line. So each is
// moved to the start of a line, far from all others.
class CacheLines {
 public:
  explicit CacheLines(const Work* work) {
    if (work == nullptr) return;
    for (const BorrowedMemory& array : work->borrowed) starts_.push_back(array.bytes.begin);
    for (const void* pointer : work->pointers) starts_.push_back(reinterpret_cast<uintptr_t>(pointer));
    std::ranges::sort(starts_);
  }

  ByteRange AsOnDevice(ByteRange bytes) const {
    const size_t count = std::ranges::upper_bound(starts_, bytes.begin) - starts_.begin();
    if (count == 0 || count >= kMaxArrays || !IsPageable(reinterpret_cast<const void*>(bytes.begin)))
      return bytes;
    const uintptr_t begin = (count << kAddressBits) + (bytes.begin - starts_[count - 1]);
    return {begin, begin + bytes.size()};
  }

  uintptr_t AsOnHost(uintptr_t address) const {
    const size_t count = address >> kAddressBits;
    return count == 0 ? address : starts_[count - 1] + (address - (count << kAddressBits));
  }

 private:
  static constexpr int kAddressBits = 52;
  static constexpr size_t kMaxArrays = size_t{1} << (63 - kAddressBits);

  std::vector<uintptr_t> starts_;
};

class LaunchLogs final : public ascendc::GridObserver {
 public:
  explicit LaunchLogs(const ascendc::LaunchState& launch)
      : counts_(launch.counts), logs_(launch.block_count * ascendc::kMostCoresPerBlock) {}

 private:
  std::unique_ptr<ascendc::BlockObserver> Watch(ascendc::Core& core) override {
    return LogAccesses(core, logs_);
  }

  void OnBarrier(int64_t size) override {
    OnFinish();
    for (int64_t block = 0; block < size; ++block) {
      logs_[block].accesses.clear();
      logs_[block].flags.Clear();
    }
  }

  void OnFinish() override {
    if (std::ranges::any_of(logs_, &CoreLog::has_too_many_flags))
      return GiveUp("it sets over 262,144 flags between cores, so races between its blocks are missed");
    if (std::ranges::any_of(logs_, &CoreLog::has_too_many_accesses))
      GiveUp(
          "it makes over two million separate accesses, so its blocks' races on the later ones are missed");
    std::vector<CoreAccess> accesses = AccessesOfWrittenMemory();
    const std::vector<bool> is_linked = LinkedByPolls(accesses);
    const auto is_excused = [&](const CoreAccess& a, const CoreAccess& b) {
      return is_linked[a.core] && is_linked[b.core];
    };
    ForEachRace(accesses, 1, [&](const CoreAccess& a, const CoreAccess& b) {
      if (!Conflict(a, b) || is_excused(a, b)) return;
      // A read first, then an atomic update, or else the later place in the program, so that a pair is
      // reported one way only.
      const auto rank = [](const CoreAccess& each) {
        return std::tuple(each.mode == Mode::kRead, each.mode == Mode::kAtomic,
                          each.site->return_addresses.empty() ? nullptr : each.site->return_addresses[0]);
      };
      rank(a) >= rank(b) ? ReportRace(a, b) : ReportRace(b, a);
    });
    std::erase_if(accesses, [&](const CoreAccess& each) {
      return each.mode != Mode::kStore || logs_[each.core].cleaned_lines.Intersects(each.bytes);
    });
    for (CoreAccess& store : accesses) store.bytes = lines_.AsOnDevice(store.bytes);
    ForEachRace(accesses, kCacheLine, [&](const CoreAccess& a, const CoreAccess& b) {
      if (!a.bytes.Intersects(b.bytes) && !is_excused(a, b)) ReportSharedLine(a, b);
    });
  }

  void GiveUp(const char* what) const {
    if (work_ != nullptr) ReportUnchecked(*work_->site, what);
  }

  // What a kernel orders by flags of its own is not modelled. So nothing is said of two cores that each poll
  // or set such a flag, nor of any if there are other flags to pass that order on.
  std::vector<bool> LinkedByPolls(std::vector<CoreAccess>& accesses) const {
    std::vector<bool> is_linked(logs_.size());
    if (std::ranges::all_of(logs_, [](const CoreLog& log) { return log.flags.empty(); })) return is_linked;
    bool polls = false;
    const auto is_poll = [&](const CoreAccess& read, const CoreAccess& write) {
      return read.mode == Mode::kRead && write.mode != Mode::kRead &&
             logs_[read.core].flags.Intersects(read.bytes.Common(write.bytes));
    };
    ForEachRace(accesses, 1, [&](const CoreAccess& a, const CoreAccess& b) {
      polls = polls || is_poll(a, b) || is_poll(b, a);
    });
    if (!polls) return is_linked;
    GiveUp(
        "some of its blocks poll global memory, so races among those and the ones that they poll are missed");
    RangeSet flags;
    for (const CoreLog& log : logs_) log.flags.ForEach([&](ByteRange flag) { flags.Add(flag); });
    for (const CoreAccess& access : accesses) {
      const RangeSet& wanted = access.mode == Mode::kRead ? logs_[access.core].flags : flags;
      if (wanted.Intersects(access.bytes)) is_linked[access.core] = true;
    }
    if (HasCoreFlags()) is_linked.assign(logs_.size(), true);
    return is_linked;
  }

  bool HasCoreFlags() const {
    return std::ranges::any_of(logs_, [](const CoreLog& log) { return !log.knowledge.empty(); });
  }

  template <class Visit>
  void ForEachRace(std::vector<CoreAccess>& accesses, uintptr_t unit, const Visit& visit) const {
    HasCoreFlags() ? ForEachUnordered(accesses, logs_, unit, visit) : ForEachOverlap(accesses, unit, visit);
  }

  std::string NameOf(const CoreAccess& access) const { return ascendc::NameOf(counts_, access.core); }

  std::vector<CoreAccess> AccessesOfWrittenMemory() const {
    RangeSet written;
    for (const CoreLog& log : logs_) {
      for (const CoreAccess& access : log.accesses) {
        if (access.mode != Mode::kRead) written.Add(access.bytes);
      }
    }
    std::vector<CoreAccess> accesses;
    for (const CoreLog& log : logs_) {
      std::ranges::copy_if(log.accesses, std::back_inserter(accesses), [&](const CoreAccess& each) {
        return each.mode != Mode::kRead || written.Intersects(each.bytes);
      });
    }
    return accesses;
  }

  std::vector<Note> NotesOn(uintptr_t address, const CoreAccess& other, const char* what) const {
    std::vector<Note> notes = WithAllocation(
        address,
        {{other.site, Format("{} of {} {} {} here", other.site->call, NameOf(other), VerbOf(other), what)}});
    notes.push_back(LaunchNote(work_, "the blocks"));
    return notes;
  }

  void ReportRace(const CoreAccess& access, const CoreAccess& other) const {
    Report(Kind::kCoreRace, *access.site, other.site, [&] {
      return Description{Format("{} of {} {} {}, which {} {} with no barrier or flag between",
                                access.site->call, NameOf(access), VerbOf(access),
                                PlaceText(access.bytes.Common(other.bytes)), NameOf(other), VerbOf(other)),
                         NotesOn(access.bytes.begin, other, "them")};
    });
  }

  void ReportSharedLine(const CoreAccess& access, const CoreAccess& other) const {
    Report(Kind::kSharedCacheLine, *access.site, other.site, [&] {
      const uintptr_t line = lines_.AsOnHost(RoundDown(access.bytes.begin, kCacheLine));
      return Description{
          Format("{} and {} both store scalars in the cache line at {}, and one will undo the other's",
                 NameOf(other), NameOf(access), PlaceText({line, line + kCacheLine})),
          NotesOn(line, other, "the line")};
    });
  }

  const ascendc::CoreCounts& counts_;
  std::vector<CoreLog> logs_;  // by number
  const Work* work_ = Work::Current();
  const CacheLines lines_{work_};
};

class CoreOrder final : public ascendc::KernelObserver {
  std::unique_ptr<ascendc::GridObserver> Watch(const ascendc::LaunchState& launch) override {
    return std::make_unique<LaunchLogs>(launch);
  }
};

}  // namespace

void CheckCoreOrder() { Subscribe<CoreOrder, ascendc::KernelObserver>(); }

}  // namespace foothill::check
