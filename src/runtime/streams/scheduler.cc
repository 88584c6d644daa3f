// Waiting: for a signal, for many streams, and for a fork.
#include "runtime/streams/scheduler.h"

#include <pthread.h>

#include <new>
#include <utility>

#include "base/client.h"
#include "base/system/process.h"
#include "runtime/observer.h"

namespace foothill {

Scheduler& Scheduler::Get() { return Immortal<Scheduler>(); }

Scheduler::Scheduler() {
  OnFork([] { Get().PauseForFork(); }, [] { Get().Resume(); }, [] { Get().RestartInChild(); });
}

void Scheduler::Raise(Signal& signal) {
  signal.raised_at_ = Signal::Clock::now();
  if (signal.awaited_) WakeEveryone();
}

bool Scheduler::TryAwait(Lock& lock, Signal& signal, Patience patience) {
  signal.awaited_ = true;
  ++waiting_hosts;
  std::shared_ptr<Stream> helped;
  const auto hand_back = [&] {
    if (helped) std::exchange(helped, nullptr)->WakeWorker();
  };
  while (!signal.raised_at_) {
    const Signal& cause = *RootCause(&signal);
    const Patience needed = cause.depends_on_peers_ ? Patience::kForPeers
                            : cause.raising_thread_ ? Patience::kForCallbacks
                                                    : Patience::kNone;
    const std::shared_ptr<Stream> stream = cause.stream_.lock();
    if (stream != helped) hand_back();
    if (stream && stream->CanRunFront()) {
      helped = stream;
      stream->RunFront(lock);
    } else if (patience < needed || (cause.raising_thread_ && IsCallingThread(*cause.raising_thread_))) {
      break;
    } else {
      progress.wait(lock);
    }
  }
  hand_back();
  --waiting_hosts;
  return signal.raised_at_.has_value();
}

void Scheduler::Await(Lock& lock, Signal& signal) {
  if (TryAwait(lock, signal)) return;
  Fail(ACL_ERROR_RT_PARAM_INVALID,
       "this wait would never end: the stream is held by a blocking callback that this very thread must "
       "finish first, in aclrtProcessReport");
}

bool Scheduler::Drain(Patience patience) {
  Lock lock(mutex);
  std::vector<std::shared_ptr<Signal>> marks;
  marks.reserve(streams.size());
  for (const auto& stream : streams) marks.push_back(stream->MarkLocked());
  bool is_any_left = false;
  for (const auto& mark : marks) {
    if (!TryAwait(lock, *mark, patience) && RootCause(mark.get())->depends_on_peers_) is_any_left = true;
  }
  return !is_any_left;
}

std::vector<std::shared_ptr<Stream>> Scheduler::Finish(Lock& lock, int device) {
  std::vector<std::shared_ptr<Stream>> chosen;
  std::vector<std::shared_ptr<Signal>> marks;
  for (const auto& stream : streams) {
    if (device != kEveryDevice && stream->device() != device) continue;
    chosen.push_back(stream);
    marks.push_back(stream->MarkLocked());
  }
  for (const auto& mark : marks) Await(lock, *mark);
  for (const auto& stream : chosen) PublishSynchronized(lock, *stream);
  return chosen;
}

void Scheduler::Synchronize(int device) {
  Lock lock(mutex);
  for (const auto& stream : Finish(lock, device)) stream->ThrowFaultUpTo(stream->launch_count_);
  ThrowFaultOfAnyStream();
}

void Scheduler::ThrowFaultOfAnyStream() const {
  if (!IsUnderTorchNpu()) return;
  for (const auto& stream : streams) {
    if (!stream->is_quiet_) stream->ThrowFaultUpTo(stream->launch_count_);
  }
}

void Scheduler::ReleaseAfterQueuedWork(const std::shared_ptr<void>& resource) {
  const Lock lock(mutex);
  for (const auto& stream : streams) {
    if (!stream->IsIdle()) stream->Push({.work = [resource] {}});
  }
}

std::shared_ptr<Signal> Scheduler::LastBlocker(const Stream& stream) {
  if (stream.running_ || stream.queue_.empty()) return nullptr;
  const std::shared_ptr<Signal>& blocker = stream.queue_.front().wait_for;
  if (!blocker || blocker->raised_at_) return nullptr;
  const std::shared_ptr<Stream> next = blocker->stream_.lock();
  const std::shared_ptr<Signal> further = next ? LastBlocker(*next) : nullptr;
  return further ? further : blocker;
}

std::shared_ptr<Signal> Scheduler::HeldByPeers(const Stream& stream) {
  const std::shared_ptr<Signal> blocker = LastBlocker(stream);
  return blocker && blocker->depends_on_peers_ ? blocker : nullptr;
}

void Scheduler::PublishSynchronized(Lock& lock, const Stream& stream) {
  if (!MayBeObserved()) return;
  lock.unlock();
  PublishToAll(&RuntimeObserver::OnStreamSynchronized, &stream);
  lock.lock();
}

const Signal* Scheduler::RootCause(const Signal* signal) {
  const std::shared_ptr<Stream> stream = signal->stream_.lock();
  const std::shared_ptr<Signal> blocker = stream ? LastBlocker(*stream) : nullptr;
  return blocker ? blocker.get() : signal;
}

void Scheduler::WakeEveryone() {
  progress.notify_all();
  for (const auto& stream : streams) stream->WakeWorker();
}

void Scheduler::PauseForFork() {
  Lock lock(mutex);
  ++pending_forks;
  progress.wait(lock, [&] { return running_count == 0; });
  lock.release();
}

void Scheduler::Resume() {
  --pending_forks;
  WakeEveryone();
  mutex.unlock();
}

void Scheduler::RestartInChild() {
  new (&progress) std::condition_variable;
  for (const auto& stream : streams) {
    stream->worker_wake_ = nullptr;
    for (Stream::Entry& entry : stream->queue_) {
      if (entry.raise) entry.raise->raised_at_ = Signal::Clock::now();
      if (entry.wait_for && entry.wait_for->depends_on_peers_) begun_in_parent_.push_back(std::move(entry));
    }
    stream->queue_.clear();
  }
  pending_forks = waiting_hosts = 0;
  mutex.unlock();
}

std::shared_ptr<Signal> Signal::RaisedByThread(uint64_t thread) {
  auto signal = std::make_shared<Signal>();
  signal->raising_thread_ = thread;
  return signal;
}

std::shared_ptr<Signal> Signal::RaisedByPeers() {
  auto signal = std::make_shared<Signal>();
  signal->depends_on_peers_ = true;
  return signal;
}

void Signal::Raise() {
  const std::lock_guard lock(Scheduler::Get().mutex);
  Scheduler::Get().Raise(*this);
}

std::optional<Signal::Clock::time_point> Signal::RaisedAt() const {
  const std::lock_guard lock(Scheduler::Get().mutex);
  return raised_at_;
}

void Signal::Await() {
  std::unique_lock lock(Scheduler::Get().mutex);
  Scheduler::Get().Await(lock, *this);
}

void Signal::Synchronize() {
  std::unique_lock lock(Scheduler::Get().mutex);
  Scheduler::Get().Await(lock, *this);
  ThrowFaultLocked();
  Scheduler::Get().ThrowFaultOfAnyStream();
}

void Signal::ThrowFault() {
  const std::lock_guard lock(Scheduler::Get().mutex);
  ThrowFaultLocked();
}

void Signal::ThrowFaultLocked() {
  if (const std::shared_ptr<Stream> stream = stream_.lock()) stream->ThrowFaultUpTo(launches_before_);
}

bool DrainStreams() { return Scheduler::Get().Drain(Patience::kForCallbacks); }

void DrainUnheldStreams() { Scheduler::Get().Drain(Patience::kNone); }

void FinishStreams(int device) {
  std::unique_lock lock(Scheduler::Get().mutex);
  Scheduler::Get().Finish(lock, device);
}

void SynchronizeStreams(int device) { Scheduler::Get().Synchronize(device); }

void ReleaseAfterQueuedWork(const std::shared_ptr<void>& resource) {
  Scheduler::Get().ReleaseAfterQueuedWork(resource);
}

bool IsCallingThread(uint64_t thread) {
  return thread == static_cast<uint64_t>(pthread_self()) || thread == static_cast<uint64_t>(ThreadNumber());
}

}  // namespace foothill
