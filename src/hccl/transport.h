// How one rank reaches the others: through shared memory, or over the network. Nothing here waits for their
// calls.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "hccl/call.h"
#include "hccl/doorbell.h"
#include "hccl/message.h"

namespace foothill::hccl {

// A place for a rank's notices, in which each replaces the one before. Calls take turns in two, since a rank
// can be one call ahead of a reader, and no more.
struct Topic {
  static constexpr int kLargeCount = 3;
  static constexpr size_t kLargeSize = 4096;
  static constexpr size_t kSmallSize = 48;

  static constexpr int CountFor(int rank_count) { return kLargeCount + 4 * rank_count; }
  static Topic OfStatus() { return {0}; }
  static Topic Of(Operation operation, int peer, uint64_t number) {
    const int turn = static_cast<int>(number % 2);
    if (!TraitsOf(operation).is_paired) return {1 + turn};
    return {kLargeCount + 4 * peer + (operation == Operation::kSend ? 0 : 2) + turn};
  }
  static Topic Of(const Signature& call) { return Of(call.operation, call.peer, call.number); }

  int index;
};

enum class Progress : uint8_t { kNone, kSome, kDone };

// Moves the data of one call. Once it is destroyed, the call's memory is not touched again.
class Transfer {
 public:
  virtual ~Transfer() = default;

  // The ranks have agreed on the call, whose longest piece on any rank has so many bytes.
  virtual void Start(size_t longest) = 0;
  // After that. The doorbell rings when there may be more to do.
  virtual Progress Advance() = 0;
  // Whether that depends on a rank of the call now.
  virtual bool Awaits(int rank) const = 0;
};

// Transfers and the doorbell are for one thread at a time, and so is each topic that is posted.
class Transport {
 public:
  Transport(int own_rank, int rank_count) : rank(own_rank), size(rank_count) {}
  virtual ~Transport() = default;

  // For one reader, or for all. It rings their doorbells.
  virtual void Post(Topic topic, std::span<const std::byte> notice, std::optional<int> reader) = 0;
  // Fills the start of `notice`. False if the writer has posted nothing there, or is just posting.
  virtual bool Read(int writer, Topic topic, std::span<std::byte> notice) const = 0;
  // The same for a reader that will not come again. It gives a writer that is just posting a moment to
  // finish.
  virtual bool ReadSettled(int writer, Topic topic, std::span<std::byte> notice) const {
    return Read(writer, topic, notice);
  }
  // False once the rank's process has ended, or it has let go of its transport. All it posted can be read
  // then.
  virtual bool IsPresent(int other) const = 0;
  // Whether a rank that lives may count as absent.
  virtual bool CanLoseTouch() const { return false; }
  virtual Doorbell& doorbell() = 0;

  // Before the ranks have compared their calls. Collectives run one at a time, and so do the sends to one
  // rank, and the receives from one. `call` must outlive the result.
  virtual std::unique_ptr<Transfer> Prepare(const Call& call) = 0;

  const int rank;
  const int size;
};

}  // namespace foothill::hccl
