#include "base/system/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

#include "base/settings.h"
#include "base/system/process.h"
#include "base/system/spin.h"
#include "base/util/integer.h"

namespace foothill {
namespace {

thread_local int serial_depth = 0;

// The CPUs that the threads of a job are on. Linux may wake a worker on the CPU of the thread that wakes it,
// and leave the two there for seconds while another CPU is idle.
class BusyCpus {
 public:
  // False if this thread's CPU is busy already.
  bool TryTake() {
    const int cpu = sched_getcpu();
    if (cpu < 0 || cpu >= CPU_SETSIZE) return true;
    const bool is_free = !CPU_ISSET(cpu, &cpus_);
    CPU_SET(cpu, &cpus_);
    return is_free;
  }

  // Moves this thread to another CPU, if it may use one. It does not stay bound to it.
  void Leave() const {
    constexpr auto kRest = std::chrono::milliseconds(1);  // for when all CPUs are busy with other work
    thread_local std::chrono::steady_clock::time_point earliest;
    const auto now = std::chrono::steady_clock::now();
    cpu_set_t allowed;
    if (now < earliest || sched_getaffinity(0, sizeof(allowed), &allowed) != 0) return;
    earliest = now + kRest;
    cpu_set_t others;
    CPU_XOR(&others, &allowed, &cpus_);
    CPU_AND(&others, &others, &allowed);
    if (sched_setaffinity(0, sizeof(others), &others) == 0) sched_setaffinity(0, sizeof(allowed), &allowed);
  }

 private:
  cpu_set_t cpus_{};
};

// One ParallelFor. Its ranges are dealt into a contiguous share per thread, so that a repeated call finds its
// data in the same caches; a thread that has finished its own share takes from the others.
class Job {
 public:
  Job(int64_t count, int64_t grain, int width, FunctionRef<void(int64_t, int64_t)> body)
      : count_(count), grain_(grain), body_(body) {
    const int64_t ranges = CeilDiv(count, grain);
    share_count_ = static_cast<int>(std::min<int64_t>({ranges, width, kMaxShares}));
    int64_t begin = 0;
    for (int index = 0; index < share_count_; ++index) {
      const int64_t end = begin + ranges / share_count_ + (index < ranges % share_count_ ? 1 : 0);
      shares_[index].next = begin;
      shares_[index].end = end;
      begin = end;
    }
  }

  // Returns when every range has been taken.
  void Work(int thread) {
    const SerialSection nested_calls;
    for (int step = 0; step < share_count_; ++step) {
      Share& share = shares_[(thread + step) % share_count_];
      const std::atomic_ref<int64_t> next(share.next);
      while (next.load(std::memory_order_relaxed) < share.end) {
        const int64_t range = next.fetch_add(1, std::memory_order_relaxed);
        if (range < share.end) Run(range);
      }
    }
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  std::atomic<int> helpers = 0;
  BusyCpus cpus;  // under the pool's lock

 private:
  static constexpr int kMaxShares = 64;

  // A cache line each. `next` is a plain integer so that unused shares need no initialising.
  struct alignas(64) Share {
    int64_t next;
    int64_t end;
  };

  void Run(int64_t range) {
    try {
      body_(range * grain_, std::min(count_, (range + 1) * grain_));
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  int64_t count_;
  int64_t grain_;
  FunctionRef<void(int64_t, int64_t)> body_;
  int share_count_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::array<Share, kMaxShares> shares_;
};

class Pool {
 public:
  void Run(Job& job, int wanted_helpers) {
    Open(job, wanted_helpers);
    job.Work(0);
    Close(job);
    const auto helpers_left = [&] { return job.helpers.load() == 0; };
    if (!helpers_left() && !SpinUntil(helpers_left)) {
      std::unique_lock lock(mutex_);
      ++sleeping_callers_;
      helper_left_.wait(lock, helpers_left);
      --sleeping_callers_;
    }
    job.RethrowFailure();
  }

 private:
  // The mutex is held for nanoseconds, and sleeping on it would cost more than a small job takes.
  std::unique_lock<std::mutex> Lock() {
    if (!mutex_.try_lock() && !SpinUntil([&] { return mutex_.try_lock(); })) mutex_.lock();
    return {mutex_, std::adopt_lock};
  }

  void Open(Job& job, int wanted_helpers) {
    std::unique_lock lock = Lock();
    try {
      for (; worker_count_ < wanted_helpers; ++worker_count_) {
        StartThread("foothill-pool", [this, thread = worker_count_ + 1] { Serve(thread); });
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the threads we have do the work
    }
    job.cpus.TryTake();
    open_.push_back(&job);
    const int wakes = std::min(sleeping_workers_, wanted_helpers);
    has_open_.store(true, std::memory_order_relaxed);
    lock.unlock();
    for (int wake = 0; wake < wakes; ++wake) job_opened_.notify_one();
  }

  // No helper joins the job after this.
  void Close(Job& job) {
    const std::unique_lock lock = Lock();
    std::erase(open_, &job);
    has_open_.store(!open_.empty(), std::memory_order_relaxed);
  }

  [[noreturn]] void Serve(int thread) {
    for (;;) {
      Job& job = Join(thread);
      job.Work(thread);
      Close(job);
      --job.helpers;  // the job may be gone from here on
      if (sleeping_callers_ > 0) {
        const std::unique_lock lock = Lock();
        helper_left_.notify_all();
      }
    }
  }

  Job& Join(int thread) {
    for (;;) {
      const bool seen = SpinUntil([&] { return has_open_.load(std::memory_order_relaxed); });
      std::unique_lock lock = Lock();
      if (!seen && open_.empty()) {
        ++sleeping_workers_;
        job_opened_.wait(lock);
        --sleeping_workers_;
      }
      if (open_.empty()) continue;
      Job& job = *open_[thread % open_.size()];
      ++job.helpers;
      if (!job.cpus.TryTake()) {
        const BusyCpus busy = job.cpus;
        lock.unlock();
        busy.Leave();
      }
      return job;
    }
  }

  std::mutex mutex_;
  std::vector<Job*> open_;  // the jobs that may have ranges left
  std::atomic<bool> has_open_ = false;
  int worker_count_ = 0;
  int sleeping_workers_ = 0;
  std::atomic<int> sleeping_callers_ = 0;
  std::condition_variable job_opened_;
  std::condition_variable helper_left_;
};

// A child has none of the workers, and perhaps a locked mutex: it starts over. This is set up at load,
// because the pool's first use may be in work that a fork is already waiting for.
[[gnu::constructor]] void RestartPoolAfterFork() {
  Immortal<Pool>();
  OnFork(nullptr, nullptr, [] { new (&Immortal<Pool>()) Pool(); });
}

}  // namespace

void ParallelFor(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  const int width = count > grain ? ParallelWidth() : 1;
  if (width == 1) {
    for (int64_t begin = 0; begin < count; begin += grain) body(begin, std::min(count, begin + grain));
    return;
  }
  Job job(count, grain, width, body);
  Immortal<Pool>().Run(job, static_cast<int>(std::min<int64_t>(width, CeilDiv(count, grain))) - 1);
}

int ParallelWidth() { return serial_depth > 0 ? 1 : GetSettings().thread_count; }

SerialSection::SerialSection() { ++serial_depth; }
SerialSection::~SerialSection() { --serial_depth; }

}  // namespace foothill
