// Bitwise operators. On bools they are the logical ones.
#include "ops/core/pointwise.h"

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

}  // namespace foothill
