#include "compute/index/host_lists.h"

#include <algorithm>

#include "acl/error_codes/rt_error_codes.h"
#include "base/util/error.h"

namespace foothill::compute {

std::vector<int64_t> ListIndices(const View& index, int64_t extent, NegativeIndex negative) {
  std::vector<int64_t> values = ReadList<int64_t>(index);
  const int64_t lowest = negative == NegativeIndex::kCountsFromEnd ? -extent : 0;
  for (int64_t& value : values) {
    if (value < lowest || value >= extent)
      FailIndex("index {} is out of the range [{}, {})", value, lowest, extent);
    if (value < 0) value += extent;
  }
  return values;
}

std::vector<int64_t> SortedDistinct(std::vector<int64_t> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace foothill::compute
