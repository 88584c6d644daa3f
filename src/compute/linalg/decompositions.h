// Decompositions of batches of matrices, computed in float64 with one thread for each matrix.
//
// The views have the same batch axes, and `a` is not empty. No input shares memory with an output. One that
// throws a fault names the first matrix that has it, and may have written the results of others.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// Of the lower triangle of `a`. It faults unless that is positive definite.
void Cholesky(const View& lower, const View& a);

// It faults if `a` is singular.
void Inverse(const View& out, const View& a);

// The outputs have matrices of one element.
void Slogdet(const View& sign, const View& logarithm, const View& a);

// The shapes of the outputs choose between the reduced and the complete form. `q` may be null.
void Qr(const View* q, const View& r, const View& a);

// a = u @ diag(s) @ v^T for float32 or narrower, with no more columns than rows. `s` has matrices of one
// column, and `u` and `v` may both be null. It faults if `a` has NaN or an infinity.
void Svd(const View& s, const View* u, const View* v, const View& a);

}  // namespace foothill::compute
