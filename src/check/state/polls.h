// Recognises the reads by which a block waits for a flag in global memory.
#pragma once

#include <array>

#include "ascendc/observer.h"
#include "check/state/range_set.h"

namespace foothill::check {

inline constexpr size_t kCacheLine = 64;

// What one block has done that looks like polling. Its observer passes these events on.
class Polls {
 public:
  void OnAccess(const ascendc::Use& global);
  void OnCacheClean(const uint8_t* address, bool is_entire);
  void OnLongReading();

  // What it has read again and again, with no write to global memory between.
  const RangeSet& awaited() const { return awaited_; }
  // Those, and what it has read just after cleaning it from the cache, as a wait that is over at once does.
  const RangeSet& flags() const { return flags_; }

  void ForgetFlags() {
    awaited_.Clear();
    flags_.Clear();
  }

 private:
  std::array<ByteRange, 256> latest_reads_;  // a ring
  size_t read_count_ = 0;
  RangeSet awaited_;
  RangeSet flags_;
  ByteRange just_cleaned_;
};

}  // namespace foothill::check
