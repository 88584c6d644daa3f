// Turns a crash or an endless loop inside a block into a fault of that block.
#pragma once

#include "ascendc/core.h"

namespace foothill::ascendc {

// Readies the calling thread to run blocks, while a Deadline lives. Signals that arrive outside a block go to
// the program's own handlers.
void ArmTraps();

// While it lives, a watchdog counts the launch's time. At the limit it sets `timed_out`, and interrupts
// blocks that call no instruction. Time under a debugger does not count.
class Deadline {
 public:
  explicit Deadline(LaunchState& launch);
  ~Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

 private:
  LaunchState& launch_;
};

}  // namespace foothill::ascendc
