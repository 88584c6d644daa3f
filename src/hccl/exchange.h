// A batch of calls in progress on one rank. Each is first compared with the calls of its peers, and moves no
// data into the program's memory before they agree.
#pragma once

#include <list>
#include <memory>
#include <span>
#include <vector>

#include "hccl/transport.h"

namespace foothill::hccl {

// How many calls of each sort a rank has begun.
struct Tally {
  // Whether a rank with this tally has begun a call whose counterpart `other` has not.
  bool IsAheadOf(int own_rank, const Tally& other, int other_rank) const {
    return collectives > other.collectives || sends[other_rank] > other.receives[own_rank] ||
           receives[other_rank] > other.sends[own_rank];
  }

  uint64_t collectives = 0;
  std::array<uint64_t, kMaxRanks> sends{};
  std::array<uint64_t, kMaxRanks> receives{};
};

// The sends of a rank to itself, each with its receive. Throws unless they pair up.
std::vector<std::pair<const Call*, const Call*>> PairOwnMessages(std::span<const Call> calls, int rank);

class Exchange {
 public:
  // Numbers the calls, which must outlive it.
  Exchange(Transport& transport, std::span<Call> calls, Tally& tally);

  // Never waits. Throws if the ranks disagree.
  Progress Advance();
  // After a failure, so that a rank which comes late does not find these calls still standing.
  void Withdraw();

  // The ranks that it cannot go on without, and a call that waits for any of `ranks`.
  RankSet Awaited() const;
  const Call& WaitingFor(RankSet ranks) const;

 private:
  // Calls that run one after the other. Lanes run side by side.
  struct Lane {
    Topic topic;  // tells lanes apart
    std::vector<const Call*> calls{};
    size_t next = 0;
    std::unique_ptr<Transfer> transfer{};
    RankSet unheard{};  // the ranks whose call has not been seen yet. The transfer starts with the last
  };

  Progress Advance(Lane& lane);
  void Announce(Lane& lane);
  bool TryAgree(Lane& lane);
  RankSet PeersOf(const Call& call) const;
  RankSet AwaitedBy(const Lane& lane) const;

  Transport& transport_;
  std::list<Lane> lanes_;               // those that are not done
  std::vector<Signature> collectives_;  // by rank, those that are being compared
};

}  // namespace foothill::hccl
