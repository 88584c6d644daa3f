// The global memory that a kernel turns out to read and write.
#pragma once

#include <functional>
#include <memory>

#include "ascendc/observer.h"
#include "check/state/range_set.h"

namespace foothill::check {

struct Footprint {
  RangeSet reads;  // with atomic updates, which need no order among themselves
  RangeSet writes;
  // As Polls has them.
  RangeSet awaited;
  RangeSet flags;
  bool is_partial = false;  // it has more pieces than are kept
};

// `use` gets the footprint of all blocks, under the checkers' lock, if the launch ends without a fault.
std::unique_ptr<ascendc::GridObserver> WatchFootprint(std::function<void(const Footprint&)> use);

}  // namespace foothill::check
