// Element-wise loops of complex numbers, described as in loops.h. They compute in complex128. Sums, products,
// quotients and equality are among the loops of real numbers.
#pragma once

#include "compute/elementwise/loops.h"

namespace foothill::compute::loops {

Loops ComplexAbs, ComplexNeg, ComplexSign, ComplexReciprocal, ComplexSqrt, ComplexRsqrt, ComplexPow;
Loops ComplexExp, ComplexExp2, ComplexExpm1, ComplexLog, ComplexLog2, ComplexLog10, ComplexLog1p;
Loops ComplexSin, ComplexCos, ComplexTan, ComplexAsin, ComplexAcos, ComplexAtan, ComplexSinc;
Loops ComplexSinh, ComplexCosh, ComplexTanh, ComplexAsinh, ComplexAcosh, ComplexAtanh, ComplexSigmoid;
Loops ComplexSigmoidBackward, ComplexTanhBackward;  // grad, the result
Loops ComplexIsFinite;
Loops ComplexIsClose;    // a, b; rtol, atol, equal_nan
Loops Angle;             // of a real number too
Loops FromParts, Polar;  // two real numbers

}  // namespace foothill::compute::loops
