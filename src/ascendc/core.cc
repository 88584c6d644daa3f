#include "ascendc/core.h"

#include <execinfo.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "ascendc/stdio_locks.h"
#include "base/debug/call_site.h"
#include "base/debug/source_lines.h"
#include "base/util/error.h"
#include "compute/core/loop.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kMaxIdleCores = 128;
constexpr const char* kStillRunning = "it was still running";

// Not in static TLS, which has no room for this library when it comes through dlopen.
thread_local Core* current_core = nullptr;

struct IdleCores {
  ForkSafeMutex mutex;
  std::vector<Core*> cores;  // the last has the warmest caches
};

// A stack has parts that sanitizers hold to be off limits.
__attribute__((no_sanitize("address", "thread"))) uint64_t Mixed(uint64_t hash,
                                                                 std::span<const std::byte> bytes) {
  using Word [[gnu::may_alias]] = uint64_t;
  const auto* words = reinterpret_cast<const Word*>(bytes.data());
  for (size_t index = 0; index < bytes.size() / sizeof(Word); ++index) {
    hash = (hash ^ words[index]) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return hash;
}

}  // namespace

void StackTrace::Capture() { depth = backtrace(frames.data(), static_cast<int>(frames.size())); }

Core::Core() : fiber_(memories_.stack()) {}

Core::Lease Core::ForNumber(LaunchState& launch, int64_t number) {
  Lease core;
  {
    auto& idle = Immortal<IdleCores>();
    const std::lock_guard lock(idle.mutex);
    if (!idle.cores.empty()) {
      core.reset(idle.cores.back());
      idle.cores.pop_back();
    }
  }
  if (!core) core.reset(new Core());
  core->state = {.registers = {launch.counts.IndexOf(number), launch.block_count, nullptr,
                               launch.settings.workspace, launch.settings.tiling_key},
                 .counts = launch.counts};
  core->number_ = number;
  core->is_cube_ = launch.counts.IsCube(number);
  core->launch_ = &launch;
  core->is_checked_ = launch.is_checked;
  core->status_ = Status::kRunnable;
  core->known_global_count_ = 0;
  core->polled_count_ = 0;
  core->signal_cause_ = nullptr;
  core->is_return_diverted_ = false;
  core->advice_ = nullptr;
  core->blame_ = {};
  core->fiber_.Prepare(Enter);
  for (const auto& observer : launch.observers) core->observers_.push_back(observer->Watch(*core));
  return core;
}

void Core::Recycle::operator()(Core* core) const {
  core->fiber_.Discard();
  core->observers_.clear();
  if (!core->cube_sums.empty()) core->cube_sums.clear();
  core->work_space.Trim();
  core->shapes.clear();
  {
    auto& idle = Immortal<IdleCores>();
    const std::lock_guard lock(idle.mutex);
    if (idle.cores.size() < kMaxIdleCores) return idle.cores.push_back(core);
  }
  delete core;
}

void Core::Run() {
  has_progressed_ = false;
  if (!observers_.empty()) PublishToObservers(&BlockObserver::OnResume);
  current_core = this;
  fiber_.Resume();
  current_core = nullptr;
  if (signal_cause_ != nullptr) ExplainSignal();
  CompleteCopies();
  if (!observers_.empty()) {
    PublishToObservers(&BlockObserver::OnSuspend);
    if (status_ == Status::kFinished) PublishToObservers(&BlockObserver::OnFinish);
  }
}

void Core::ExplainSignal() {
  ReleaseStdioLocks();
  fault_ = signal_address_ != nullptr ? Format("{} at {}", signal_cause_, signal_address_) : signal_cause_;
  const auto address = reinterpret_cast<uintptr_t>(signal_address_);
  AddressSpace space;
  const Region* region = space.Containing(address);
  if (region == nullptr || address < region->bytes.end) return;
  fault_ += Format(", which is byte {} of {}", address - region->bytes.begin, *region);
  blame_ = {Mistake::kBadAccess, signal_address_};
}

