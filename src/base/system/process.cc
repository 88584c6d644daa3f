#include "base/system/process.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include "base/system/float_mode.h"

namespace foothill {
namespace {

struct MutexRegistry {
  MutexRegistry() { pthread_atfork(LockAll, UnlockAll, UnlockAll); }

  static void LockAll() {
    auto& registry = Immortal<MutexRegistry>();
    registry.guard.lock();
    for (std::mutex* mutex : registry.mutexes) mutex->lock();
    for (BriefMutex* mutex : registry.brief_mutexes) mutex->lock();
  }

  static void UnlockAll() {
    auto& registry = Immortal<MutexRegistry>();
    for (std::mutex* mutex : registry.mutexes) mutex->unlock();
    for (BriefMutex* mutex : registry.brief_mutexes) mutex->unlock();
    registry.guard.unlock();
  }

  std::mutex guard;
  std::vector<std::mutex*> mutexes;
  std::vector<BriefMutex*> brief_mutexes;
};

// A new thread inherits its creator's mask.
class AsynchronousSignalsBlocked {
 public:
  AsynchronousSignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int kept : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF})
      sigdelset(&blocked, kept);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved_);
  }
  ~AsynchronousSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_;
};

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  auto& registry = Immortal<MutexRegistry>();
  const std::lock_guard lock(registry.guard);
  registry.mutexes.push_back(this);
}

BriefMutex::BriefMutex() {
  auto& registry = Immortal<MutexRegistry>();
  const std::lock_guard lock(registry.guard);
  registry.brief_mutexes.push_back(this);
}

void OnFork(void (*prepare)(), void (*in_parent)(), void (*in_child)()) {
  Immortal<MutexRegistry>();  // prepare handlers run in reverse order of registration
  pthread_atfork(prepare, in_parent, in_child);
}

int ThreadNumber() { return static_cast<int>(syscall(SYS_gettid)); }

void StartThread(const char* name, std::function<void()> body) {
  const AsynchronousSignalsBlocked blocked;
  std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    const IeeeMode ieee;
    body();
  }).detach();
}

}  // namespace foothill
