#include "base/types/overlap.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/debug/dcheck.h"
#include "base/util/integer.h"

namespace foothill {
namespace {

// The sums of step * n over some terms, each n between 0 and its term's limit.
class BoundedSums {
 public:
  void Add(int64_t step, int64_t limit) {
    if (step == 0 || limit == 0) return;
    int at = 0;
    while (at < count_ && terms_[at].step > step) ++at;
    if (at < count_ && terms_[at].step == step) {
      terms_[at].limit += limit;
      return;
    }
    for (int later = count_++; later > at; --later) terms_[later] = terms_[later - 1];
    terms_[at] = {.step = step, .limit = limit};
  }

  void AddAxes(const View& view) {
    const int64_t size = SizeOf(view.dtype);
    for (int axis = 0; axis < view.layout.shape.rank; ++axis) {
      Add(std::abs(view.layout.strides[axis]) * size, view.layout.shape[axis] - 1);
    }
  }

  // Whether some sum may lie between `low` and `high`, both included.
  bool MayReach(int64_t low, int64_t high) {
    terms_[count_] = {};
    for (int at = count_ - 1; at >= 0; --at) {
      terms_[at].reach = terms_[at + 1].reach + terms_[at].step * terms_[at].limit;
      terms_[at].divisor = std::gcd(terms_[at + 1].divisor, terms_[at].step);
    }
    return Search(0, low, high);
  }

 private:
  struct Term {
    int64_t step = 0;
    int64_t limit = 0;
    int64_t reach = 0;    // the largest sum of this and the later terms
    int64_t divisor = 0;  // divides every such sum
  };

  bool Search(int at, int64_t low, int64_t high) {
    const Term& term = terms_[at];
    if (high < 0 || low > term.reach) return false;
    if (low <= 0) return true;
    if (RoundDown(high, term.divisor) < low) return false;
    const int64_t fewest = CeilDiv(std::max<int64_t>(low - terms_[at + 1].reach, 0), term.step);
    for (int64_t n = std::min(term.limit, high / term.step); n >= fewest; --n) {
      if (--budget_ < 0 || Search(at + 1, low - n * term.step, high - n * term.step)) return true;
    }
    return false;
  }

  std::array<Term, 2 * kMaxRank + 1> terms_;  // by falling step, then a sentinel
  int count_ = 0;
  int budget_ = 1024;
};

}  // namespace

bool MayOverlap(const View& a, const View& b) {
  const ByteRange a_bytes = a.Bytes();
  const ByteRange b_bytes = b.Bytes();
  if (!a_bytes.Intersects(b_bytes)) return false;
  // Count a's elements up from its first byte, and b's down from its last. Two of them share a byte when the
  // two counts cover the distance between those bytes, but for a part of each element.
  BoundedSums sums;
  sums.AddAxes(a);
  sums.AddAxes(b);
  const auto distance = static_cast<int64_t>(b_bytes.end - 1 - a_bytes.begin);
  return sums.MayReach(distance - (SizeOf(a.dtype) - 1) - (SizeOf(b.dtype) - 1), distance);
}

bool MayOverlapItself(const Layout& layout) {
  FOOTHILL_DCHECK(!layout.shape.IsEmpty());
  // No overlap if each axis steps past everything that the axes with smaller strides reach.
  for (int axis = 0; axis < layout.shape.rank; ++axis) {
    if (layout.shape[axis] == 1) continue;
    const int64_t step = std::abs(layout.strides[axis]);
    int64_t reach = 0;
    for (int other = 0; other < layout.shape.rank; ++other) {
      const int64_t other_step = std::abs(layout.strides[other]);
      if (other != axis && other_step <= step) reach += other_step * (layout.shape[other] - 1);
    }
    if (step <= reach) return true;
  }
  return false;
}

}  // namespace foothill
