#include "hccl/call.h"

#include <utility>

#include "base/util/error.h"

namespace foothill::hccl {
namespace {

// In the order of Operation.
constexpr auto kOperations = std::to_array<OperationTraits>({
    {.name = "HcclAllReduce", .reduces = true},
    {.name = "HcclReduce", .reduces = true, .peer = "root"},
    {.name = "HcclReduceScatter", .reduces = true, .scatters = true},
    {.name = "HcclReduceScatterV", .reduces = true, .scatters = true, .varies = true},
    {.name = "HcclBroadcast", .peer = "root"},
    {.name = "HcclScatter", .scatters = true, .peer = "root"},
    {.name = "HcclAllGather"},
    {.name = "HcclAllGatherV", .varies = true},
    {.name = "HcclAlltoAll", .scatters = true},
    {.name = "HcclAlltoAllV", .scatters = true, .varies = true},
    {.name = "HcclBarrier"},
    {.name = "HcclSend", .is_paired = true, .peer = "destRank"},
    {.name = "HcclRecv", .is_paired = true, .peer = "srcRank"},
});

// What the two disagree on, apart from the counts of V forms; null if nothing.
const char* FindDifference(const Signature& a, const Signature& b) {
  const bool is_paired = TraitsOf(a.operation).is_paired;
  if (!is_paired && a.operation != b.operation) return "the operation, or the order of their calls";
  if (a.count != b.count) return "the count";
  if (a.dtype != b.dtype) return "the type";
  if (a.reduction != b.reduction) return "the reduction";
  return !is_paired && a.peer != b.peer ? "the root" : nullptr;
}

// A line for each different call.
std::string CallsText(std::span<const Signature> signatures) {
  const int size = static_cast<int>(signatures.size());
  std::vector<std::pair<std::string, RankSet>> calls;
  for (int rank = 0; rank < size; ++rank) {
    const std::string text = CallText(signatures[rank], size);
    const auto same = std::ranges::find(calls, text, &std::pair<std::string, RankSet>::first);
    (same != calls.end() ? *same : calls.emplace_back(text, RankSet())).second.set(rank);
  }
  std::string lines;
  for (const auto& [text, ranks] : calls) lines += Format("\n  {}: {}", RanksText(ranks), text);
  return lines;
}

}  // namespace

std::string RanksText(RankSet ranks) {
  std::vector<int> members;
  for (int rank = 0; rank < kMaxRanks; ++rank) {
    if (ranks[rank]) members.push_back(rank);
  }
  return (members.size() == 1 ? "rank " : "ranks ") + Join(members);
}

std::string RankText(int rank, const std::string& process) {
  return process.empty() ? Format("rank {}", rank) : Format("rank {} ({})", rank, process);
}

const OperationTraits& TraitsOf(Operation operation) {
  return kOperations.at(static_cast<size_t>(operation));
}

std::string CallText(const Signature& signature, int rank_count) {
  constexpr std::array kReductions = {"sum", "prod", "max", "min"};
  const OperationTraits& traits = TraitsOf(signature.operation);
  if (signature.operation == Operation::kBarrier) return Format("{}()", traits.name);
  std::vector<std::string> parts = {
      traits.varies ? Format("sends [{}], receives [{}]", Join(std::span(signature.sent).first(rank_count)),
                             Join(std::span(signature.received).first(rank_count)))
                    : Format("count {}", signature.count),
      ToText(signature.dtype)};
  if (traits.reduces) parts.emplace_back(kReductions.at(signature.reduction));
  if (traits.peer != nullptr) parts.push_back(Format("{} {}", traits.peer, signature.peer));
  return Format("{}({})", traits.name, Join(parts));
}

size_t CheckAgreement(std::span<const Signature> signatures) {
  const Signature& first = signatures[0];
  const auto refuse = [&](const std::string& what) {
    Fail(HCCL_E_PARA, "in their collective {}, the ranks disagree on {}{}", first.number, what,
         CallsText(signatures));
  };
  for (const Signature& other : signatures) {
    if (const char* difference = FindDifference(first, other)) refuse(difference);
  }
  uint64_t longest = first.count;
  for (size_t from = 0; from < signatures.size() && TraitsOf(first.operation).varies; ++from) {
    for (size_t to = 0; to < signatures.size(); ++to) {
      const uint64_t sent = signatures[from].sent[to];
      const uint64_t received = signatures[to].received[from];
      if (sent != received)
        refuse(Format("a count: rank {} sends {} to rank {}, which expects {}", from, sent, to, received));
      longest = std::max(longest, sent);
    }
  }
  return longest * SizeOf(first.dtype);
}

void CheckAgreement(const Signature& send, const Signature& receive) {
  if (const char* difference = FindDifference(send, receive)) {
    Fail(HCCL_E_PARA,
         "in message {} from rank {} to rank {}, the two disagree on {}\n  rank {}: {}\n  rank {}: {}",
         send.number, receive.peer, send.peer, difference, receive.peer, CallText(send, 0), send.peer,
         CallText(receive, 0));
  }
}

}  // namespace foothill::hccl
