// What sort.cc shares with its loops in sort_simd.cc.
#pragma once

#include <cstdint>

#include "compute/core/per_isa.h"

namespace foothill::compute {

// A whole number of pairs of vectors, of any width.
inline constexpr int64_t kMaxCountedRow = 192;

struct SortKernels {
  // For each key, how many are less than it. Both arrays have room for kMaxCountedRow elements, and `keys`
  // is padded in place.
  void (*count_ranks_32)(uint32_t* ranks, uint32_t* keys, int64_t count);
  void (*count_ranks_64)(uint64_t* ranks, uint64_t* keys, int64_t count);
  // Up to here, comparing every pair is quicker than clearing and summing a radix sort's counts.
  int64_t longest_counted_row;
};

FOOTHILL_PER_ISA(SortKernels, SortKernels)

}  // namespace foothill::compute
