#include "check/state/lock.h"

#include "base/system/process.h"

namespace foothill::check {
namespace {

struct CheckMutex : std::recursive_mutex {};

// A child cannot unlock what its parent's thread locked, and so gets another.
CheckMutex*& CurrentMutex() {
  static CheckMutex* mutex = &Immortal<CheckMutex>();
  return mutex;
}

}  // namespace

std::recursive_mutex& Lock::Mutex() { return *CurrentMutex(); }

void Lock::PrepareForForks() {
  OnFork([] { Mutex().lock(); }, [] { Mutex().unlock(); }, [] { CurrentMutex() = new CheckMutex(); });
}

}  // namespace foothill::check
