// Counting the values of a real view, which may be empty. No output shares memory with it.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// Writes the distinct values in rising order, and returns how many there are. Each NaN is one. `values` has
// the dtype of `x`; it and `counts` are lines with room for all elements. `inverse` has the shape of `x`, and
// gets each element's place among the values. The last two may be null.
int64_t ListDistinct(const View& values, const View* inverse, const View* counts, const View& x);

// `out` is a line of equal bins from `low` to `high`; the last includes its upper edge. Equal ends stand for
// the range of the data, and it throws a fault if that is not finite.
void Histogram(const View& out, const View& x, double low, double high);

// Element i of the line `out` gets the number of integers in `x` that equal i, or the float64 sum of their
// `weights`, which may be null. Throws a fault for an integer that has no such element.
void CountOccurrences(const View& out, const View& x, const View* weights);

}  // namespace foothill::compute
