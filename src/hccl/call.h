// One rank's part in a collective, a send or a receive.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/types/view.h"
#include "hccl/hccl_types.h"

namespace foothill::hccl {

inline constexpr int kMaxRanks = 64;

using RankSet = std::bitset<kMaxRanks>;
inline RankSet FirstRanks(int count) { return RankSet().set() >> (kMaxRanks - count); }
// "rank 2", "ranks 0, 3"
std::string RanksText(RankSet ranks);
// "rank 2 (process 12 on name)", or "rank 2" if the process is not known.
std::string RankText(int rank, const std::string& process);

enum class Operation : uint8_t {
  kAllReduce,
  kReduce,
  kReduceScatter,
  kReduceScatterV,
  kBroadcast,
  kScatter,
  kAllGather,
  kAllGatherV,
  kAlltoAll,
  kAlltoAllV,
  kBarrier,
  kSend,
  kRecv,
};

struct OperationTraits {
  const char* name;
  bool reduces = false;
  bool scatters = false;  // each rank is sent a piece of its own, and not the same as the others
  bool varies = false;    // it is a V form
  bool is_paired = false;
  const char* peer = nullptr;  // the argument that names a rank
};
const OperationTraits& TraitsOf(Operation operation);

// What the ranks of a call must agree on.
struct Signature {
  // Other ranks are told only so much of it.
  size_t UsedSize() const {
    return TraitsOf(operation).varies ? sizeof(Signature) : offsetof(Signature, sent);
  }

  uint64_t number = 0;  // from 1, among this rank's collectives, or its sends to or receives from this peer
  uint64_t count = 0;
  Operation operation{};
  DType dtype = DType::kUInt8;
  HcclReduceOp reduction = HCCL_REDUCE_SUM;
  int peer = 0;  // the root, or the other end
  // Of the V forms: the elements for each rank, and from each.
  std::array<uint64_t, kMaxRanks> sent{};
  std::array<uint64_t, kMaxRanks> received{};
};

// "HcclReduce(count 4, float32, sum, root 0)"
std::string CallText(const Signature& signature, int rank_count);

// Both throw unless the ranks have made calls that fit together, and show the calls. The first takes the
// collective of each rank, and returns the bytes of the longest piece.
size_t CheckAgreement(std::span<const Signature> signatures);
void CheckAgreement(const Signature& send, const Signature& receive);

using Piece = std::span<std::byte>;

inline ByteRange RangeOf(Piece piece) { return ByteRange::Of(piece.data(), piece.size()); }

// As much of these bytes as the piece has.
inline Piece Slice(Piece piece, size_t offset, size_t size) {
  offset = std::min(offset, piece.size());
  return piece.subspan(offset, std::min(size, piece.size() - offset));
}

// They may be the same bytes.
inline void CopyPiece(std::byte* to, Piece from) {
  if (!from.empty() && to != from.data()) std::memcpy(to, from.data(), from.size());
}

struct Call {
  const OperationTraits& traits() const { return TraitsOf(signature.operation); }
  // Of a send or a receive.
  std::optional<int> OnlyPeer() const {
    return traits().is_paired ? std::optional(signature.peer) : std::nullopt;
  }
  // Of a call that does not scatter: what it sends, if anything.
  Piece Contribution() const { return std::ranges::max(to, {}, &Piece::size); }

  Signature signature;
  // By rank, this one too: what goes there, and where that rank's data goes. A reduction has the same place
  // for all. Where a piece of each overlap, they start at the same byte.
  std::vector<Piece> to;
  std::vector<Piece> from;
};

}  // namespace foothill::hccl
