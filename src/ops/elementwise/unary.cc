// Maths functions of one tensor. Those that take integers and bools but give floats compute in float32.
#include <cmath>

#include "ops/core/builders.h"
#include "ops/elementwise/complex.h"

namespace foothill {

FOOTHILL_OPERATOR(Abs, (.header = "abs", .dtypes = kSignedSumTypes, .summary = "out = |self|"), (Input, self),
                  (Output, out)) {
  PlanRealOrComplex(planner, loops::Abs, loops::ComplexAbs, {self}, out);
}

FOOTHILL_OPERATOR(Neg, (.header = "neg", .dtypes = kSignedSumTypes, .summary = "out = -self"), (Input, self),
                  (Output, out)) {
  PlanRealOrComplex(planner, loops::Neg, loops::ComplexNeg, {self}, out);
}

FOOTHILL_OPERATOR(Sign,
                  (.header = "sign", .dtypes = kArithmeticTypes,
                   .summary = "out = self / |self|; 0 for 0 and for a real NaN"),
                  (Input, self), (Output, out)) {
  if (self.dtype == DType::kBool) return Store(planner, out, self);
  PlanRealOrComplex(planner, loops::Sign, loops::ComplexSign, {self}, out);
}

FOOTHILL_OPERATOR(Ceil,
                  (.header = "ceil", .dtypes = kNumberTypes, .summary = "out = self, rounded up",
                   .in_place = true),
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
                  (.header = "frac", .dtypes = kNumberTypes, .summary = "out = self - trunc(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  if (kIntegerTypes.Has(self.dtype)) {
    Pointwise(loops::Mul).Plan(planner, {self, Scalar::Of(0)}, out);
  } else {
    Pointwise(loops::Frac).Plan(planner, {self}, out);
  }
}

FOOTHILL_OPERATOR(RoundDecimals,
                  (.header = "round", .dtypes = kFloatTypes,
                   .summary = "out = self, rounded to that many decimals", .in_place = true),
                  (Input, self), (Int64, decimals), (Output, out)) {
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  Pointwise(loops::RoundDecimals).Plan(planner, {self, Scalar::Of(decimals < 0 ? -scale : scale)}, out);
}

FOOTHILL_OPERATOR(NanToNum,
                  (.header = "nan_to_num", .dtypes = kRealTypes,
                   .summary = "out = self, with these values for NaN and the infinities", .in_place = true),
                  (Input, self), (Float, nan), (Float, posinf), (Float, neginf), (Output, out)) {
  if (!kFloatTypes.Has(self.dtype)) return Store(planner, out, self);
  Pointwise(loops::NanToNum)
      .With({Scalar::Of(nan), Scalar::Of(posinf), Scalar::Of(neginf)})
      .Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(Reciprocal,
                  (.header = "reciprocal", .dtypes = kArithmeticTypes, .summary = "out = reciprocal(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Reciprocal, loops::ComplexReciprocal, {self}, out);
}

FOOTHILL_OPERATOR(Sqrt,
                  (.header = "sqrt", .dtypes = kArithmeticTypes, .summary = "out = sqrt(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Sqrt, loops::ComplexSqrt, {self}, out);
}

FOOTHILL_OPERATOR(Rsqrt,
                  (.header = "rsqrt", .dtypes = kArithmeticTypes, .summary = "out = rsqrt(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Rsqrt, loops::ComplexRsqrt, {self}, out);
}

FOOTHILL_OPERATOR(Exp,
                  (.header = "exp", .dtypes = kArithmeticTypes, .summary = "out = exp(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Exp, loops::ComplexExp, {self}, out);
}

FOOTHILL_OPERATOR(Exp2,
                  (.header = "exp2", .dtypes = kArithmeticTypes, .summary = "out = exp2(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Exp2, loops::ComplexExp2, {self}, out);
}

FOOTHILL_OPERATOR(Expm1,
                  (.header = "expm1", .dtypes = kArithmeticTypes, .summary = "out = expm1(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Expm1, loops::ComplexExpm1, {self}, out);
}

FOOTHILL_OPERATOR(Log,
                  (.header = "log", .dtypes = kArithmeticTypes, .summary = "out = log(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Log, loops::ComplexLog, {self}, out);
}

FOOTHILL_OPERATOR(Log2,
                  (.header = "log2", .dtypes = kArithmeticTypes, .summary = "out = log2(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Log2, loops::ComplexLog2, {self}, out);
}

FOOTHILL_OPERATOR(Log10,
                  (.header = "log10", .dtypes = kArithmeticTypes, .summary = "out = log10(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Log10, loops::ComplexLog10, {self}, out);
}

FOOTHILL_OPERATOR(Log1p,
                  (.header = "log1p", .dtypes = kArithmeticTypes, .summary = "out = log1p(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Log1p, loops::ComplexLog1p, {self}, out);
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
                  (.header = "sin", .dtypes = kArithmeticTypes, .summary = "out = sin(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Sin, loops::ComplexSin, {self}, out);
}

FOOTHILL_OPERATOR(Cos,
                  (.header = "cos", .dtypes = kArithmeticTypes, .summary = "out = cos(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Cos, loops::ComplexCos, {self}, out);
}

FOOTHILL_OPERATOR(Tan,
                  (.header = "tan", .dtypes = kArithmeticTypes, .summary = "out = tan(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Tan, loops::ComplexTan, {self}, out);
}

FOOTHILL_OPERATOR(Asin,
                  (.header = "asin", .dtypes = kArithmeticTypes, .summary = "out = asin(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Asin, loops::ComplexAsin, {self}, out);
}

FOOTHILL_OPERATOR(Acos,
                  (.header = "acos", .dtypes = kArithmeticTypes, .summary = "out = acos(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Acos, loops::ComplexAcos, {self}, out);
}

FOOTHILL_OPERATOR(Atan,
                  (.header = "atan", .dtypes = kArithmeticTypes, .summary = "out = atan(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Atan, loops::ComplexAtan, {self}, out);
}

FOOTHILL_OPERATOR(Sinh,
                  (.header = "sinh", .dtypes = kArithmeticTypes, .summary = "out = sinh(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Sinh, loops::ComplexSinh, {self}, out);
}

FOOTHILL_OPERATOR(Cosh,
                  (.header = "cosh", .dtypes = kArithmeticTypes, .summary = "out = cosh(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Cosh, loops::ComplexCosh, {self}, out);
}

FOOTHILL_OPERATOR(Tanh,
                  (.header = "tanh", .dtypes = kArithmeticTypes, .summary = "out = tanh(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Tanh, loops::ComplexTanh, {self}, out);
}

FOOTHILL_OPERATOR(Asinh,
                  (.header = "asinh", .dtypes = kArithmeticTypes, .summary = "out = asinh(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Asinh, loops::ComplexAsinh, {self}, out);
}

FOOTHILL_OPERATOR(Acosh,
                  (.header = "acosh", .dtypes = kArithmeticTypes, .summary = "out = acosh(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Acosh, loops::ComplexAcosh, {self}, out);
}

FOOTHILL_OPERATOR(Atanh,
                  (.header = "atanh", .dtypes = kArithmeticTypes, .summary = "out = atanh(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Atanh, loops::ComplexAtanh, {self}, out);
}

FOOTHILL_OPERATOR(Sinc,
                  (.header = "sinc", .dtypes = kArithmeticTypes, .summary = "out = sinc(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Sinc, loops::ComplexSinc, {self}, out);
}

FOOTHILL_OPERATOR(Sigmoid,
                  (.header = "sigmoid", .dtypes = kArithmeticTypes, .summary = "out = sigmoid(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  PlanRealOrComplex(planner, loops::Sigmoid, loops::ComplexSigmoid, {self}, out);
}

}  // namespace foothill
