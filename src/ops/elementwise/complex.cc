// Between complex numbers and their parts.
#include "ops/elementwise/complex.h"

namespace foothill {

FOOTHILL_OPERATOR(Complex, (.header = "complex", .dtypes = kFloatTypes, .summary = "out = real + i * imag"),
                  (Input, real), (Input, imag), (AnyOutput, out)) {
  Pointwise(loops::FromParts).Plan(planner, {real, imag}, out);
}

FOOTHILL_OPERATOR(Polar, (.header = "polar", .dtypes = kFloatTypes, .summary = "out = abs * exp(i * angle)"),
                  (Input, abs), (Input, angle), (AnyOutput, out)) {
  Pointwise(loops::Polar).Plan(planner, {abs, angle}, out);
}

FOOTHILL_OPERATOR(AngleV2,
                  (.header = "angle_v2", .dtypes = kArithmeticTypes,
                   .summary = "out = the argument of self, from -pi to pi"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Angle).Plan(planner, {self}, out);
}

}  // namespace foothill
