// Distances by the p-norm between points, which are the rows of float views. `p` is 0 or more, and may be
// infinite. No view is empty, and no output shares memory with an input.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// `a` is [..., n, d], `b` is [..., m, d] and `out` is [..., n, m], all with the same batch.
void CrossDistances(const View& out, const View& a, const View& b, double p);

// `x` is [n, d], and `out` has the part above the diagonal of its distances to itself, row by row.
void PairDistances(const View& out, const View& x, double p);

// The gradient of `a`, from that of CrossDistances.
void CrossDistancesBackward(const View& out, const View& grad, const View& a, const View& b,
                            const View& distances, double p);

}  // namespace foothill::compute
