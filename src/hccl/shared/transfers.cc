#include "hccl/shared/transfers.h"

#include "compute/core/traffic.h"
#include "hccl/combine.h"

namespace foothill::hccl {
namespace {

// A collective goes in rounds. In each, every rank fills its next slot, and then takes what it needs from
// those of the others. It has filled a round's slot before it writes that round's results, so it can work in
// place.
class Rounds : public Transfer {
 public:
  Rounds(const Segment& segment, int rank, const Call& call)
      : segment_(segment),
        rank_(rank),
        size_(static_cast<int>(call.to.size())),
        call_(call),
        first_(segment.AreaOf(rank).filled.Get()) {}

  // The first round need not wait for the ranks to agree, since it writes only this rank's slot.
  void FillNext() {
    Fill(filled_);
    segment_.AreaOf(rank_).filled.Set(first_ + ++filled_);
  }

  void Start(size_t longest) final { count_ = std::max<uint64_t>(CountFor(longest), 1); }

  Progress Advance() final {
    const bool may_fill = filled_ < std::min(count_, taken_ + kLead);
    if (may_fill) {
      FillNext();
      for (int other = 0; other < size_; ++other) {
        if (other != rank_) segment_.AreaOf(other).doorbell.Ring();
      }
    }
    for (int rank = 0; rank < size_; ++rank) {
      if (Awaits(rank)) return may_fill ? Progress::kSome : Progress::kNone;
    }
    Take(taken_++);
    return taken_ == count_ ? Progress::kDone : Progress::kSome;
  }

  bool Awaits(int rank) const final { return segment_.AreaOf(rank).filled.Get() <= first_ + taken_; }

 protected:
  // A rank fills a round once it has taken the one so many before. The others have then filled that one, and
  // so have taken the round that was last in this slot.
  static constexpr uint64_t kLead = kSlotCount / 2;

  virtual uint64_t CountFor(size_t longest) const = 0;
  virtual void Fill(uint64_t round) const = 0;
  virtual void Take(uint64_t round) const = 0;

  std::byte* Slot(int rank, uint64_t round) const {
    return segment_.AreaOf(rank).slots[(first_ + round) % kSlotCount].data();
  }
  // Of a slot that has a part for each rank.
  size_t PartSize() const { return RoundDown<size_t>(kSlotSize / size_, compute::kCacheLine); }

  // Combines this rank's own values with those at `offset` in the others' slots.
  void Reduce(Piece out, Piece own, uint64_t round, size_t offset) const {
    std::array<const std::byte*, kMaxRanks> inputs;
    for (int rank = 0; rank < size_; ++rank)
      inputs[rank] = rank == rank_ ? own.data() : Slot(rank, round) + offset;
    CombineAll(call_.signature, out, std::span(inputs).first(size_));
  }

  const Segment& segment_;
  const int rank_;
  const int size_;
  const Call& call_;

 private:
  const uint64_t first_;  // the rounds of earlier calls
  uint64_t count_ = 1;
  uint64_t filled_ = 0;
  uint64_t taken_ = 0;
};

// Each round moves the next stretch of every piece, straight to the rank that wants it.
class DirectRounds final : public Rounds {
 public:
  using Rounds::Rounds;

 private:
  uint64_t CountFor(size_t longest) const override { return CeilDiv(longest, step_); }

  Piece Stretch(Piece piece, uint64_t round) const { return Slice(piece, round * step_, step_); }

  void Fill(uint64_t round) const override {
    if (!scatters_) return CopyPiece(Slot(rank_, round), Stretch(call_.Contribution(), round));
    for (int other = 0; other < size_; ++other) {
      if (other != rank_) CopyPiece(Slot(rank_, round) + other * step_, Stretch(call_.to[other], round));
    }
  }

  void Take(uint64_t round) const override {
    const size_t offset = scatters_ ? rank_ * step_ : 0;
    const Piece own = Stretch(call_.to[rank_], round);
    const Piece out = Stretch(call_.from[rank_], round);
    if (call_.traits().reduces) return Reduce(out, own, round, offset);
    CopyPiece(out.data(), own.first(out.size()));
    for (int other = 0; other < size_; ++other) {
      const Piece in = Stretch(call_.from[other], round);
      if (other != rank_) CopyPiece(in.data(), {Slot(other, round) + offset, in.size()});
    }
  }

