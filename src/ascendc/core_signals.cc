#include "ascendc/core_signals.h"

#include "base/util/text.h"

namespace foothill::ascendc {
namespace {

using Mode = CoreFlag::Mode;

constexpr size_t kMostWaiting = size_t{1} << 20;

struct Cores {
  int64_t begin;
  int64_t end;
};

// A flag is raised for all of the second when all of the first have set it.
std::pair<Cores, Cores> PartiesOf(const CoreCounts& counts, Mode mode, int64_t core) {
  const int64_t block = counts.BlockOf(core);
  const Cores vectors = {block * counts.vectors_per_block, (block + 1) * counts.vectors_per_block};
  const Cores cube = {counts.vectors() + block, counts.vectors() + block + 1};
  if (mode == Mode::kVectorsOfABlock) return {vectors, vectors};
  if (mode == Mode::kCubeAndVectors)
    return counts.IsCube(core) ? std::pair(cube, vectors) : std::pair(vectors, cube);
  const Cores kind =
      counts.IsCube(core) ? Cores{counts.vectors(), counts.size()} : Cores{0, counts.vectors()};
  return {kind, kind};
}

template <class Map>
auto PopFront(Map& queues, const typename Map::key_type& key) {
  const auto queue = queues.find(key);
  auto front = std::move(queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) queues.erase(queue);
  return front;
}

}  // namespace

std::string ToText(const CoreFlag& flag) {
  if (flag.id == kGroupBarrierId) return "a GroupBarrier";
  if (flag.id == kSharedMatmulId && flag.mode != Mode::kNamedCore)
    return "the Matmul that both vector cores share";
  return flag.mode == Mode::kNamedCore ? Format("event {} of block {}", flag.id, flag.named_core)
                                       : Format("cross-core flag {}", flag.id);
}

CoreSignals::Receiver CoreSignals::ReceiverOf(int64_t core, const CoreFlag& flag) {
  const bool is_named = flag.mode == Mode::kNamedCore;
  return {is_named, flag.id, is_named ? flag.named_core : core};
}

bool CoreSignals::Post(const CoreFlag& flag, const SignalOrigin& origin) {
  const std::lock_guard lock(mutex_);
  if (flag.mode == Mode::kNamedCore) {
    raised_[ReceiverOf(origin.core, flag)].push_back({origin});
  } else {
    posted_[{flag.mode, flag.id, origin.core}].push_back(origin);
  }
  return ++count_ <= kMostWaiting;
}

void CoreSignals::Deliver(const CoreCounts& counts) {
  for (auto entry = posted_.begin(); entry != posted_.end();) {
    const Setter key = entry->first;
    const auto [mode, id, first] = key;
    const auto [setters, receivers] = PartiesOf(counts, mode, first);
    int64_t missing = first == setters.begin ? first : setters.end + 1;
    while (missing < setters.end && posted_.contains({mode, id, missing})) ++missing;
    if (missing != setters.end) {
      ++entry;
      continue;
    }
    std::vector<SignalOrigin> origins;
    for (int64_t core = setters.begin; core < setters.end; ++core)
      origins.push_back(PopFront(posted_, {mode, id, core}));
    for (int64_t core = receivers.begin; core < receivers.end; ++core)
      raised_[{false, id, core}].push_back(origins);
    count_ += (receivers.end - receivers.begin) - std::ssize(origins);
    entry = posted_.lower_bound(key);
  }
}

std::vector<SignalOrigin> CoreSignals::Take(int64_t core, const CoreFlag& flag) {
  const Receiver receiver = ReceiverOf(core, flag);
  if (!raised_.contains(receiver)) return {};
  --count_;
  return PopFront(raised_, receiver);
}

std::optional<std::pair<SignalOrigin, int>> CoreSignals::FindUnmatched() const {
  if (!posted_.empty())
    return std::pair(posted_.begin()->second.front(), std::get<1>(posted_.begin()->first));
  if (raised_.empty() || std::get<0>(raised_.begin()->first)) return std::nullopt;
  return std::pair(raised_.begin()->second.front()[0], std::get<1>(raised_.begin()->first));
}

}  // namespace foothill::ascendc
