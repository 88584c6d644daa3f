// Blocks run in rounds. In a round each runs until it ends or waits, and barriers open and flags arrive
// between rounds, so no thread ever waits for a block and any number of threads will do.
#include "ascendc/grid.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "ascendc/core.h"
#include "ascendc/spin_watch.h"
#include "ascendc/traps.h"
#include "base/built_for.h"
#include "base/debug/source_lines.h"
#include "base/settings.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"

namespace foothill::ascendc {
namespace {

using Status = Core::Status;

// Blocks that have started and not ended. Each holds a stack and a Unified Buffer.
constexpr int64_t kMaxResidentBlocks = 1024;

class Grid {
 public:
  Grid(const abi::Closure& closure, int64_t block_count, const AccessRules& access,
       const OperatorSettings& settings)
      : launch_{closure, block_count, access, settings} {
    if (!MayBeObserved()) return;
    launch_.is_checked = GetSettings().checking != Checking::kOff;
    for (KernelObserver* observer : KernelObserver::All()) {
      std::unique_ptr<GridObserver> watching = observer->Watch(launch_);
      if (!watching) continue;
      launch_.is_checked = launch_.is_checked || watching->WantsInstructions();
      launch_.observers.push_back(std::move(watching));
    }
  }

  void Run() {
    const Deadline deadline(launch_);
    do {
      const int64_t resident_before = std::ssize(resident_);
      const bool has_started_blocks = StartBlocks();
      RunRound();
      ThrowLowestFault();
      launch_.counts = launch_.declared_counts.value_or(launch_.counts);
      const bool has_passed_flags = PassFlags();
      const bool has_opened_barrier = OpenBarrier();
      const bool is_stalled = !resident_.empty() && !has_started_blocks && !has_passed_flags &&
                              !has_opened_barrier && std::ssize(resident_) == resident_before &&
                              std::ranges::all_of(resident_, [](const Resident& each) {
                                return each.core->is_waiting() || each.core->is_stalled();
                              });
      is_stalled ? ThrowIfDeadlocked() : spin_watch_.NoteProgress();
      launch_.may_be_stuck = spin_watch_.is_probing();
    } while (!resident_.empty() || next_block_ < launch_.counts.size());
    ThrowIfUnmatched();
    for (const auto& observer : launch_.observers) observer->OnFinish();
  }

 private:
  struct Resident {
    int64_t block;     // its number among the cores
    Core::Lease core;  // taken when the block first runs
  };

  bool StartBlocks() {
    const int64_t count =
        std::min(launch_.counts.size() - next_block_, kMaxResidentBlocks - std::ssize(resident_));
    for (int64_t index = 0; index < count; ++index) resident_.push_back({next_block_++, nullptr});
    return count > 0;
  }

  void RunRound() {
    std::optional<SerialSection> in_turn;
    const auto has_given_way = [](const Resident& each) {
      return each.core && each.core->status() == Status::kGivingWay;
    };
    if (!launch_.observers.empty() && std::ranges::any_of(resident_, has_given_way)) in_turn.emplace();
    ParallelFor(std::ssize(resident_), 1, [&](int64_t index, int64_t /*end*/) {
      auto& [block, core] = resident_[index];
      if (block > launch_.lowest_faulty_block || (core && core->is_waiting())) return;
      ArmTraps();
      if (!core) core = Core::ForNumber(launch_, block);
      core->Run();
      if (core->status() == Status::kFinished) return core.reset();
      int64_t lowest = launch_.lowest_faulty_block;
      while (core->status() == Status::kFaulted && block < lowest &&
             !launch_.lowest_faulty_block.compare_exchange_weak(lowest, block)) {
      }
    });
    std::erase_if(resident_, [](const Resident& each) { return !each.core; });
  }

  [[noreturn]] static void ThrowFault(Core& core, const Blame& blame, const std::string& text) {
    core.PublishFault(blame, text);
    Fail({Mistake::kPublished}, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "{}: {}", core.Place(), text);
  }

