// More loops of two operands, described as in loops.h.
#pragma once

#include "compute/elementwise/loops.h"

namespace foothill::compute::loops {

// math_simd.cc
Loops LogAddExp2;

// library_loops.cc
Loops Gcd;
Loops LeftShift, RightShift;  // a, any number of bits. A negative one counts as more than `a` has

}  // namespace foothill::compute::loops
