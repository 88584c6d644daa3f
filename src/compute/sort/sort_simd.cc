// Ranks short rows by comparing every pair of keys, which needs no branch and no shuffle.
#include "compute/sort/sort_kernels.h"

#include <algorithm>

#include "base/util/integer.h"
#include "compute/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

template <class Key>
void CountRanks(Key* ranks, Key* keys, int64_t count) {
  const hn::ScalableTag<Key> d;
  constexpr int64_t kStep = kLanes<Key>;
  static_assert(kMaxCountedRow % (2 * kStep) == 0);
  std::fill(keys + count, keys + RoundUp(count, 2 * kStep), 0);
  for (int64_t first = 0; first < count; first += 2 * kStep) {
    const auto left = hn::LoadU(d, keys + first);
    const auto right = hn::LoadU(d, keys + first + kStep);
    auto left_ranks = hn::Zero(d);
    auto right_ranks = hn::Zero(d);
    for (int64_t index = 0; index < count; ++index) {
      const auto other = hn::Set(d, keys[index]);
      left_ranks = hn::Sub(left_ranks, hn::VecFromMask(d, hn::Lt(other, left)));
      right_ranks = hn::Sub(right_ranks, hn::VecFromMask(d, hn::Lt(other, right)));
    }
    hn::StoreU(left_ranks, d, ranks + first);
    hn::StoreU(right_ranks, d, ranks + first + kStep);
  }
}

}  // namespace

constinit const SortKernels kSortKernels = {&CountRanks<uint32_t>, &CountRanks<uint64_t>,
                                            std::clamp<int64_t>(16 * kLanes<uint32_t>, 64, kMaxCountedRow)};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
