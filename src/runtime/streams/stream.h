// Streams: ordered queues of work, and the signals that order them with each other and with the host.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/system/buffer.h"
#include "base/util/error.h"
#include "base/util/function_ref.h"

namespace foothill {

class Stream;

// A rough guess at how long work takes on one thread, in nanoseconds. It decides which thread runs the work,
// never what the result is.
struct Cost {
  static Cost OfBytes(double bytes) { return {bytes / 30}; }
  static Cost OfMultiplyAdds(double count) { return {count / 40}; }
  // Of a kernel, which may even wait for work that is launched after it.
  static Cost Unknown() { return {1e18}; }
  bool IsUnknown() const { return nanoseconds >= Unknown().nanoseconds; }
  void operator+=(Cost other) { nanoseconds += other.nanoseconds; }

  double nanoseconds = 0;
};

// Something that happens once: a stream reaching a point, a callback returning, or a collective ending.
class Signal {
 public:
  using Clock = std::chrono::steady_clock;

  // A signal that the thread with this pthread_t or thread id will Raise.
  static std::shared_ptr<Signal> RaisedByThread(uint64_t thread);
  // One that depends on other ranks, whose calls any thread may yet have to make.
  static std::shared_ptr<Signal> RaisedByPeers();

  void Raise();
  std::optional<Clock::time_point> RaisedAt() const;

  // Runs pending work or sleeps until the signal is raised. Throws if only this thread could raise it.
  void Await();

  // Awaits, then throws and clears its stream's fault if that came before the signal.
  void Synchronize();
  // The second half of that, for a signal that has been raised.
  void ThrowFault();

 private:
  friend class Stream;
  friend class Scheduler;

  void ThrowFaultLocked();

  std::optional<Clock::time_point> raised_at_;
  std::weak_ptr<Stream> stream_;
  uint64_t launches_before_ = 0;
  std::optional<uint64_t> raising_thread_;
  bool depends_on_peers_ = false;
  bool awaited_ = false;  // raising it must wake someone
};

// Work reports a fault by throwing. The stream goes on, and a sync throws the first fault that it covers.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  // `name` is for reports, such as "stream 2".
  static std::shared_ptr<Stream> Open(int device, std::string name);
  // Work that is still queued runs to its end.
  void Close();

  int device() const { return device_; }
  const std::string& name() const { return name_; }

  // Runs `work` in the caller if the stream is idle and handing it over would cost more than it gains.
  // Under checking it does so for all but kernels.
  bool TryRunNow(const char* name, Cost cost, FunctionRef<void()> work);
  // Under checking, if the stream is idle, this returns once the work has ended, stalled or run for seconds.
  void Enqueue(const char* name, std::function<void()> work);

  template <class Work>
  void Submit(const char* name, Cost cost, const Work& work) {
    if (!TryRunNow(name, cost, work)) Enqueue(name, work);
  }

  // Under checking, waits as Enqueue does for the queued work that can start now.
  void CatchUp();

  // Puts a fault in the stream, in place of work that must not run.
  void EnqueueFault(const char* name, const Error& fault);

  // A signal that is raised when everything queued so far is done.
  std::shared_ptr<Signal> Mark();
  // Holds back later work until `signal` is raised.
  void WaitFor(std::shared_ptr<Signal> signal);
  // For the work that is running, which alone may call it: the work goes on with `rest` once `signal` is
  // raised. No thread waits for that, and nothing else of this stream comes in between.
  void ContinueAfter(std::shared_ptr<Signal> signal, std::function<void()> rest);
  // The signal of RaisedByPeers that holds back the queued work, here or by way of other streams; or null.
  std::shared_ptr<const Signal> HeldByPeers();

  void Synchronize();
  // The same if it need not wait, and else false.
  bool TrySynchronize();

  // Memory for the temporaries of the work that is running, which alone may call these. Work that is only
  // queued holds none, and what one piece of work returns serves the next.
  struct Scratch {
    Buffer memory;
    size_t size = 0;
  };
  Scratch TakeScratch(size_t size);
  void ReturnScratch(Scratch scratch);

  // A plain run prints a kernel's fault, since most programs never ask for its text. This is for a client
  // that always does.
  void KeepFaultsQuiet() { is_quiet_ = true; }

 private:
  friend class Stall;
  friend class Signal;
  friend class Scheduler;

  // Each part is optional, and they happen in this order.
  struct Entry {
    std::shared_ptr<Signal> wait_for = nullptr;
    std::function<void()> work = nullptr;
    std::shared_ptr<Signal> raise = nullptr;
    const char* name = nullptr;  // of the call that launched the work
    uint64_t launch = 0;
  };

  struct Fault {
    std::exception_ptr error;
    uint64_t launch;
  };

  Stream(int device, std::string name);

  // These need the scheduler's lock, which also guards every field below.
  using Lock = std::unique_lock<std::mutex>;
  bool IsIdle() const { return !running_ && queue_.empty(); }
  bool CanRunFront() const;
  void StartWorker();
  void Push(Entry entry);
  std::shared_ptr<Signal> MarkLocked();
  void Run(Lock& lock, const char* name, uint64_t launch, FunctionRef<void()> work);
  void RunFront(Lock& lock);
  void KeepFault(const char* name, uint64_t launch, std::exception_ptr failure) noexcept;
  void AwaitRoom(Lock& lock);
  void AwaitCheckedWork(Lock& lock, Signal& done);
  // For a sync whose work is done: tells the observers, and throws the fault that it returns.
  void EndSync(Lock& lock, uint64_t last_launch);
  void WakeWorker();
  void ThrowFaultUpTo(uint64_t launch);

  void Serve(std::condition_variable& wake);

  const int device_;
  const std::string name_;
  Scratch scratch_;
  std::deque<Entry> queue_;
  uint64_t launch_count_ = 0;
  bool running_ = false;
  const char* running_name_ = nullptr;
  uint64_t running_launch_ = 0;
  bool is_stalled_ = false;
  bool closed_ = false;
  bool is_quiet_ = false;
  std::vector<Fault> faults_;                       // oldest first
  std::condition_variable* worker_wake_ = nullptr;  // owned by the worker; null until one is needed
};

// While it lives, the work that this thread runs cannot go on until something else writes memory.
class Stall {
 public:
  Stall();
  ~Stall();
  Stall(const Stall&) = delete;
  Stall& operator=(const Stall&) = delete;

  // Whether the program waits, and all other work is stalled too, or cannot start and waits for no other
  // rank.
  bool IsHopeless() const;

 private:
  Stream* stream_;  // null if the call itself does the work
};

inline constexpr int kEveryDevice = -1;

// These wait for our own sake, so they leave faults in place and promise the program nothing. Both leave out
// streams that wait for other ranks. The first also leaves out those that a callback of this thread holds,
// and is false if any waits for other ranks. The second leaves out those that any callback holds.
bool DrainStreams();
void DrainUnheldStreams();

// Waits for all streams of a device, and leaves their faults in place.
void FinishStreams(int device);
// The same, then throws the first of their faults and clears that one.
void SynchronizeStreams(int device);

// Lets go of `resource` once the work now queued on any stream is done. Never waits.
void ReleaseAfterQueuedWork(const std::shared_ptr<void>& resource);

bool IsCallingThread(uint64_t thread);

}  // namespace foothill
