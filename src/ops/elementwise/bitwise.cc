// Bitwise operators. On bools they are the logical ones.
#include "compute/elementwise/binary_loops.h"
#include "ops/core/pointwise.h"
#include "ops/core/scalar_range.h"

namespace foothill {

FOOTHILL_OPERATOR(BitwiseNot, (.header = "bitwise_not", .dtypes = kBitTypes, .summary = "out = ~self"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::BitwiseNot).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(BitwiseAndTensor,
                  (.header = "bitwise_and_tensor", .dtypes = kBitTypes, .summary = "out = self & other",
                   .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::BitwiseAnd).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(BitwiseAndScalar,
                  (.header = "bitwise_and_scalar", .dtypes = kBitTypes, .summary = "out = self & other",
                   .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  Pointwise(loops::BitwiseAnd).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(BitwiseOrTensor,
                  (.header = "bitwise_or_tensor", .dtypes = kBitTypes, .summary = "out = self | other"),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::BitwiseOr).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(BitwiseOrScalar,
                  (.header = "bitwise_or_scalar", .dtypes = kBitTypes, .summary = "out = self | other"),
                  (Input, self), (Number, other), (Output, out)) {
  Pointwise(loops::BitwiseOr).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(BitwiseXorTensor,
                  (.header = "bitwise_xor_tensor", .dtypes = kBitTypes, .summary = "out = self ^ other",
                   .in_place = true),
                  (Input, self), (Input, other), (Output, out)) {
  Pointwise(loops::BitwiseXor).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(BitwiseXorScalar,
                  (.header = "bitwise_xor_scalar", .dtypes = kBitTypes, .summary = "out = self ^ other",
                   .in_place = true),
                  (Input, self), (Number, other), (Output, out)) {
  Pointwise(loops::BitwiseXor).Plan(planner, {self, other}, out);
}

FOOTHILL_OPERATOR(LeftShift,
                  (.header = "left_shift", .dtypes = kIntegerTypes, .summary = "out = self << shiftBits"),
                  (Input, self), (Input, shiftBits), (Output, out)) {
  Pointwise(loops::LeftShift).Plan(planner, {self, shiftBits}, out);
}

FOOTHILL_OPERATOR(LeftShifts,
                  (.header = "left_shift", .dtypes = kIntegerTypes, .summary = "out = self << shiftBits"),
                  (Input, self), (Number, shiftBits), (Output, out)) {
  Pointwise(loops::LeftShift).Plan(planner, {self, InRange(shiftBits, ResultType({self, shiftBits}))}, out);
}

FOOTHILL_OPERATOR(RightShift,
                  (.header = "right_shift", .dtypes = kIntegerTypes,
                   .summary = "out = self >> shiftBits, which keeps the sign"),
                  (Input, self), (Input, shiftBits), (Output, out)) {
  Pointwise(loops::RightShift).Plan(planner, {self, shiftBits}, out);
}

}  // namespace foothill
