// What each core of a launch has done to global memory, and what it knew of the other cores at the time.
#pragma once

#include <memory>
#include <vector>

#include "ascendc/core.h"
#include "check/state/polls.h"

namespace foothill::check {

struct CoreAccess {
  enum class Mode : uint8_t { kRead, kCopy, kStore, kAtomic, kZeroFill };

  ByteRange bytes;
  const CallSite* site;
  int32_t core;
  Mode mode;
  uint32_t released_by;  // the number of the core's first flag that covers it
  uint32_t knowledge;    // an index into that of its log
};

// For some cores, how many of their flags have reached this one, directly or not. Sorted by core.
using CoreClock = std::vector<std::pair<int32_t, uint32_t>>;

struct CoreLog {
  struct Knowledge {
    CoreClock clock;
    uint64_t time = 0;  // greater than that of any knowledge that it comes after
  };

  // Whether flags put `earlier` before this core's `access`.
  bool Knows(const CoreAccess& access, const CoreAccess& earlier) const;
  uint64_t TimeOf(const CoreAccess& access) const {
    return knowledge.empty() ? 0 : knowledge[access.knowledge].time;
  }

  std::vector<CoreAccess> accesses;
  std::vector<Knowledge> knowledge;  // empty until the first wait; then before it, and after each
  std::vector<uint32_t> sent;        // the knowledge at each flag that it has set
  RangeSet flags;                    // as Polls has them, since the last barrier
  RangeSet cleaned_lines;
  bool has_too_many_flags = false;
  bool has_too_many_accesses = false;
};

// `logs` has one for each core, by number.
std::unique_ptr<ascendc::BlockObserver> LogAccesses(ascendc::Core& core, std::vector<CoreLog>& logs);

}  // namespace foothill::check
