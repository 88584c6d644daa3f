// Process-wide state that survives exit and fork.
#pragma once

#include <functional>
#include <mutex>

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

// pthread_atfork, with `prepare` running before the ForkSafeMutexes are taken and the others after they are
// released.
void OnFork(void (*prepare)(), void (*in_parent)(), void (*in_child)());

// Starts a detached thread in IEEE mode, with the program's asynchronous signals blocked. Throws if the
// system has no more threads.
void StartThread(const char* name, std::function<void()> body);

}  // namespace foothill