uint64_t Core::Fingerprint() const {
  const uint64_t of_stack = Mixed(number_, fiber_.UsedStack());
  return Mixed(of_stack, std::as_bytes(unified_buffer().first(state.most_local_bytes_used)));
}

void Core::Enter() {
  Core& core = *current_core;
  core.fiber_.Entered();
  bool has_failed = false;
  try {
    core.instruction_ = nullptr;
    core.launch_->closure.run(core.launch_->closure.state);
    // A device would not find a kernel for this key. Here the kernel would pass, having done nothing.
    has_failed = core.number() == 0 && !core.state.has_matched_key && core.instruction_ != nullptr &&
                 std::string_view(core.instruction_) == kKeyTest;
    if (has_failed)
      core.fault_ = Format("the kernel has no branch for tiling key {}", core.state.registers.tiling_key);
  } catch (...) {
    core.fault_ = Format("it threw an exception: {}", CurrentError().what());
    core.instruction_ = nullptr;
    has_failed = true;
  }
  core.trace_.depth = 0;
  core.status_ = has_failed ? Status::kFaulted : Status::kFinished;
  core.fiber_.Exit();
}

std::string Core::Place() const {
  return Format("{} of {}{}{}", NameOf(state.counts, number_),
                is_cube() ? state.counts.blocks : state.counts.vectors(),
                instruction_ != nullptr ? Format(", {}", instruction_) : "",
                InnermostLine({trace_.frames.data(), static_cast<size_t>(trace_.depth)}));
}

void Core::PublishFault(const Blame& blame, const std::string& text) {
  if (observers_.empty()) return;
  const CallSite* site = CallSite::Of(instruction_ != nullptr ? instruction_ : "the kernel",
                                      {trace_.frames.data(), static_cast<size_t>(trace_.depth)});
  PublishToObservers(&BlockObserver::OnFault, std::cref(*site), blame, text);
}

const CallSite& Core::Site() {
  if (site_ == nullptr)
    site_ = CallSite::Here(instruction_, ByteRange::Of(memories_.stack().data(), memories_.stack().size()));
  return *site_;
}

Core* Core::Current() { return current_core; }

Core& Core::Executing(const char* name) {
  Core* core = current_core;
  if (core == nullptr) {
    // There is no status to return, and no stream to put a fault in.
    std::fprintf(
        stderr,
        "foothill: %s was called outside a kernel; launch it with <<<>>>, aclrtlaunch_ or ICPU_RUN_KF\n",
        name);
    std::exit(1);
  }
  core->instruction_ = name;
  if (core->launch_->timed_out.load(std::memory_order_relaxed)) core->Fault("{}", kStillRunning);
  return *core;
}

void Core::AbandonHere() {
  if (advice_ != nullptr) fault_ += (*advice_)();
  if (!is_return_diverted_) trace_.Capture();
  status_ = Status::kFaulted;
  fiber_.Exit();
}

void Core::FaultFromSignal(void* signal_context, const char* cause, const void* address) {
  // Walking a damaged stack can fault in its turn. The place of the first signal is then all that is known.
  if (signal_cause_ == nullptr) {
    signal_cause_ = cause;
    signal_address_ = address;
    instruction_ = nullptr;
    void* const interrupted = InterruptedAt(signal_context);
    void* const as_return_address = static_cast<std::byte*>(interrupted) + 1;
    trace_.frames[0] = as_return_address;
    trace_.depth = 1;
    StackTrace whole;
    whole.Capture();
    void** const end = whole.frames.data() + whole.depth;
    void** const found = std::find(whole.frames.data(), end, interrupted);
    if (found != end)
      trace_.depth = static_cast<int>(std::copy(found + 1, end, &trace_.frames[1]) - trace_.frames.data());
  }
  status_ = Status::kFaulted;
  fiber_.Redirect(signal_context, [] { current_core->fiber_.Exit(); });
}

