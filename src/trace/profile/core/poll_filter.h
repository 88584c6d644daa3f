// A loop that waits for another core makes the same reads over and over, with nothing else in between. How
// often depends on this machine's threads, so only its first round is let through.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ascendc/observer.h"

namespace foothill::profile {

struct Line;

class PollFilter {
 public:
  // Gets what is let through, in order. The operation is null for a barrier.
  using Receiver = std::function<void(Line&, const ascendc::Operation*)>;

  explicit PollFilter(Receiver receiver) : receiver_(std::move(receiver)) {}

  void Add(Line& line, const ascendc::Operation* operation);
  // The core does something that no such loop does.
  void EndReads();

 private:
  struct Read {
    bool operator==(const Read&) const = default;

    Line* line;
    uintptr_t address;
    bool is_global;
    bool is_scalar;
  };

  bool StartRound(const Read& read);
  void ReleaseHeld();

  const Receiver receiver_;
  std::vector<Read> reads_;
  bool has_global_read_ = false;
  // While the reads from `round_` on seem to come again, they are held back. A whole round is dropped.
  size_t round_ = 0;
  std::vector<std::optional<ascendc::Operation>> held_;
};

}  // namespace foothill::profile
