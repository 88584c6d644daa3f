#include "hccl/status.h"

#include <map>

#include "base/util/text.h"

namespace foothill::hccl {
namespace {

static_assert(sizeof(Status) <= Topic::kLargeSize);

// Follows who waits for whom, depth first.
class WaitGraph {
 public:
  explicit WaitGraph(const std::vector<Membership>& known) : known_(known) {}

  // If that leads back to the first rank, `path` has the way.
  bool LeadsBack(uint64_t communicator, int rank, std::optional<uint64_t> batch = std::nullopt) {
    const auto membership = std::ranges::find(known_, communicator, &Membership::id);
    if (membership == known_.end()) return false;
    const Node& node = NodeOf(*membership, rank);
    const Status& status = node.status;
    if (status.waiting.number == 0 || status.waiting.number != batch.value_or(status.waiting.number))
      return false;
    if (!path_.empty() && path_[0] == &node) return true;
    if (std::exchange(node.is_visited, true)) return false;
    path_.push_back(&node);
    if (const BatchId& holder = status.held_by; holder.number != 0) {
      if (LeadsBack(holder.communicator, static_cast<int>(holder.rank), holder.number)) return true;
    } else {
      for (int other = 0; other < membership->transport->size; ++other) {
        if (status.tally.IsAheadOf(rank, NodeOf(*membership, other).status.tally, other) &&
            LeadsBack(communicator, other))
          return true;
      }
    }
    path_.pop_back();
    return false;
  }

  std::string PathText() const {
    const bool is_of_one = std::ranges::all_of(
        path_, [&](const Node* node) { return node->membership == path_[0]->membership; });
    std::string lines;
    for (const Node* node : path_) {
      const Status& status = node->status;
      lines += Format("\n  rank {}{} {} {}", status.waiting.rank,
                      is_of_one ? "" : Format(" of {} ({})", node->membership->name, status.process.text()),
                      status.held_by.number == 0 ? "waits in" : "has queued, behind its other call,",
                      status.calls.text());
    }
    return lines;
  }

 private:
  struct Node {
    const Membership* membership;
    Status status;
    mutable bool is_visited = false;
  };

  const Node& NodeOf(const Membership& membership, int rank) {
    const auto [entry, is_new] = nodes_.try_emplace({membership.id, rank});
    if (is_new) entry->second = {&membership, membership.StatusOf(rank)};
    return entry->second;
  }

  const std::vector<Membership>& known_;
  std::map<std::pair<uint64_t, int>, Node> nodes_;  // each is read once, so that it is seen at one time
  std::vector<const Node*> path_;
};

std::string LastCollectiveText(const Transport& transport, int rank) {
  std::array<Signature, 2> turns;
  for (const int turn : {0, 1}) {
    if (!transport.ReadSettled(rank, Topic::Of(Operation::kBarrier, 0, turn), WritableBytesOf(turns[turn])))
      turns[turn] = {};
  }
  const Signature last = std::ranges::max(turns, {}, &Signature::number);
  return last.number == 0 ? "it has begun no collective here"
                          : "the last collective that it began is " + NumberedCallText(last, transport.size);
}

std::string ActivityText(const Membership& own, int rank, const std::vector<Membership>& known) {
  const auto is_waiting = [](const Status& status) {
    return status.waiting.number != 0 && status.held_by.number == 0;
  };
  const Status here = own.StatusOf(rank);
  if (is_waiting(here)) return "it waits in " + here.calls.text();
  for (const Membership& other : known) {
    for (int member = 0; other.id != own.id && member < other.transport->size; ++member) {
      const Status there = other.StatusOf(member);
      if (is_waiting(there) && there.process.text() == here.process.text())
        return Format("its process waits on {}, in {}", other.name, there.calls.text());
    }
  }
  return LastCollectiveText(*own.transport, rank);
}

}  // namespace

Status Membership::StatusOf(int rank) const {
  Status status;
  return transport->ReadSettled(rank, Topic::OfStatus(), WritableBytesOf(status)) ? status : Status();
}

std::optional<std::string> FindDeadlock(const Membership& own, const std::vector<Membership>& known) {
  WaitGraph graph(known);
  return graph.LeadsBack(own.id, own.transport->rank) ? std::optional(graph.PathText()) : std::nullopt;
}

std::string WhereaboutsText(const Membership& own, RankSet ranks, const std::vector<Membership>& known) {
  std::string lines;
  for (int rank = 0; rank < own.transport->size; ++rank) {
    if (ranks[rank])
      lines += Format("\n  {}: {}", RankText(rank, own.StatusOf(rank).process.text()),
                      ActivityText(own, rank, known));
  }
  return lines;
}

std::string DepartureText(const Membership& own, int rank) {
  const Status status = own.StatusOf(rank);
  return Format("{} {}; {}", RankText(rank, status.process.text()),
                status.ending == Status::Ending::kDestroyed ? "has destroyed its communicator"
                : status.ending == Status::Ending::kExiting ? "has exited"
                : own.transport->CanLoseTouch()             ? "has died, or cannot be reached"
                                                            : "has died",
                LastCollectiveText(*own.transport, rank));
}

std::string NumberedCallText(const Signature& signature, int rank_count) {
  std::string call = CallText(signature, rank_count);
  if (signature.number == 0) return call;
  return Format("{} {}, {}", TraitsOf(signature.operation).is_paired ? "message" : "collective",
                signature.number, call);
}

}  // namespace foothill::hccl
