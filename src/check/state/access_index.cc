#include "check/state/access_index.h"

#include <algorithm>
#include <bit>

#include "base/types/overlap.h"
#include "runtime/observer.h"

namespace foothill::check {
namespace {

constexpr int64_t kMostVisitedRuns = 4096;

View ViewOf(ByteRange bytes) {
  return Touch::OfBytes("", reinterpret_cast<const void*>(bytes.begin), bytes.size(), false).view;
}

// Those that reach into `bytes`.
std::span<const ByteRange> RunsIn(std::span<const ByteRange> runs, ByteRange bytes) {
  return {std::ranges::upper_bound(runs, bytes.begin, {}, &ByteRange::end),
          std::ranges::lower_bound(runs, bytes.end, {}, &ByteRange::begin)};
}

uint64_t Mixed(uint64_t hash, uint64_t value) { return (hash + value) * 0x9E3779B97F4A7C15 + (hash >> 31); }

}  // namespace

StreamAccess StreamAccess::OfRuns(std::shared_ptr<Launch> launch, std::string name,
                                  std::vector<ByteRange> runs, bool writes) {
  const ByteRange bounds = {runs.front().begin, runs.back().end};
  return {std::move(launch),
          std::move(name),
          ViewOf(bounds),
          bounds,
          writes,
          runs.size() > 1 ? std::make_shared<std::vector<ByteRange>>(std::move(runs)) : nullptr};
}

std::optional<ByteRange> StreamAccess::FindCommon(const StreamAccess& other) const {
  if (!bytes.Intersects(other.bytes)) return std::nullopt;
  const ByteRange both = bytes.Common(other.bytes);
  if (!runs) {
    if (other.runs) return other.FindCommon(*this);
    return MayOverlap(view, other.view) ? std::optional(both) : std::nullopt;
  }
  if (other.runs) return check::FindCommon(RunsIn(*runs, both), RunsIn(*other.runs, both));
  for (const ByteRange& run : RunsIn(*runs, both)) {
    if (MayOverlap(ViewOf(run), other.view)) return run.Common(both);
  }
  return std::nullopt;
}

void StreamAccess::ForEachRun(FunctionRef<void(ByteRange)> visit) const {
  if (runs) {
    std::ranges::for_each(*runs, visit);
  } else if (!is_vague) {
    foothill::ForEachRun(view, kMostVisitedRuns, visit);
  }
}

AccessIndex::Key AccessIndex::KeyOf(const StreamAccess& access) {
  uint64_t shape = access.is_vague ? 1 : 0;
  const Layout& layout = access.view.layout;
  for (int axis = 0; axis < layout.shape.rank; ++axis)
    shape = Mixed(Mixed(shape, layout.shape[axis]), layout.strides[axis]);
  if (access.runs) {
    for (const ByteRange& run : *access.runs) shape = Mixed(Mixed(shape, run.begin), run.end);
  }
  return {access.bytes.begin, access.bytes.end, access.launch->position.at.chain->id, shape, access.writes};
}

AccessIndex::Shelf& AccessIndex::ShelfOf(const Key& key) {
  return shelves_[key.writes ? 1 : 0][(std::bit_width(key.end - key.begin) - 1) / kBitsPerShelf];
}

void AccessIndex::Add(StreamAccess access) {
  const Key key = KeyOf(access);
  const uint64_t number = access.launch->position.at.number;
  auto& of_chain = by_chain_[key.chain];
  const auto [entry, is_new] = ShelfOf(key).try_emplace(key, std::move(access));
  if (is_new) {
    of_chain.emplace_hint(of_chain.end(), number, key);
  } else if (const uint64_t earlier = entry->second.launch->position.at.number; earlier < number) {
    auto node = of_chain.extract({earlier, key});
    node.value().first = number;
    of_chain.insert(of_chain.end(), std::move(node));
    entry->second = std::move(access);  // NOLINT(bugprone-use-after-move): try_emplace has not taken it
  }
}

void AccessIndex::ForEachIn(ByteRange bytes, bool with_reads, Visit visit) const {
  for (const auto& shelves : std::span(shelves_).subspan(with_reads ? 0 : 1)) {
    for (int index = 0; index < kShelves; ++index) {
      const Shelf& shelf = shelves[index];
      if (shelf.empty()) continue;
      const uintptr_t longest = uintptr_t{1} << (kBitsPerShelf * (index + 1));
      for (auto entry = shelf.lower_bound({bytes.begin - std::min(bytes.begin, longest), 0, 0, 0, false});
           entry != shelf.end() && entry->first.begin < bytes.end; ++entry) {
        if (entry->first.end > bytes.begin) visit(entry->second);
      }
    }
  }
}

size_t AccessIndex::CountOn(const Chain& chain) const {
  const auto found = by_chain_.find(chain.id);
  return found != by_chain_.end() ? found->second.size() : 0;
}

void AccessIndex::DropUpTo(const Chain& chain, uint64_t number, Visit dropped) {
  const auto found = by_chain_.find(chain.id);
  if (found == by_chain_.end()) return;
  auto& of_chain = found->second;
  while (!of_chain.empty() && of_chain.begin()->first <= number) {
    const Key& key = of_chain.begin()->second;
    dropped(ShelfOf(key).extract(key).mapped());
    of_chain.erase(of_chain.begin());
  }
  if (of_chain.empty()) by_chain_.erase(found);
}

void AccessIndex::DropIn(ByteRange bytes) {
  std::vector<std::pair<uint64_t, Key>> doomed;
  ForEachIn(bytes, /*with_reads=*/true, [&](const StreamAccess& access) {
    doomed.emplace_back(access.launch->position.at.number, KeyOf(access));
  });
  for (const auto& entry : doomed) {
    const Key& key = entry.second;
    ShelfOf(key).erase(key);
    by_chain_[key.chain].erase(entry);
    if (by_chain_[key.chain].empty()) by_chain_.erase(key.chain);
  }
}

}  // namespace foothill::check
