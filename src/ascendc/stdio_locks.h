// A block that faults inside printf is abandoned there, and its thread still holds the lock of the stream.
#pragma once

#include <pthread.h>

#include <cstdio>

namespace foothill::ascendc {

// Unlocks standard output and standard error if this thread holds them. No function tells that, so it looks
// at the lock, whose layout has been part of glibc's binary interface since it has had threads.
inline void ReleaseStdioLocks() {
#ifdef __GLIBC__
  struct StreamLock {
    int state;
    int count;
    pthread_t owner;
  };
  for (FILE* stream : {stdout, stderr}) {
    const auto* lock = static_cast<const StreamLock*>(stream->_lock);
    while (lock != nullptr && __atomic_load_n(&lock->owner, __ATOMIC_RELAXED) == pthread_self())
      funlockfile(stream);
  }
#endif
}

}  // namespace foothill::ascendc
