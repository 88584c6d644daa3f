// Flags between the cores of a launch. They are posted as cores run, and delivered between rounds.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "ascendc/core_counts.h"
#include "base/debug/call_site.h"

namespace foothill::ascendc {

struct CoreFlag {
  // The first three have the numbers of CrossCoreSetFlag. A wait for any of them takes a flag of any of them.
  enum class Mode : uint8_t { kAllOfAKind, kVectorsOfABlock, kCubeAndVectors, kNamedCore };

  Mode mode;
  int id;
  int64_t named_core = 0;  // of IBSet and IBWait
};

// The ids of flags that the library sets for itself. The second has a place in its workspace for a core's
// name.
inline constexpr int kSharedMatmulId = 16;
inline constexpr int kGroupBarrierId = INT32_MIN;

// "cross-core flag 3"
std::string ToText(const CoreFlag& flag);

// One setting of a flag: the core, and how many it had set before.
struct SignalOrigin {
  int64_t core;
  uint32_t number;
  const CallSite* site;
};

class CoreSignals {
 public:
  // From any thread. False if far too many are waiting.
  bool Post(const CoreFlag& flag, const SignalOrigin& origin);

  // The rest is called between rounds.

  void Deliver(const CoreCounts& counts);
  // The settings that have raised the flag for this core; none if it is not raised.
  std::vector<SignalOrigin> Take(int64_t core, const CoreFlag& flag);
  // A cross-core flag that no core has waited for, and its id.
  std::optional<std::pair<SignalOrigin, int>> FindUnmatched() const;

 private:
  using Setter = std::tuple<CoreFlag::Mode, int, int64_t>;  // with the id and the core
  using Receiver = std::tuple<bool, int, int64_t>;  // whether the core is a named one, the id, the core

  static Receiver ReceiverOf(int64_t core, const CoreFlag& flag);

  std::mutex mutex_;
  size_t count_ = 0;
  // Neither has an empty entry.
  std::map<Setter, std::deque<SignalOrigin>> posted_;
  std::map<Receiver, std::deque<std::vector<SignalOrigin>>> raised_;
};

}  // namespace foothill::ascendc
