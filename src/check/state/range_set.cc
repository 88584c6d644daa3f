#include "check/state/range_set.h"

#include <cstdlib>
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

bool ForEachRun(const View& view, int64_t limit, FunctionRef<void(ByteRange)> visit) {
  struct Axis {
    int64_t pitch;
    int64_t extent;
  };
  // Sorted by pitch.
  std::array<Axis, kMaxRank> axes{};
  int rank = 0;
  int64_t run = SizeOf(view.dtype);
  for (int axis = 0; axis < view.layout.shape.rank; ++axis) {
    if (view.layout.strides[axis] == 0) continue;
    axes[rank] = {std::abs(view.layout.strides[axis]) * run, view.layout.shape[axis]};
    for (int at = rank++; at > 0 && axes[at].pitch < axes[at - 1].pitch; --at)
      std::swap(axes[at], axes[at - 1]);
  }
  int first = 0;
  for (; first < rank && axes[first].pitch <= run; ++first)
    run += axes[first].pitch * (axes[first].extent - 1);
  int64_t count = 1;
  for (int axis = first; axis < rank; ++axis) {
    if (axes[axis].extent > limit / count) return false;
    count *= axes[axis].extent;
  }
  std::array<int64_t, kMaxRank> index{};
  uintptr_t begin = view.Bytes().begin;
  for (; count > 0; --count) {
    visit({begin, begin + run});
    for (int axis = first; axis < rank; ++axis) {
      begin += axes[axis].pitch;
      if (++index[axis] < axes[axis].extent) break;
      begin -= std::exchange(index[axis], 0) * axes[axis].pitch;
    }
  }
  return true;
}

}  // namespace foothill::check
