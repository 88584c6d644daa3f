// What a rank tells the others when it has to wait, fails or leaves, and what they conclude from that.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hccl/exchange.h"

namespace foothill::hccl {

// A batch of calls on one rank of one communicator.
struct BatchId {
  bool operator==(const BatchId&) const = default;

  uint64_t communicator = 0;
  uint64_t rank = 0;
  uint64_t number = 0;  // from 1; 0 stands for no batch
};

struct Status {
  enum class Ending : int32_t { kNone, kExiting, kDestroyed };

  Tally tally;
  BatchId waiting;  // one that has begun and waits for other ranks, or else one that `held_by` keeps from
                    // beginning
  BatchId held_by;
  FixedText<320> calls;   // of `waiting`
  FixedText<96> process;  // "process 12 on name"
  Ending ending = Ending::kNone;
  HcclResult code = HCCL_SUCCESS;  // of a failure
  FixedText<1800> cause;
};

// One rank's view of a communicator.
struct Membership {
  // As at the start, if it cannot be read.
  Status StatusOf(int rank) const;

  uint64_t id;  // the same on all ranks
  std::string name;
  std::shared_ptr<Transport> transport;
};

// The ranks that wait for each other in a circle, starting with this one, with a line for each. It may pass
// through all communicators of `known`. Statuses only record what has happened, so old ones cannot make a
// circle.
std::optional<std::string> FindDeadlock(const Membership& own, const std::vector<Membership>& known);

// A line for each of these ranks, with what it is known to be doing.
std::string WhereaboutsText(const Membership& own, RankSet ranks, const std::vector<Membership>& known);

// "rank 1 (process 12 on name) has died"
std::string DepartureText(const Membership& own, int rank);

// "collective 3, HcclBarrier()"
std::string NumberedCallText(const Signature& signature, int rank_count);

}  // namespace foothill::hccl
