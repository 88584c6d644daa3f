// Process-wide state that survives exit and fork.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

namespace foothill {

// The one T of a process, made at first use and never destroyed: programs call the API from static
// destructors, and exit with work in flight. Use it in .cc files only, so that one library holds the object.
template <class T>
T& Immortal() {
  static T* const instance = new T();
  return *instance;
}

// A mutex that is free in a forked child. It must never be destroyed, and no other lock may be taken while
// it is held.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
};

// The same for a few instructions, which a call runs many times. It takes half the time of a mutex, since a
// waiting thread polls and so need not be woken.
class BriefMutex {
 public:
  BriefMutex();

  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

// pthread_atfork, with `prepare` running before the ForkSafeMutexes are taken and the others after they are
// released.
void OnFork(void (*prepare)(), void (*in_parent)(), void (*in_child)());

// gettid(), which the C library has only from version 2.30 on.
int ThreadNumber();

// Starts a detached thread in IEEE mode, with the program's asynchronous signals blocked. Throws if the
// system has no more threads.
void StartThread(const char* name, std::function<void()> body);

}  // namespace foothill
