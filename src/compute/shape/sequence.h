#pragma once

#include "base/types/scalar.h"
#include "base/types/view.h"

namespace foothill::compute {

// out[i] = start + i * step, for an `out` of rank 1 that is not empty. Both scalars are int64 or both
// float64, and the result is converted from that dtype.
void FillSequence(const View& out, const Scalar& start, const Scalar& step);

}  // namespace foothill::compute
