// Maths functions of one tensor. Those that take integers and bools but give floats compute in float32.
#include <cmath>

#include "ops/core/pointwise.h"

namespace foothill {

FOOTHILL_OPERATOR(Abs, (.header = "abs", .dtypes = kNumberTypes, .summary = "out = |self|"), (Input, self),
                  (Output, out)) {
  Pointwise(loops::Abs).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Neg, (.header = "neg", .dtypes = kNumberTypes, .summary = "out = -self"), (Input, self),
                  (Output, out)) {
  Pointwise(loops::Neg).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Sign,
                  (.header = "sign", .dtypes = kNumberTypes,
                   .summary = "out = -1, 0 or 1 by the sign of self; 0 for NaN"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Sign).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Ceil, (.header = "ceil", .dtypes = kNumberTypes, .summary = "out = self, rounded up"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Ceil).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Floor,
                  (.header = "floor", .dtypes = kNumberTypes, .summary = "out = self, rounded down",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Floor).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Round,
                  (.header = "round", .dtypes = kNumberTypes,
                   .summary = "out = self, rounded to nearest, ties to even"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Round).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Trunc,
                  (.header = "trunc", .dtypes = kNumberTypes, .summary = "out = self, rounded toward 0"),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Trunc).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Frac,
                  (.header = "frac", .dtypes = kFloatTypes, .summary = "out = self - trunc(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Frac).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(RoundDecimals,
                  (.header = "round", .dtypes = kFloatTypes,
                   .summary = "out = self, rounded to that many decimals", .in_place = true),
                  (Input, self), (Int64, decimals), (Output, out)) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  Pointwise(loops::RoundDecimals).Plan(planner, {self, Scalar::Of(decimals < 0 ? -scale : scale)}, out);
}

FOOTHILL_OPERATOR(NanToNum,
                  (.header = "nan_to_num", .dtypes = kFloatTypes,
                   .summary = "out = self, with these values for NaN and the infinities", .in_place = true),
                  (Input, self), (Float, nan), (Float, posinf), (Float, neginf), (Output, out)) {
  Pointwise(loops::NanToNum)
      .With({Scalar::Of(nan), Scalar::Of(posinf), Scalar::Of(neginf)})
      .Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Reciprocal,
                  (.header = "reciprocal", .dtypes = kRealTypes, .summary = "out = reciprocal(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Reciprocal).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Sqrt,
                  (.header = "sqrt", .dtypes = kRealTypes, .summary = "out = sqrt(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Sqrt).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Rsqrt,
                  (.header = "rsqrt", .dtypes = kRealTypes, .summary = "out = rsqrt(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Rsqrt).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Exp,
                  (.header = "exp", .dtypes = kRealTypes, .summary = "out = exp(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Exp).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Exp2,
                  (.header = "exp2", .dtypes = kRealTypes, .summary = "out = exp2(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Exp2).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Expm1,
                  (.header = "expm1", .dtypes = kRealTypes, .summary = "out = expm1(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Expm1).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Log,
                  (.header = "log", .dtypes = kRealTypes, .summary = "out = log(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Log).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Log2,
                  (.header = "log2", .dtypes = kRealTypes, .summary = "out = log2(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Log2).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Log10,
                  (.header = "log10", .dtypes = kRealTypes, .summary = "out = log10(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Log10).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Log1p,
                  (.header = "log1p", .dtypes = kRealTypes, .summary = "out = log1p(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Log1p).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Erf,
                  (.header = "erf", .dtypes = kRealTypes, .summary = "out = erf(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Erf).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Erfc,
                  (.header = "erfc", .dtypes = kRealTypes, .summary = "out = erfc(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Erfc).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Erfinv,
                  (.header = "erfinv", .dtypes = kRealTypes, .summary = "out = erfinv(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Erfinv).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Sin,
                  (.header = "sin", .dtypes = kRealTypes, .summary = "out = sin(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Sin).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Cos,
                  (.header = "cos", .dtypes = kRealTypes, .summary = "out = cos(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Cos).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Tan,
                  (.header = "tan", .dtypes = kRealTypes, .summary = "out = tan(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Tan).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Asin,
                  (.header = "asin", .dtypes = kRealTypes, .summary = "out = asin(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Asin).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Acos,
                  (.header = "acos", .dtypes = kRealTypes, .summary = "out = acos(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Acos).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Atan,
                  (.header = "atan", .dtypes = kRealTypes, .summary = "out = atan(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Atan).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Sinh,
                  (.header = "sinh", .dtypes = kRealTypes, .summary = "out = sinh(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Sinh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Cosh,
                  (.header = "cosh", .dtypes = kRealTypes, .summary = "out = cosh(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Cosh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Tanh,
                  (.header = "tanh", .dtypes = kRealTypes, .summary = "out = tanh(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Tanh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Asinh,
                  (.header = "asinh", .dtypes = kRealTypes, .summary = "out = asinh(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Asinh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Acosh,
                  (.header = "acosh", .dtypes = kRealTypes, .summary = "out = acosh(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Acosh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Atanh,
                  (.header = "atanh", .dtypes = kRealTypes, .summary = "out = atanh(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Atanh).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Sinc,
                  (.header = "sinc", .dtypes = kRealTypes, .summary = "out = sinc(self)", .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Sinc).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Sigmoid,
                  (.header = "sigmoid", .dtypes = kRealTypes, .summary = "out = sigmoid(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Sigmoid).Plan(planner, {self}, out);
}

}  // namespace foothill
