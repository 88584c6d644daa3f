#pragma once

#include <cstdint>
#include <vector>

#include "base/types/view.h"

namespace foothill::compute {

// Groups of equal slices along an axis. A slice with a NaN equals no other.
struct SliceGroups {
  std::vector<int64_t> firsts;  // the position of a slice of each group
  std::vector<int64_t> counts;
  std::vector<int64_t> group_of_slice;
};

// `x` is real, and may be empty only on `axis`. With `sorts` the groups are in lexicographic order, with NaN
// last. Without, only neighbours form a group.
SliceGroups GroupEqualSlices(const View& x, int axis, bool sorts);

}  // namespace foothill::compute
