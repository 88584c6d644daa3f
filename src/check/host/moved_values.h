// Follows undefined bytes through work that only moves values.
#pragma once

#include "check/state/range_set.h"
#include "runtime/observer.h"

namespace foothill::check {

struct MovedValues {
  RangeSet undefined;                    // in the output
  const CallSite* tainted_by = nullptr;  // if the first of them come from a kernel
};

// Called before the step runs, without the checkers' lock. It finds where the step will put undefined bytes.
// The table of an indexing operator costs only what the indices pick.
MovedValues FollowMove(const Work& work, const WorkStep& step);

}  // namespace foothill::check
