// Sorting and selecting within the rows of a real view. NaN is the largest value, and equal elements keep
// their order.
#pragma once

#include <cstdint>

#include "base/types/view.h"
#include "compute/core/row_matrix.h"

namespace foothill::compute {

enum class Ranking : uint8_t {
  kAscending,
  kDescending,
  kMedian,           // the lower median alone, or the first NaN
  kMedianOfNumbers,  // the same, but NaN only if there is nothing else
  kNth,              // just the element that `nth` others come before
};

// The outputs have the shape of `x`, but on `axes` only room for as many of the first elements as are wanted.
// They are not empty and share no memory with `x`. One may be null.
void RankRows(const View* values, const View* positions, const View& x, AxisSet axes, Ranking ranking,
              int64_t nth = 0);

}  // namespace foothill::compute
