#include "runtime/streams/stream.h"

#include <algorithm>
#include <bit>
#include <new>
#include <thread>
#include <utility>
#include <vector>

#include "base/client.h"
#include "base/debug/dcheck.h"
#include "base/settings.h"
#include "base/system/float_mode.h"
#include "base/system/process.h"
#include "runtime/observer.h"
#include "runtime/streams/fault_log.h"
#include "runtime/streams/scheduler.h"

namespace foothill {
namespace {

// In nanoseconds. Handing work to a worker takes some 20 microseconds, which only longer work can hide.
constexpr double kLongestWorkInCaller = 1e6;

// A thread that launches past this depth waits for the stream, which bounds the memory of a queue.
constexpr size_t kMaxQueueDepth = 4096;

// A stream keeps its earliest faults and its latest.
constexpr size_t kMaxFaults = 64;

// For a kernel that waits for the host in a way that cannot be recognised.
constexpr auto kLongestCheckedLaunch = std::chrono::seconds(5);

// More goes back to the system after each use.
constexpr size_t kMostKeptScratch = 256 * kMiB;

thread_local Stream* running_stream = nullptr;

Error ErrorOf(const std::exception_ptr& failure) try { std::rethrow_exception(failure); } catch (...) {
  return CurrentError();
}

}  // namespace

Stream::Stream(int device, std::string name) : device_(device), name_(std::move(name)) {
  faults_.reserve(kMaxFaults);  // a fault may be a lack of memory
}

std::shared_ptr<Stream> Stream::Open(int device, std::string name) {
  std::shared_ptr<Stream> stream(new Stream(device, std::move(name)));
  const Lock lock(Scheduler::Get().mutex);
  Scheduler::Get().streams.push_back(stream);
  return stream;
}

void Stream::Close() {
  const Lock lock(Scheduler::Get().mutex);
  closed_ = true;
  if (worker_wake_ != nullptr) {
    worker_wake_->notify_one();
  } else if (IsIdle()) {
    std::erase(Scheduler::Get().streams, shared_from_this());
  }
}

bool Stream::TryRunNow(const char* name, Cost cost, FunctionRef<void()> work) {
  if (cost.nanoseconds > kLongestWorkInCaller && !GetSettings().launch_blocking &&
      (GetSettings().checking == Checking::kOff || cost.IsUnknown()))
    return false;
  Scheduler& scheduler = Scheduler::Get();
  Lock lock(scheduler.mutex);
  if (!IsIdle() || scheduler.pending_forks > 0) return false;
  ++scheduler.waiting_hosts;
  Run(lock, name, ++launch_count_, work);
  --scheduler.waiting_hosts;
  WakeWorker();
  return true;
}

void Stream::Enqueue(const char* name, std::function<void()> work) {
  Scheduler& scheduler = Scheduler::Get();
  Lock lock(scheduler.mutex);
  std::shared_ptr<Signal> done;
  if (GetSettings().checking != Checking::kOff && IsIdle()) done = std::make_shared<Signal>();
  Push({.work = std::move(work), .raise = done, .name = name, .launch = ++launch_count_});
  if (queue_.size() > kMaxQueueDepth) {
    AwaitRoom(lock);
  } else if (GetSettings().launch_blocking) {
    scheduler.TryAwait(lock, *MarkLocked(), Patience::kForCallbacks);
  } else if (done) {
    AwaitCheckedWork(lock, *done);
  }
}

// Other ranks are waited for only while the queue is full. The newest work may need a call of theirs that
// this thread has yet to make.
void Stream::AwaitRoom(Lock& lock) {
  Scheduler& scheduler = Scheduler::Get();
  const std::shared_ptr<Signal> end = MarkLocked();
  while (!scheduler.TryAwait(lock, *end, Patience::kForCallbacks) && queue_.size() > kMaxQueueDepth) {
    const std::shared_ptr<Signal> blocker = Scheduler::HeldByPeers(*this);
    if (!blocker) return;
    scheduler.TryAwait(lock, *blocker);
  }
}

void Stream::CatchUp() {
  if (GetSettings().checking == Checking::kOff) return;
  Lock lock(Scheduler::Get().mutex);
  AwaitCheckedWork(lock, *MarkLocked());
}

// What checkers find then does not depend on how quickly the worker runs.
void Stream::AwaitCheckedWork(Lock& lock, Signal& done) {
  done.awaited_ = true;
  Scheduler::Get().progress.wait_for(lock, kLongestCheckedLaunch, [&] {
    return done.raised_at_ || is_stalled_ || (!running_ && !CanRunFront());
  });
}

void Stream::EnqueueFault(const char* name, const Error& fault) {
  PublishFailure(name, fault);
  Submit(name, {}, [fault] { throw Error(fault); });
}

std::shared_ptr<Signal> Stream::Mark() {
  const Lock lock(Scheduler::Get().mutex);
  return MarkLocked();
}

void Stream::WaitFor(std::shared_ptr<Signal> signal) {
  const Lock lock(Scheduler::Get().mutex);
  if (signal->raised_at_) return;
  signal->awaited_ = true;
  Push({.wait_for = std::move(signal)});
}

void Stream::ContinueAfter(std::shared_ptr<Signal> signal, std::function<void()> rest) {
  FOOTHILL_DCHECK(running_stream == this);
  const Lock lock(Scheduler::Get().mutex);
  StartWorker();
  signal->awaited_ = true;
  queue_.push_front({.wait_for = std::move(signal),
                     .work = std::move(rest),
                     .name = running_name_,
                     .launch = running_launch_});
}

std::shared_ptr<const Signal> Stream::HeldByPeers() {
  const Lock lock(Scheduler::Get().mutex);
  return Scheduler::HeldByPeers(*this);
}

void Stream::Synchronize() {
  Lock lock(Scheduler::Get().mutex);
  const uint64_t last_launch = launch_count_;
  if (!IsIdle()) Scheduler::Get().Await(lock, *MarkLocked());
  EndSync(lock, last_launch);
}

bool Stream::TrySynchronize() {
  Lock lock(Scheduler::Get().mutex);
  if (!IsIdle()) return false;
  EndSync(lock, launch_count_);
  return true;
}

void Stream::EndSync(Lock& lock, uint64_t last_launch) {
  Scheduler::PublishSynchronized(lock, *this);
  ThrowFaultUpTo(last_launch);
  if (!is_quiet_) Scheduler::Get().ThrowFaultOfAnyStream();
}

Stream::Scratch Stream::TakeScratch(size_t size) {
  FOOTHILL_DCHECK(running_stream == this);
  if (scratch_.size >= size) return std::exchange(scratch_, {});
  scratch_ = {};
  return {AllocateBuffer(size), size};
}

void Stream::ReturnScratch(Scratch scratch) {
  FOOTHILL_DCHECK(running_stream == this);
  if (scratch.size <= kMostKeptScratch) scratch_ = std::move(scratch);
}

bool Stream::CanRunFront() const {
  if (running_ || queue_.empty() || Scheduler::Get().pending_forks > 0) return false;
  const std::shared_ptr<Signal>& blocker = queue_.front().wait_for;
  return !blocker || blocker->raised_at_;
}

void Stream::StartWorker() {
  if (worker_wake_ != nullptr) return;
  auto wake = std::make_shared<std::condition_variable>();
  StartThread("foothill-stream", [self = shared_from_this(), wake] { self->Serve(*wake); });
  worker_wake_ = wake.get();
}

void Stream::Push(Entry entry) {
  StartWorker();
  queue_.push_back(std::move(entry));
  WakeWorker();
}

std::shared_ptr<Signal> Stream::MarkLocked() {
  auto signal = std::make_shared<Signal>();
  signal->stream_ = weak_from_this();
  signal->launches_before_ = launch_count_;
  if (IsIdle()) {
    Scheduler::Get().Raise(*signal);
  } else {
    Push({.raise = signal});
  }
  return signal;
}

void Stream::Run(Lock& lock, const char* name, uint64_t launch, FunctionRef<void()> work) {
  Scheduler& scheduler = Scheduler::Get();
  running_ = true;
  running_name_ = name;
  running_launch_ = launch;
  ++scheduler.running_count;
  lock.unlock();
  std::exception_ptr failure;
  Stream*& current = running_stream;
  Stream* const outer = std::exchange(current, this);
  try {
    // They start at any time, so they are looked for again and again, but ever more rarely.
    if (std::has_single_bit(launch)) CalmClientThreads();
    const IeeeMode ieee;
    work();
  } catch (const Error& error) {
    failure = std::current_exception();
    if (!is_quiet_) LogFault(name, error);
  } catch (...) {
    failure = std::current_exception();
  }
  current = outer;
  lock.lock();
  running_ = false;
  --scheduler.running_count;
  // A host thread may be waiting to fork, or may now find that it waits for itself.
  if (scheduler.pending_forks > 0 || (!queue_.empty() && !CanRunFront())) scheduler.progress.notify_all();
  if (failure) KeepFault(name, launch, failure);
}

void Stream::KeepFault(const char* name, uint64_t launch, std::exception_ptr failure) noexcept {
  try {
    const Error cause = ErrorOf(failure);
    failure = std::make_exception_ptr(Error(
        cause.code(),
        Format("{}, launch {} on its stream of device {}, failed: {}", name, launch, device_, cause.what()),
        {Mistake::kPublished}));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is kept without its origin
  }
  if (faults_.size() == kMaxFaults) faults_.pop_back();
  faults_.push_back({std::move(failure), launch});
}

void Stream::RunFront(Lock& lock) {
  Entry entry = std::move(queue_.front());
  queue_.pop_front();
  // What the work holds is released outside the lock too.
  Run(lock, entry.name, entry.launch, [&] {
    if (entry.work) std::exchange(entry.work, nullptr)();
  });
  if (entry.raise) Scheduler::Get().Raise(*entry.raise);
}

void Stream::WakeWorker() {
  if (worker_wake_ != nullptr && (closed_ || CanRunFront())) worker_wake_->notify_one();
}

void Stream::ThrowFaultUpTo(uint64_t launch) {
  if (faults_.empty() || faults_.front().launch > launch) return;
  const Error error = ErrorOf(faults_.front().error);
  std::erase_if(faults_, [&](const Fault& fault) { return fault.launch <= launch; });
  NoteFailedSync(error.code());
  throw Error(error);
}

void Stream::Serve(std::condition_variable& wake) {
  Lock lock(Scheduler::Get().mutex);
  while (!closed_ || !IsIdle()) {
    if (CanRunFront()) {
      RunFront(lock);
      continue;
    }
    wake.wait(lock);
    // A launch is often followed at once by a sync, which runs the work with no second hand-over.
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
  worker_wake_ = nullptr;
  std::erase(Scheduler::Get().streams, shared_from_this());
}

Stall::Stall() : stream_(running_stream) {
  const std::lock_guard lock(Scheduler::Get().mutex);
  if (stream_ != nullptr) stream_->is_stalled_ = true;
  Scheduler::Get().progress.notify_all();
}

Stall::~Stall() {
  const std::lock_guard lock(Scheduler::Get().mutex);
  if (stream_ != nullptr) stream_->is_stalled_ = false;
}

bool Stall::IsHopeless() const {
  Scheduler& scheduler = Scheduler::Get();
  const std::lock_guard lock(scheduler.mutex);
  return (stream_ == nullptr || scheduler.waiting_hosts > 0 || scheduler.pending_forks > 0) &&
         std::ranges::all_of(scheduler.streams, [](const auto& stream) {
           return stream->running_ ? stream->is_stalled_
                                   : !stream->CanRunFront() && !Scheduler::HeldByPeers(*stream);
         });
}

}  // namespace foothill
