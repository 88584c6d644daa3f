// Tells a launch whose blocks poll in vain from one that only reads for a long time.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/util/function_ref.h"
#include "runtime/streams/stream.h"

namespace foothill::ascendc {

// Blocks that write nothing and come back to a state that they have been in will do so for ever, unless
// something outside the launch writes to memory. Blocks that count their reads never come back.
class SpinWatch {
 public:
  // How long such a launch may wait while nothing that could release it is running.
  static constexpr auto kPatience = std::chrono::seconds(5);

  void NoteProgress();
  // After a round in which no block wrote. True if that is a deadlock. It sleeps a little if the blocks spin.
  bool NoteIdleRound(FunctionRef<uint64_t()> fingerprint);

  // Whether the next round will be fingerprinted.
  bool is_probing() const { return is_probing_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Clock::time_point> idle_since_;
  Clock::time_point next_probe_;
  bool is_probing_ = false;
  std::vector<uint64_t> states_;  // of this probe
  std::optional<Stall> stall_;
  Clock::time_point last_hope_;
};

}  // namespace foothill::ascendc