  void ThrowLowestFault() const {
    for (const auto& [block, core] : resident_) {
      if (core->status() != Status::kFaulted) continue;
      const std::string advice = launch_.timed_out
                                     ? Format(" after {} s, the limit that FOOTHILL_KERNEL_TIMEOUT sets",
                                              GetSettings().kernel_timeout_seconds)
                                     : "";
      ThrowFault(*core, core->blame(), core->fault() + advice);
    }
  }

  bool PassFlags() {
    launch_.signals.Deliver(launch_.counts);
    return std::ranges::count_if(resident_, [](const Resident& each) {
             return each.core->status() == Status::kAwaitingFlag && each.core->TryPassFlag();
           }) > 0;
  }

  // On a device it would release the next kernel too early.
  void ThrowIfUnmatched() const {
    const auto unmatched = launch_.signals.FindUnmatched();
    if (!unmatched) return;
    const auto& [origin, id] = *unmatched;
    const Error error(
        ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
        Format("{} sets cross-core flag {}, but no CrossCoreWaitFlag takes it before the kernel ends",
               NameOf(launch_.counts, origin.core), id),
        {Mistake::kFlag});
    Publish(&CallObserver::OnFailure, std::cref(*origin.site), std::cref(error));
    Fail({Mistake::kPublished}, error.code(), "{}{}: {}", origin.site->call,
         InnermostLine(origin.site->return_addresses), error.what());
  }

  // A barrier of n blocks is among the first n.
  bool OpenBarrier() {
    if (resident_.empty() || resident_[0].core->status() != Status::kAtBarrier) return false;
    const int64_t size = resident_[0].core->barrier_size();
    const auto has_arrived = [&](const Resident& each) {
      return each.block < size && each.core->status() == Status::kAtBarrier &&
             each.core->barrier_size() == size;
    };
    if (std::ranges::count_if(resident_, has_arrived) < size) return false;
    for (int64_t index = 0; index < size; ++index) resident_[index].core->PassBarrier();
    for (const auto& observer : launch_.observers) observer->OnBarrier(size);
    return true;
  }

  uint64_t Fingerprint() const {
    uint64_t sum = 0;
    for (const auto& [block, core] : resident_) sum += core->is_stalled() ? core->Fingerprint() : 0;
    return sum;
  }

  void ThrowIfDeadlocked() {
    const auto polling = std::ranges::find_if(
        resident_, [](const Resident& each) { return each.core->status() == Status::kPolling; });
    if (polling != resident_.end()) {
      if (!spin_watch_.NoteIdleRound([&] { return Fingerprint(); })) return;
      ThrowFault(
          *polling->core, {Mistake::kDeadlock},
          Format("deadlock: it has polled global memory for {} s, and nothing is running that could write it",
                 SpinWatch::kPatience.count()));
    }
    for (const auto& [block, core] : resident_) {
      if (core->status() == Status::kAwaitingFlag)
        ThrowFault(
            *core, {Mistake::kFlag},
            Format("deadlock: it waits for {}, which not all of its setters will set", core->awaited_flag()));
    }
    Core& waiting = *resident_[0].core;
    int64_t missing = 0;
    while (missing < std::ssize(resident_) && resident_[missing].block == missing &&
           resident_[missing].core->barrier_size() == waiting.barrier_size()) {
      ++missing;
    }
    ThrowFault(
        waiting, {Mistake::kDeadlock},
        Format("deadlock: it waits for {} blocks, but block {} {}", waiting.barrier_size(), missing,
               missing < next_block_ ? "has ended or waits at another barrier"
                                     : Format("cannot start while {} others wait", kMaxResidentBlocks)));
  }

  LaunchState launch_;
  SpinWatch spin_watch_;
  int64_t next_block_ = 0;
  std::vector<Resident> resident_;  // by block
};

}  // namespace

void RunGrid(const abi::Closure& closure, int64_t block_count, const AccessRules& access,
             const OperatorSettings& settings) {
  WarnOfOtherChips();
  Grid(closure, block_count, access, settings).Run();
}

}  // namespace foothill::ascendc
