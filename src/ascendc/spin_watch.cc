#include "ascendc/spin_watch.h"

#include <algorithm>
#include <thread>

namespace foothill::ascendc {
namespace {

// In rounds. A block that polls n flags in turn comes back within n.
constexpr size_t kLongestCycle = 128;
constexpr auto kFirstPause = std::chrono::milliseconds(2);
constexpr auto kLongestPause = std::chrono::seconds(1);
constexpr auto kNap = std::chrono::microseconds(200);

}  // namespace

void SpinWatch::NoteProgress() {
  idle_since_.reset();
  is_probing_ = false;
  states_.clear();
  stall_.reset();
}

bool SpinWatch::NoteIdleRound(FunctionRef<uint64_t()> fingerprint) {
  const Clock::time_point now = Clock::now();
  if (!idle_since_) {
    idle_since_ = now;
    next_probe_ = now + kFirstPause;
  }
  if (!is_probing_) {
    is_probing_ = now >= next_probe_;
    return false;
  }
  if (const uint64_t state = fingerprint(); std::ranges::count(states_, state) == 0) {
    stall_.reset();
    states_.push_back(state);
    if (states_.size() <= kLongestCycle) return false;
    // Probes get rarer, so that they cost a long reader next to nothing.
    is_probing_ = false;
    states_.clear();
    next_probe_ = now + std::min<Clock::duration>(now - *idle_since_, kLongestPause);
    return false;
  }
  if (!stall_) {
    stall_.emplace();
    last_hope_ = now;
  }
  if (!stall_->IsHopeless()) last_hope_ = now;
  std::this_thread::sleep_for(kNap);
  return now - last_hope_ > kPatience;
}

}  // namespace foothill::ascendc
