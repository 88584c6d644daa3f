// Operators of one tensor, on each member of a list. An output list may be an input list.
#include "compute/elementwise/elementwise.h"
#include "ops/core/foreach.h"
#include "ops/elementwise/complex.h"
#include "ops/optim/update_step.h"

namespace foothill {

FrontEnd<Tensor> FrontEndOfInplaceZero;
FrontEnd<Tensor, Tensor> FrontEndOfInplaceCopy;
FrontEnd<Tensor, ScalarArgument, std::span<const int64_t>, bool, Tensor> FrontEndOfNorm;

namespace {

// It fails with `code` if `mode` is none of them.
loops::Loops& RoundOffLoops(double mode, int code) {
  if (mode == 1) return loops::Round;
  if (mode == 2) return loops::Floor;
  if (mode == 3) return loops::Ceil;
  if (mode == 5) return loops::Trunc;
  if (mode == 7) return loops::Frac;
  Fail(code, "roundMode is {}, but must be 1 (to even), 2 (down), 3 (up), 5 (toward 0) or 7 (the fraction)",
       mode);
}

void PlanRoundOff(Planner& planner, const Tensor& x, const Tensor& mode, const Tensor& out) {
  UpdateStep step(x);
  const UpdateStep::ReadPlace result = step.Writes(out);
  const UpdateStep::ReadPlace input = step.Reads(x);
  const UpdateStep::ReadPlace chosen = step.ReadsNumber(mode);
  step.Add(planner, [=](UpdateStep::Views views) {
    const compute::LoopFamily& family =
        RoundOffLoops(chosen.NumberIn(views), ACL_ERROR_RT_AICORE_EXCEPTION)();
    const View& values = input.In(views);
    compute::Map(family.uniform[WidenedDType(values.dtype)], {&result.In(views), 1}, {&values, 1}, {});
  });
}

}  // namespace

#define FOOTHILL_FOREACH_UNARY(Name, Operator, file, types)                                               \
  FrontEnd<Tensor, Tensor> FrontEndOf##Operator;                                                          \
  FOOTHILL_OPERATOR(Name, (.header = file, .dtypes = types, .summary = "out[i] = " #Operator " of x[i]"), \
                    (InputList, x), (OutputList, out)) {                                                  \
    Foreach(planner, FrontEndOf##Operator, x, out);                                                       \
  }                                                                                                       \
  static_assert(true)

FOOTHILL_FOREACH_UNARY(ForeachAbs, Abs, "foreach_abs", kNumberTypes);
FOOTHILL_FOREACH_UNARY(ForeachNeg, Neg, "foreach_neg", kSignedSumTypes);
FOOTHILL_FOREACH_UNARY(ForeachSign, Sign, "foreach_sign", kNumberTypes);
FOOTHILL_FOREACH_UNARY(ForeachReciprocal, Reciprocal, "foreach_reciprocal", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachSqrt, Sqrt, "foreach_sqrt", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachExp, Exp, "foreach_exp", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachExpm1, Expm1, "foreach_expm1", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachLog, Log, "foreach_log", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachLog2, Log2, "foreach_log2", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachLog10, Log10, "foreach_log10", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachLog1p, Log1p, "foreach_log1p", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachErf, Erf, "foreach_erf", kFloatTypes);
FOOTHILL_FOREACH_UNARY(ForeachErfc, Erfc, "foreach_erfc", kFloatTypes);
FOOTHILL_FOREACH_UNARY(ForeachSin, Sin, "foreach_sin", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachCos, Cos, "foreach_cos", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachTan, Tan, "foreach_tan", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachAsin, Asin, "foreach_asin", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachAcos, Acos, "foreach_acos", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachAtan, Atan, "foreach_atan", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachSinh, Sinh, "foreach_sinh", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachCosh, Cosh, "foreach_cosh", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachTanh, Tanh, "foreach_tanh", kInexactTypes);
FOOTHILL_FOREACH_UNARY(ForeachSigmoid, Sigmoid, "foreach_sigmoid", kInexactTypes);

FOOTHILL_OPERATOR(
    ForeachRoundOffNumberV2,
    (.header = "foreach_round_off_number_v2", .dtypes = kFloatTypes,
     .summary = "out[i] = Round, Floor, Ceil, Trunc or Frac of x[i], for roundMode 1, 2, 3, 5 or 7"),
    (InputList, x), (Number, roundMode), (OutputList, out)) {
  const Pointwise rounding(RoundOffLoops(roundMode.As<double>(), ACLNN_ERR_PARAM_INVALID));
  Foreach(
      planner,
      [&](Planner& plan, const Tensor& each, const Tensor& result) { rounding.Plan(plan, {each}, result); },
      x, out);
}

FOOTHILL_OPERATOR(ForeachRoundOffNumber,
                  (.header = "foreach_round_off_number", .dtypes = kFloatTypes,
                   .summary = "ForeachRoundOffNumberV2, with roundMode in a tensor"),
                  (InputList, x), (AnyInput, roundMode), (OutputList, out)) {
  Foreach(planner, PlanRoundOff, x, roundMode, out);
}

FOOTHILL_OPERATOR(ForeachNorm,
                  (.header = "foreach_norm", .dtypes = kFloatTypes,
                   .summary = "out[i] = the p-norm of all of x[i]"),
                  (InputList, x), (Number, p), (OutputList, out)) {
  Foreach(planner, FrontEndOfNorm, x, p, std::span<const int64_t>(), /*keepDim=*/false, out);
}

FOOTHILL_OPERATOR(ForeachCopy,
                  (.header = "foreach_copy", .dtypes = kAllTypes,
                   .summary = "out[i] = x[i], broadcast and converted"),
                  (InputList, x), (OutputList, out)) {
  Foreach(planner, FrontEndOfInplaceCopy, out, x);
}

FOOTHILL_OPERATOR(ForeachZeroInplace,
                  (.header = "foreach_zero_inplace", .dtypes = kAllTypes, .summary = "x[i] = 0"),
                  (InPlaceList, x)) {
  Foreach(planner, FrontEndOfInplaceZero, x);
}

}  // namespace foothill
