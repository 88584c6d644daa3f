#include "check/state/range_set.h"

#include <utility>

namespace foothill::check {

void RangeSet::MoveEnd(Map::iterator member, uintptr_t end) {
  const auto next = std::next(member);
  auto node = begins_.extract(member);
  node.key() = end;
  begins_.insert(next, std::move(node));
}

void RangeSet::Add(ByteRange range) {
  if (range.begin >= range.end) return;
  auto member = begins_.lower_bound(range.begin);
  if (member == begins_.end() || member->second > range.end) {
    begins_.emplace_hint(member, range.end, range.begin);
    return;
  }
  range.begin = std::min(range.begin, member->second);
  while (std::next(member) != begins_.end() && std::next(member)->second <= range.end)
    member = begins_.erase(member);
  member->second = range.begin;
  if (member->first < range.end) MoveEnd(member, range.end);
}

void RangeSet::Remove(ByteRange range) {
  if (range.begin >= range.end) return;
  auto member = begins_.upper_bound(range.begin);
  while (member != begins_.end() && member->second < range.end) {
    const uintptr_t begin = member->second;
    if (member->first > range.end) {
      member->second = range.end;
      if (begin < range.begin) begins_.emplace_hint(member, range.begin, begin);
      return;
    }
    if (begin < range.begin) {
      MoveEnd(member++, range.begin);
    } else {
      member = begins_.erase(member);
    }
  }
}

ByteRange RangeSet::GapAround(ByteRange range) const {
  const auto next = begins_.upper_bound(range.begin);
  return {next != begins_.begin() ? std::prev(next)->first : 0,
          next != begins_.end() ? next->second : UINTPTR_MAX};
}

std::optional<ByteRange> FindCommon(std::span<const ByteRange> a, std::span<const ByteRange> b) {
  while (!a.empty() && !b.empty()) {
    if (a[0].Intersects(b[0])) return a[0].Common(b[0]);
    std::span<const ByteRange>& behind = a[0].end <= b[0].begin ? a : b;
    behind = behind.subspan(1);
  }
  return std::nullopt;
}

}  // namespace foothill::check