void Core::InterruptFromSignal(void* signal_context) {
  const auto is_programs = [&](const void* address) {
    return std::ranges::any_of(launch_->program_code,
                               [&](ByteRange code) { return code.Contains(ByteRange::Of(address, 1)); });
  };
  if (is_programs(InterruptedAt(signal_context)))
    return FaultFromSignal(signal_context, kStillRunning, nullptr);
  if (is_return_diverted_) return;
  StackTrace whole;
  whole.Capture();
  void** const end = whole.frames.data() + whole.depth;
  void** const caller =
      std::find_if(std::find(whole.frames.data(), end, InterruptedAt(signal_context)), end, is_programs);
  if (caller == end || !fiber_.DivertReturn(signal_context, *caller, ReturnFromLibrary)) return;
  is_return_diverted_ = true;
  trace_.depth = static_cast<int>(std::copy(caller, end, trace_.frames.data()) - trace_.frames.data());
}

FOOTHILL_RETURN_TARGET void Core::ReturnFromLibrary() {
  Core& core = *current_core;
  core.signal_cause_ = kStillRunning;
  core.signal_address_ = core.instruction_ = nullptr;
  core.status_ = Status::kFaulted;
  core.fiber_.Exit();
}

bool Core::IsOverflowing(const void* address) const { return memories_.IsBelowStack(address); }

void Core::Suspend(Status status) {
  // Only the block that is reported needs its trace, but by then it cannot be asked.
  if (status == Status::kAtBarrier || (status == Status::kPolling && launch_->may_be_stuck)) trace_.Capture();
  status_ = status;
  fiber_.Suspend();
}

void Core::WaitAtBarrier(int64_t participants) {
  barrier_size_ = participants;
  Suspend(Status::kAtBarrier);
}

void Core::DeclareCores(const CoreCounts& counts) {
  bool agrees = false;
  {
    const std::lock_guard lock(launch_->declaration_mutex);
    if (!launch_->declared_counts) launch_->declared_counts = counts;
    agrees = launch_->declared_counts == counts && state.counts == CoreCounts{counts.blocks};
  }
  if (!agrees) Fault("the kernel has already declared other cores");
  state.counts = counts;
  is_cube_ = counts.IsCube(number_);
  if (counts.size() > counts.blocks) Yield();  // so that the others start beside it
}

void Core::Signal(const CoreFlag& flag, Pipe after) {
  CompleteCopies();
  Publish(&BlockObserver::OnSignal, after);
  site_ = nullptr;
  if (!launch_->signals.Post(flag, {number_, state.signal_count++, &Site()}))
    Fault(Mistake::kFlag, "a million flags are set, and no core waits for them");
}

void Core::WaitFor(const CoreFlag& flag) {
  awaited_flag_ = flag;
  site_ = nullptr;
  const std::vector<void*>& frames = Site().return_addresses;
  trace_.depth =
      static_cast<int>(std::ranges::copy(frames, trace_.frames.begin()).out - trace_.frames.begin());
  Suspend(Status::kAwaitingFlag);
}

int64_t Core::ExpectedTraffic() {
  const int64_t own = (state.bytes_copied_in + state.bytes_copied_out) * state.registers.block_count;
  const int64_t shared = launch_->expected_traffic.load(std::memory_order_relaxed);
  // It is raised only in large steps, so that threads seldom write it.
  if (own > shared + int64_t{kMiB}) launch_->expected_traffic.store(own, std::memory_order_relaxed);
  return std::max(own, shared);
}

bool Core::TryPassFlag() {
  const std::vector<SignalOrigin> origins = launch_->signals.Take(number_, awaited_flag_);
  if (origins.empty()) return false;
  Publish(&BlockObserver::OnSignalled, std::span(origins));
  status_ = Status::kRunnable;
  return true;
}

void Core::FenceCopies() {
  state.has_copies_in_flight = false;
  compute::FenceBypassedStores();
}

}  // namespace foothill::ascendc
