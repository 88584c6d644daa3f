#include "hccl/exchange.h"

#include "base/util/error.h"

namespace foothill::hccl {
namespace {

static_assert(sizeof(Signature) <= Topic::kLargeSize && offsetof(Signature, sent) <= Topic::kSmallSize);

bool IsToItself(const Call& call, int rank) { return call.traits().is_paired && call.signature.peer == rank; }

uint64_t& CountOf(Tally& tally, const Signature& call) {
  if (call.operation == Operation::kSend) return tally.sends[call.peer];
  return call.operation == Operation::kRecv ? tally.receives[call.peer] : tally.collectives;
}

}  // namespace

std::vector<std::pair<const Call*, const Call*>> PairOwnMessages(std::span<const Call> calls, int rank) {
  std::vector<const Call*> sends;
  std::vector<const Call*> receives;
  for (const Call& call : calls) {
    if (IsToItself(call, rank))
      (call.signature.operation == Operation::kSend ? sends : receives).push_back(&call);
  }
  if (sends.size() != receives.size()) {
    Fail(
        HCCL_E_PARA,
        "rank {} has {} sends to itself and {} receives from itself; they must pair up in one batch or group",
        rank, sends.size(), receives.size());
  }
  std::vector<std::pair<const Call*, const Call*>> pairs;
  for (size_t index = 0; index < sends.size(); ++index) {
    Signature send = sends[index]->signature;
    send.number = index + 1;
    CheckAgreement(send, receives[index]->signature);
    pairs.emplace_back(sends[index], receives[index]);
  }
  return pairs;
}

Exchange::Exchange(Transport& transport, std::span<Call> calls, Tally& tally) : transport_(transport) {
  for (const auto& [send, receive] : PairOwnMessages(calls, transport.rank)) {
    const Piece sent = send->to[transport.rank];
    if (!sent.empty()) std::memmove(receive->from[transport.rank].data(), sent.data(), sent.size());
  }
  for (Call& call : calls) {
    if (IsToItself(call, transport.rank)) continue;
    call.signature.number = ++CountOf(tally, call.signature);
    const Topic topic = Topic::Of(call.signature.operation, call.signature.peer, 0);
    const auto lane =
        std::ranges::find(lanes_, topic.index, [](const Lane& each) { return each.topic.index; });
    (lane != lanes_.end() ? *lane : lanes_.emplace_back(Lane{topic})).calls.push_back(&call);
  }
}

Progress Exchange::Advance() {
  bool has_moved = false;
  for (auto lane = lanes_.begin(); lane != lanes_.end();) {
    const Progress progress = Advance(*lane);
    has_moved = has_moved || progress != Progress::kNone;
    lane = progress == Progress::kDone ? lanes_.erase(lane) : std::next(lane);
  }
  return lanes_.empty() ? Progress::kDone : has_moved ? Progress::kSome : Progress::kNone;
}

void Exchange::Withdraw() {
  for (const Lane& lane : lanes_) {
    if (lane.unheard.none()) continue;
    const Call& call = *lane.calls[lane.next];
    const Signature none;
    transport_.Post(Topic::Of(call.signature), BytesOf(none).first(none.UsedSize()), call.OnlyPeer());
  }
}

Progress Exchange::Advance(Lane& lane) {
  const bool is_new = !lane.transfer;
  const bool was_agreed = !is_new && lane.unheard.none();
  if (is_new) Announce(lane);
  if (!was_agreed && !TryAgree(lane)) return is_new ? Progress::kSome : Progress::kNone;
  const Progress progress = lane.transfer->Advance();
  if (progress != Progress::kDone) return was_agreed ? progress : Progress::kSome;
  lane.transfer = nullptr;
  return ++lane.next == lane.calls.size() ? Progress::kDone : Progress::kSome;
}

void Exchange::Announce(Lane& lane) {
  const Call& call = *lane.calls[lane.next];
  const Signature& own = call.signature;
  lane.transfer = transport_.Prepare(call);
  lane.unheard = PeersOf(call);
  transport_.Post(Topic::Of(own), BytesOf(own).first(own.UsedSize()), call.OnlyPeer());
  if (call.traits().is_paired) return;
  collectives_.resize(transport_.size);
  collectives_[transport_.rank] = own;
}

bool Exchange::TryAgree(Lane& lane) {
  const Call& call = *lane.calls[lane.next];
  const Signature& own = call.signature;
  const auto hear = [&](int rank, Topic topic, Signature& theirs) {
    if (transport_.Read(rank, topic, WritableBytesOf(theirs)) && theirs.number == own.number)
      lane.unheard.reset(rank);
  };
  if (call.traits().is_paired) {
    const bool sends = own.operation == Operation::kSend;
    Signature theirs;
    hear(own.peer, Topic::Of(sends ? Operation::kRecv : Operation::kSend, transport_.rank, own.number),
         theirs);
    if (lane.unheard.any()) return false;
    CheckAgreement(sends ? own : theirs, sends ? theirs : own);
    lane.transfer->Start(own.count * SizeOf(own.dtype));
  } else {
    for (int rank = 0; rank < transport_.size; ++rank) {
      if (lane.unheard[rank]) hear(rank, Topic::Of(own), collectives_[rank]);
    }
    if (lane.unheard.any()) return false;
    lane.transfer->Start(CheckAgreement(collectives_));
  }
  return true;
}

RankSet Exchange::PeersOf(const Call& call) const {
  if (call.traits().is_paired) return RankSet().set(call.signature.peer);
  return FirstRanks(transport_.size).reset(transport_.rank);
}

RankSet Exchange::AwaitedBy(const Lane& lane) const {
  if (lane.unheard.any()) return lane.unheard;
  RankSet ranks = PeersOf(*lane.calls[lane.next]);
  for (int rank = 0; rank < transport_.size; ++rank) ranks[rank] = ranks[rank] && lane.transfer->Awaits(rank);
  return ranks;
}

RankSet Exchange::Awaited() const {
  RankSet ranks;
  for (const Lane& lane : lanes_) ranks |= AwaitedBy(lane);
  return ranks;
}

const Call& Exchange::WaitingFor(RankSet ranks) const {
  const auto waiting =
      std::ranges::find_if(lanes_, [&](const Lane& lane) { return (AwaitedBy(lane) & ranks).any(); });
  const Lane& lane = waiting != lanes_.end() ? *waiting : lanes_.front();
  return *lane.calls[lane.next];
}

}  // namespace foothill::hccl
