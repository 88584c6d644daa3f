#pragma once

#include <chrono>
#include <thread>

namespace foothill {

// Polls, by default for about as long as sleeping and waking would cost. It yields between bursts, so that it
// does not starve the threads of another runtime in the process, such as OpenMP's.
template <class Condition>
bool SpinUntil(const Condition& condition, std::chrono::microseconds limit = std::chrono::microseconds(200)) {
  const auto start = std::chrono::steady_clock::now();
  do {
    for (int burst = 0; burst < 64; ++burst) {
      if (condition()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#else
      asm volatile("isb");
#endif
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() - start < limit);
  return false;
}

}  // namespace foothill
