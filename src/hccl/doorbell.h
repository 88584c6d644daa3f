#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace foothill::hccl {

using Clock = std::chrono::steady_clock;

inline Clock::time_point After(std::chrono::duration<double> time) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(time);
}

// Tells a rank that there may be something for it to do. It works in memory that processes share, where it
// starts as zeros. Take a ticket, look for work, and only then wait.
class Doorbell {
 public:
  void Ring();

  uint32_t Ticket() const { return rings_.load(); }
  bool HasRung(uint32_t ticket) const { return Ticket() != ticket; }
  // For one thread at a time. It may return early.
  void Wait(uint32_t ticket, std::chrono::milliseconds limit);

 private:
  std::atomic<uint32_t> rings_ = 0;
  std::atomic<bool> has_sleeper_ = false;
};

}  // namespace foothill::hccl
