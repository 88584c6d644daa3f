// Sets of addresses.
#pragma once

#include <map>
#include <optional>

#include "base/types/view.h"
#include "base/util/function_ref.h"
#include "base/util/integer.h"

namespace foothill::check {

// Ranges that touch become one.
class RangeSet {
 public:
  bool empty() const { return begins_.empty(); }
  size_t size() const { return begins_.size(); }
  void Clear() { begins_.clear(); }

  void Add(ByteRange range);
  void Remove(ByteRange range);

  // The first member that ends after `address`.
  std::optional<ByteRange> FirstAfter(uintptr_t address) const {
    const auto found = begins_.upper_bound(address);
    return found != begins_.end() ? std::optional(ByteRange{found->second, found->first}) : std::nullopt;
  }

  bool Intersects(ByteRange range) const {
    const std::optional<ByteRange> member = FirstAfter(range.begin);
    return member && member->begin < range.end;
  }

  bool Covers(ByteRange range) const {
    const std::optional<ByteRange> member = FirstAfter(range.begin);
    return member && member->Contains(range);
  }

  // The widest range around this one that has no member. This one must have none.
  ByteRange GapAround(ByteRange range) const;

  // The parts of members that lie in `range`, in order. `visit` may change the set.
  template <class Visit>
  void ForEachIn(ByteRange range, const Visit& visit) const {
    while (range.begin < range.end) {
      const std::optional<ByteRange> member = FirstAfter(range.begin);
      if (!member || member->begin >= range.end) return;
      visit(member->Common(range));
      range.begin = member->end;
    }
  }

  // The parts of `range` that no member has, in order.
  template <class Visit>
  void ForEachGapIn(ByteRange range, const Visit& visit) const {
    ForEachIn(range, [&](ByteRange member) {
      if (range.begin < member.begin) visit(ByteRange{range.begin, member.begin});
      range.begin = member.end;
    });
    if (range.begin < range.end) visit(range);
  }

  template <class Visit>
  void ForEach(const Visit& visit) const {
    for (const auto& [end, begin] : begins_) visit(ByteRange{begin, end});
  }

 private:
  using Map = std::map<uintptr_t, uintptr_t>;

  void MoveEnd(Map::iterator member, uintptr_t end);

  Map begins_;  // by end
};

// The first bytes that two sorted lists share.
std::optional<ByteRange> FindCommon(std::span<const ByteRange> a, std::span<const ByteRange> b);

// The smallest range of whole units that has these bytes.
inline ByteRange RoundedOut(ByteRange bytes, size_t unit) {
  return {RoundDown(bytes.begin, unit), RoundUp(bytes.end, unit)};
}

// The last few ranges that have passed a slow test.
class RecentRanges {
 public:
  bool Contain(ByteRange range) const {
    for (size_t index = 0; index < std::min(count_, ranges_.size()); ++index) {
      if (ranges_[index].Contains(range)) return true;
    }
    return false;
  }
  void Add(ByteRange range) { ranges_[count_++ % ranges_.size()] = range; }
  void Clear() { count_ = 0; }

 private:
  std::array<ByteRange, 12> ranges_;
  size_t count_ = 0;
};

}  // namespace foothill::check
