// For streams and signals alone.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/streams/stream.h"

namespace foothill {

// What a wait is prepared to outlast, beside work. Each takes in those before it.
enum class Patience : uint8_t { kNone, kForCallbacks, kForPeers };

// What all streams share. One lock covers every stream and signal: it is held only to move entries, and it
// makes waits across streams, and fork, simple to get right.
class Scheduler {
 public:
  using Lock = std::unique_lock<std::mutex>;

  static Scheduler& Get();
  Scheduler();

  void Raise(Signal& signal);

  // False if the signal waits on a callback that only this thread can run, or on more than `patience` allows.
  // A waiting thread does the work itself where it can, so that it and a worker are not both on a core for
  // the sake of one job.
  bool TryAwait(Lock& lock, Signal& signal, Patience patience = Patience::kForPeers);
  void Await(Lock& lock, Signal& signal);

  // False if a stream still waits for other ranks.
  bool Drain(Patience patience);

  // Returns the streams that it waited for.
  std::vector<std::shared_ptr<Stream>> Finish(Lock& lock, int device);
  void Synchronize(int device);

  // torch_npu syncs only the stream that it copies from, which may have waited for the one that failed. A
  // quiet stream's faults are its owner's alone.
  void ThrowFaultOfAnyStream() const;

  void ReleaseAfterQueuedWork(const std::shared_ptr<void>& resource);

  // Follows the chain of blocked streams; null if this one is not blocked. The chain has no cycles, since a
  // wait refers to an earlier mark, or to a signal of no stream.
  static std::shared_ptr<Signal> LastBlocker(const Stream& stream);
  static std::shared_ptr<Signal> HeldByPeers(const Stream& stream);

  // Observers are never called under the lock.
  static void PublishSynchronized(Lock& lock, const Stream& stream);

  std::mutex mutex;
  std::condition_variable progress;  // host threads sleep here
  std::vector<std::shared_ptr<Stream>> streams;
  int running_count = 0;
  int waiting_hosts = 0;  // threads that are in a wait, or run work inside its launch
  int pending_forks = 0;  // no work starts while there are any

 private:
  static const Signal* RootCause(const Signal* signal);
  void WakeEveryone();

  // A child gets no half-done work.
  void PauseForFork();
  void Resume();

  // Queued work is the parent's: run here too, it would write shared mappings twice. Workers start again when
  // there is new work.
  void RestartInChild();

  std::vector<Stream::Entry> begun_in_parent_;  // kept, since observers refer to work until it ends
};

}  // namespace foothill
