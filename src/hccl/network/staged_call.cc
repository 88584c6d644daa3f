#include "hccl/network/staged_call.h"

#include <numeric>

#include "base/util/error.h"
#include "hccl/combine.h"

namespace foothill::hccl {
namespace {

// Of all pieces that go one way.
constexpr size_t kMostStaged = 4 * kMiB;

// How many pieces the buffer holds for each way.
size_t PieceCountOf(const Call& call) {
  const Operation operation = call.signature.operation;
  const bool gathers = operation == Operation::kAllGather || operation == Operation::kAllGatherV;
  return gathers || call.traits().scatters ? call.to.size() : 1;
}

}  // namespace

StagedCall::StagedCall(std::shared_ptr<Engine> engine, int rank, Call call, size_t longest)
    : engine_(std::move(engine)),
      rank_(rank),
      call_(std::move(call)),
      longest_(longest),
      step_(std::min(longest, RoundDown<size_t>(kMostStaged / PieceCountOf(call_), kMaxElementSize))),
      buffer_(AllocateBuffer(step_ * PieceCountOf(call_) * (call_.traits().scatters ? 2 : 1))) {}

void StagedCall::Run() {
  for (; offset_ < longest_; offset_ += step_) MoveStretch();
}

// All that a stretch sends is packed before any of it is written, so a call can work in place.
void StagedCall::MoveStretch() {
  const Stretches sent = StretchesOf(call_.to);
  const Stretches received = StretchesOf(call_.from);
  const int peer = call_.signature.peer;
  std::byte* const start = buffer_.get();
  switch (call_.signature.operation) {
    case Operation::kAllReduce:
    case Operation::kReduce:
    case Operation::kReduceScatter:
    case Operation::kReduceScatterV:
      Reduce(sent, received);
      break;
    case Operation::kBroadcast:
      engine_->Broadcast(
          peer == rank_ ? Pack({&sent.pieces[peer], 1}, start) : Piece(start, received.sizes[peer]), peer);
      Unpack(received.pieces, start);
      break;
    case Operation::kAllGather:
    case Operation::kAllGatherV:
      Pack({&sent.pieces[rank_], 1},
           start + std::reduce(received.sizes.begin(), received.sizes.begin() + rank_));
      engine_->AllGather(start, received.sizes);
      Unpack(received.pieces, start);
      break;
    case Operation::kScatter:
    case Operation::kAlltoAll:
    case Operation::kAlltoAllV: {
      std::byte* const incoming = start + Pack(sent.pieces, start).size();
      engine_->AllToAll(start, sent.sizes, incoming, received.sizes);
      Unpack(received.pieces, incoming);
      break;
    }
    case Operation::kSend:
      engine_->Send(Pack(sent.pieces, start), peer);
      break;
    case Operation::kRecv:
      engine_->Receive({start, received.sizes[peer]}, peer);
      Unpack(received.pieces, start);
      break;
    case Operation::kBarrier:  // agreeing on it was all
      break;
  }
}

void StagedCall::Reduce(const Stretches& sent, const Stretches& received) {
  const Signature& signature = call_.signature;
  const size_t element_size = SizeOf(signature.dtype);
  const Engine::Reduction reduction = {
      element_size, [&](void* out, const void* a, const void* b, size_t count) {
        Combine(signature, static_cast<std::byte*>(out), static_cast<const std::byte*>(a),
                static_cast<const std::byte*>(b), count * element_size);
      }};
  std::byte* result = buffer_.get();
  if (call_.traits().scatters) {
    // Gloo's reduce-scatter is not in all its releases.
    std::byte* piece = Pack(sent.pieces, buffer_.get()).data();
    for (int root = 0; root < std::ssize(sent.sizes); piece += sent.sizes[root++]) {
      if (sent.sizes[root] > 0) engine_->Reduce({piece, sent.sizes[root]}, reduction, root);
      if (root == rank_) result = piece;
    }
  } else {
    const Piece values = Pack({&sent.pieces[signature.peer], 1}, buffer_.get());
    signature.operation == Operation::kReduce ? engine_->Reduce(values, reduction, signature.peer)
                                              : engine_->AllReduce(values, reduction);
  }
  Unpack({&received.pieces[rank_], 1}, result);
}

void StagedCall::Abandon() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
}

StagedCall::Stretches StagedCall::StretchesOf(const std::vector<Piece>& pieces) const {
  Stretches stretches;
  for (const Piece piece : pieces) {
    stretches.pieces.push_back(Slice(piece, offset_, step_));
    stretches.sizes.push_back(stretches.pieces.back().size());
  }
  return stretches;
}

Piece StagedCall::Pack(std::span<const Piece> pieces, std::byte* to) {
  const auto lock = LockMemory();
  size_t size = 0;
  for (const Piece piece : pieces) CopyPiece(to + std::exchange(size, size + piece.size()), piece);
  return {to, size};
}

void StagedCall::Unpack(std::span<const Piece> pieces, std::byte* from) {
  const auto lock = LockMemory();
  for (const Piece piece : pieces)
    CopyPiece(piece.data(), {std::exchange(from, from + piece.size()), piece.size()});
}

std::unique_lock<std::mutex> StagedCall::LockMemory() {
  std::unique_lock lock(mutex_);
  if (is_abandoned_) Fail(HCCL_E_NETWORK, "the call was given up");
  return lock;
}

}  // namespace foothill::hccl