  const bool scatters_ = call_.traits().scatters;
  const size_t step_ = scatters_ ? PartSize() : kSlotSize;
};

// For a long all-reduce, in which each rank reduces one part of every stretch. A slot has the rank's values
// for the parts of the others, and in its own part the result of an earlier round.
class SplitAllReduce final : public Rounds {
 public:
  using Rounds::Rounds;

 private:
  uint64_t CountFor(size_t longest) const override { return CeilDiv(longest, part_ * size_) + kLead; }

  Piece PartOf(Piece all, int rank, uint64_t round) const {
    return Slice(all, (round * size_ + rank) * part_, part_);
  }

  void Fill(uint64_t round) const override {
    for (int rank = 0; rank < size_; ++rank) {
      std::byte* const part = Slot(rank_, round) + rank * part_;
      if (rank != rank_) CopyPiece(part, PartOf(call_.to[0], rank, round));
      if (rank == rank_ && round >= kLead) CopyPiece(part, PartOf(call_.from[0], rank, round - kLead));
    }
  }

  void Take(uint64_t round) const override {
    Reduce(PartOf(call_.from[0], rank_, round), PartOf(call_.to[0], rank_, round), round, rank_ * part_);
    for (int other = 0; other < size_ && round >= kLead; ++other) {
      const Piece in = PartOf(call_.from[0], other, round - kLead);
      if (other != rank_) CopyPiece(in.data(), {Slot(other, round) + other * part_, in.size()});
    }
  }

  const size_t part_ = PartSize();
};

// Either end of a send.
class PairTransfer final : public Transfer {
 public:
  PairTransfer(const Segment& segment, int rank, const Call& call)
      : segment_(segment),
        sends_(call.signature.operation == Operation::kSend),
        peer_(call.signature.peer),
        from_(sends_ ? rank : peer_),
        to_(sends_ ? peer_ : rank),
        filled_(segment.AreaOf(from_).filled_for[to_]),
        emptied_(segment.AreaOf(to_).emptied_from[from_]),
        rest_((sends_ ? call.to : call.from)[peer_]) {}

 private:
  void Start(size_t longest) override {
    if (sends_ && longest > 0 && filled_.Get() == 0) segment_.ReservePairRing(from_, to_);
  }

  Progress Advance() override {
    if (rest_.empty()) return Progress::kDone;
    if (Awaits(peer_)) return Progress::kNone;
    Counter& own = sends_ ? filled_ : emptied_;
    const Piece stretch = Slice(rest_, 0, kPairSlotSize);
    std::byte* const slot = segment_.PairSlot(from_, to_, own.Get());
    sends_ ? CopyPiece(slot, stretch) : CopyPiece(stretch.data(), {slot, stretch.size()});
    own.Set(own.Get() + 1);
    segment_.AreaOf(peer_).doorbell.Ring();
    rest_ = rest_.subspan(stretch.size());
    return rest_.empty() ? Progress::kDone : Progress::kSome;
  }

  bool Awaits(int /*rank*/) const override {
    return filled_.Get() - emptied_.Get() == (sends_ ? kSlotCount : 0);
  }

  const Segment& segment_;
  const bool sends_;
  const int peer_;
  const int from_;
  const int to_;
  Counter& filled_;
  Counter& emptied_;
  Piece rest_;
};

}  // namespace

std::unique_ptr<Transfer> PrepareSharedTransfer(const Segment& segment, int rank, const Call& call) {
  if (call.traits().is_paired) return std::make_unique<PairTransfer>(segment, rank, call);
  std::unique_ptr<Rounds> rounds;
  if (call.signature.operation == Operation::kAllReduce && call.to[0].size() > kSlotSize) {
    rounds = std::make_unique<SplitAllReduce>(segment, rank, call);
  } else {
    rounds = std::make_unique<DirectRounds>(segment, rank, call);
  }
  rounds->FillNext();
  return rounds;
}

}  // namespace foothill::hccl
