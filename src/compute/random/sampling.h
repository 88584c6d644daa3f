// Random choices among positions. No output is empty.
#pragma once

#include "compute/random/philox.h"

namespace foothill::compute {

// `out` is a dense line of int64, and gets its own positions in a random order.
void FillPermutation(const View& out, RandomStream stream);

// `weights` is [rows, categories] of a float dtype, and `out` is [rows, samples]. It throws a fault, having
// written nothing, if a weight is negative or not finite, or a row has only zeros. Without replacement,
// categories of weight 0 come last, in their order.
void SampleCategories(const View& out, const View& weights, bool replaces, RandomStream stream);

// `out` is dense bool, and gets as many bits of the dense line `bits`, the lowest of each byte first.
void UnpackBits(const View& out, const View& bits);

}  // namespace foothill::compute
