#pragma once

#include "base/types/scalar.h"
#include "base/types/view.h"

namespace foothill::compute {

// out[i] = start + i * step, for an `out` of rank 1 that is not empty. Both scalars are int64 or both
// float64, and the result is converted from that dtype.
void FillSequence(const View& out, const Scalar& start, const Scalar& step);

// The line `out` gets each position of the line `counts` as often as the count there. Either may be empty.
// Throws a fault, having written nothing, unless the counts add up to its length.
void FillRepeatedPositions(const View& out, const View& counts);

// The line `out`, which is not empty, gets the positions of windows that have `size` elements and start
// `step` apart.
void FillWindowPositions(const View& out, int64_t size, int64_t step);

}  // namespace foothill::compute
