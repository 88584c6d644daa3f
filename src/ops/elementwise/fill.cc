// Operators that set every element to one value.
#include "ops/core/builders.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

// The vendor sends these to its AI Core or its AI CPU, by chip. One loop serves both lists here.
constexpr DTypeSet kOnesOnAiCore = {DType::kFloat32, DType::kFloat16, DType::kBFloat16, DType::kInt32,
                                    DType::kInt8,    DType::kUInt8,   DType::kBool};
constexpr DTypeSet kOnesOnAiCpu =
    kComplexTypes | DTypeSet{DType::kBool, DType::kInt16, DType::kUInt16, DType::kInt64, DType::kFloat64};

}  // namespace

FOOTHILL_OPERATOR(InplaceOne,
                  (.header = "ones", .dtypes = kOnesOnAiCore | kOnesOnAiCpu, .summary = "self = 1",
                   .formats = Formats::kNd),
                  (InPlace, self)) {
  Fill(planner, self, Scalar::Of(1));
}

FOOTHILL_OPERATOR(InplaceZero, (.header = "zero", .dtypes = kAllTypes, .summary = "self = 0"),
                  (InPlace, self)) {
  Fill(planner, self, Scalar::Of(0));
}

FOOTHILL_OPERATOR(InplaceFillScalar,
                  (.header = "fill_scalar", .dtypes = kAllTypes,
                   .summary = "self = value; a float is converted as by aclnnCast"),
                  (InPlace, self), (Number, value)) {
  Fill(planner, self, FillValue(value, self.dtype));
}

FOOTHILL_OPERATOR(InplaceFillTensor,
                  (.header = "fill_tensor", .dtypes = kAllTypes,
                   .summary = "self = the one element of value, converted as by aclnnCast"),
                  (InPlace, self), (Input, value)) {
  planner.AddCopy(self.With(self.layout.WithoutRepeats()), Conformed(value, {}, "a number has"));
}

}  // namespace foothill
