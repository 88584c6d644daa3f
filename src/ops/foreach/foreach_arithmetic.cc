// Operators of two or three operands, on each member of some lists. An output list may be an input list.
#include "ops/core/builders.h"
#include "ops/core/foreach.h"
#include "ops/elementwise/complex.h"
#include "ops/optim/update_step.h"

namespace foothill {

FrontEnd<Tensor, Tensor, Tensor> FrontEndOfMul, FrontEndOfDiv, FrontEndOfPowTensorTensor, FrontEndOfMaximum,
    FrontEndOfMinimum;
FrontEnd<Tensor, ScalarArgument, Tensor> FrontEndOfMuls, FrontEndOfDivs, FrontEndOfPowTensorScalar,
    FrontEndOfClampMin, FrontEndOfClampMax;
FrontEnd<ScalarArgument, Tensor, Tensor> FrontEndOfPowScalarTensor;
FrontEnd<Tensor, Tensor, Tensor, Tensor> FrontEndOfLerp;
FrontEnd<Tensor, Tensor, ScalarArgument, Tensor> FrontEndOfAdd, FrontEndOfSub, FrontEndOfLerps;
FrontEnd<Tensor, ScalarArgument, ScalarArgument, Tensor> FrontEndOfAdds, FrontEndOfSubs;
FrontEnd<Tensor, Tensor, Tensor, ScalarArgument, Tensor> FrontEndOfAddcmul, FrontEndOfAddcdiv;

namespace {

ScalarArgument WholeFactor(int64_t value) { return {Scalar::Of(value), "a factor"}; }

template <auto kFrontEnd>
constexpr auto kWithAlphaOne = [](Planner& planner, const Tensor& x, const auto& other, const Tensor& out) {
  kFrontEnd(planner, x, other, WholeFactor(1), out);
};

template <auto kFrontEnd>
void WithValueInTensor(Planner& planner, const Tensor& x1, const Tensor& x2, const Tensor& x3,
                       const Tensor& value, const Tensor& out) {
  BroadcastShape(x2, x3);
  kFrontEnd(planner, x1, Mul(planner, x2, value), x3, WholeFactor(1), out);
}

// `scalars` has an element for each member of `list`.
ListArgument<Tensor> ElementsAsList(const Tensor& scalars, const ListArgument<Tensor>& list) {
  const Tensor line = Conformed(scalars, Shape::Of({std::ssize(list)}), "a number for each member takes");
  ListArgument<Tensor> elements;
  elements.name = scalars.name.parameter;
  for (int64_t index = 0; index < std::ssize(list); ++index)
    elements.push_back(AsOneNumber(line.Selected(0, index)));
  return elements;
}

}  // namespace

// Defines three operators: Name takes s in a tensor, NameV2 as a scalar, and NameList one for each member.
#define FOOTHILL_FOREACH_SCALAR(Name, file, types, formula, with_tensor, with_number)                      \
  FOOTHILL_OPERATOR(Name,                                                                                  \
                    (.header = file, .dtypes = types,                                                      \
                     .summary = "out[i] = " formula ", where s is the one element of scalar"),             \
                    (InputList, x), (AnyInput, scalar), (OutputList, out)) {                               \
    Foreach(planner, with_tensor, x, AsOneNumber(scalar), out);                                            \
  }                                                                                                        \
  FOOTHILL_OPERATOR(                                                                                       \
      Name##V2,                                                                                            \
      (.header = file "_v2", .dtypes = types, .summary = "out[i] = " formula ", where s is scalar"),       \
      (InputList, x), (Number, scalar), (OutputList, out)) {                                               \
    Foreach(planner, with_number, x, scalar, out);                                                         \
  }                                                                                                        \
  FOOTHILL_OPERATOR(                                                                                       \
      Name##List,                                                                                          \
      (.header = file "_list", .dtypes = types, .summary = "out[i] = " formula ", where s is scalars[i]"), \
      (InputList, x), (NumberList, scalars), (OutputList, out)) {                                          \
    Foreach(planner, with_number, x, scalars, out);                                                        \
  }                                                                                                        \
  static_assert(true)

#define FOOTHILL_FOREACH_LIST(Name, file, types, formula, front_end)                         \
  FOOTHILL_OPERATOR(Name, (.header = file, .dtypes = types, .summary = "out[i] = " formula), \
                    (InputList, x1), (InputList, x2), (OutputList, out)) {                   \
    Foreach(planner, front_end, x1, x2, out);                                                \
  }                                                                                          \
  static_assert(true)

FOOTHILL_FOREACH_SCALAR(ForeachAddScalar, "foreach_add_scalar", kArithmeticTypes, "x[i] + s",
                        kWithAlphaOne<FrontEndOfAdd>, kWithAlphaOne<FrontEndOfAdds>);
FOOTHILL_FOREACH_SCALAR(ForeachSubScalar, "foreach_sub_scalar", kSignedSumTypes, "x[i] - s",
                        kWithAlphaOne<FrontEndOfSub>, kWithAlphaOne<FrontEndOfSubs>);
FOOTHILL_FOREACH_SCALAR(ForeachMulScalar, "foreach_mul_scalar", kArithmeticTypes, "x[i] * s", FrontEndOfMul,
                        FrontEndOfMuls);
FOOTHILL_FOREACH_SCALAR(ForeachDivScalar, "foreach_div_scalar", kInexactTypes, "x[i] / s", FrontEndOfDiv,
                        FrontEndOfDivs);
FOOTHILL_FOREACH_SCALAR(ForeachPowScalar, "foreach_pow_scalar", kArithmeticTypes, "x[i] ^ s",
                        FrontEndOfPowTensorTensor, FrontEndOfPowTensorScalar);
FOOTHILL_FOREACH_SCALAR(ForeachMaximumScalar, "foreach_maximum_scalar", kRealTypes, "max(x[i], s)",
                        FrontEndOfMaximum, FrontEndOfClampMin);
FOOTHILL_FOREACH_SCALAR(ForeachMinimumScalar, "foreach_minimum_scalar", kRealTypes, "min(x[i], s)",
                        FrontEndOfMinimum, FrontEndOfClampMax);

FOOTHILL_FOREACH_LIST(ForeachMulList, "foreach_mul_list", kArithmeticTypes, "x1[i] * x2[i]", FrontEndOfMul);
FOOTHILL_FOREACH_LIST(ForeachDivList, "foreach_div_list", kInexactTypes, "x1[i] / x2[i]", FrontEndOfDiv);
FOOTHILL_FOREACH_LIST(ForeachPowList, "foreach_pow_list", kArithmeticTypes, "x1[i] ^ x2[i]",
                      FrontEndOfPowTensorTensor);
FOOTHILL_FOREACH_LIST(ForeachMaximumList, "foreach_maximum_list", kRealTypes, "max(x1[i], x2[i])",
                      FrontEndOfMaximum);
FOOTHILL_FOREACH_LIST(ForeachMinimumList, "foreach_minimum_list", kRealTypes, "min(x1[i], x2[i])",
                      FrontEndOfMinimum);

FOOTHILL_OPERATOR(ForeachAddListV2,
                  (.header = "foreach_add_list_v2", .dtypes = kArithmeticTypes,
                   .summary = "out[i] = x1[i] + alpha * x2[i]"),
                  (InputList, x1), (InputList, x2), (Number, alpha), (OutputList, out)) {
  Foreach(planner, FrontEndOfAdd, x1, x2, alpha, out);
}

FOOTHILL_OPERATOR(ForeachAddList,
                  (.header = "foreach_add_list", .dtypes = kSignedSumTypes,
                   .summary = "ForeachAddListV2, with alpha in a tensor"),
                  (InputList, x1), (InputList, x2), (AnyInput, alpha), (OutputList, out)) {
  Foreach(planner, FrontEndOfAddcmul, x1, AsOneNumber(alpha), x2, WholeFactor(1), out);
}

FOOTHILL_OPERATOR(ForeachSubListV2,
                  (.header = "foreach_sub_list_v2", .dtypes = kSignedSumTypes,
                   .summary = "out[i] = x1[i] - alpha * x2[i]"),
                  (InputList, x1), (InputList, x2), (Number, alpha), (OutputList, out)) {
  Foreach(planner, FrontEndOfSub, x1, x2, alpha, out);
}

FOOTHILL_OPERATOR(ForeachSubList,
                  (.header = "foreach_sub_list", .dtypes = kSignedSumTypes,
                   .summary = "ForeachSubListV2, with alpha in a tensor"),
                  (InputList, x1), (InputList, x2), (AnyInput, alpha), (OutputList, out)) {
  Foreach(planner, FrontEndOfAddcmul, x1, AsOneNumber(alpha), x2, WholeFactor(-1), out);
}

FOOTHILL_OPERATOR(ForeachAddcmulScalarV2,
                  (.header = "foreach_addcmul_scalar_v2", .dtypes = kSignedSumTypes,
                   .summary = "out[i] = x1[i] + scalar * x2[i] * x3[i]"),
                  (InputList, x1), (InputList, x2), (InputList, x3), (Number, scalar), (OutputList, out)) {
  Foreach(planner, FrontEndOfAddcmul, x1, x2, x3, scalar, out);
}

FOOTHILL_OPERATOR(ForeachAddcmulScalar,
                  (.header = "foreach_addcmul_scalar", .dtypes = kSignedSumTypes,
                   .summary = "ForeachAddcmulScalarV2, with scalar in a tensor"),
                  (InputList, x1), (InputList, x2), (InputList, x3), (AnyInput, scalar), (OutputList, out)) {
  Foreach(planner, WithValueInTensor<FrontEndOfAddcmul>, x1, x2, x3, AsOneNumber(scalar), out);
}

FOOTHILL_OPERATOR(ForeachAddcmulScalarList,
                  (.header = "foreach_addcmul_scalar_list", .dtypes = kSignedSumTypes,
                   .summary = "out[i] = x1[i] + scalars[i] * x2[i] * x3[i]; scalars is a tensor"),
                  (InputList, x1), (InputList, x2), (InputList, x3), (AnyInput, scalars), (OutputList, out)) {
  Foreach(planner, WithValueInTensor<FrontEndOfAddcmul>, x1, x2, x3, ElementsAsList(scalars, x1), out);
}

FOOTHILL_OPERATOR(ForeachAddcdivScalarV2,
                  (.header = "foreach_addcdiv_scalar_v2", .dtypes = kInexactTypes,
                   .summary = "out[i] = x1[i] + scalar * x2[i] / x3[i]"),
                  (InputList, x1), (InputList, x2), (InputList, x3), (Number, scalar), (OutputList, out)) {
  Foreach(planner, FrontEndOfAddcdiv, x1, x2, x3, scalar, out);
}

FOOTHILL_OPERATOR(ForeachAddcdivScalar,
                  (.header = "foreach_addcdiv_scalar", .dtypes = kInexactTypes,
                   .summary = "ForeachAddcdivScalarV2, with scalar in a tensor"),
                  (InputList, x1), (InputList, x2), (InputList, x3), (AnyInput, scalar), (OutputList, out)) {
  Foreach(planner, WithValueInTensor<FrontEndOfAddcdiv>, x1, x2, x3, AsOneNumber(scalar), out);
}

FOOTHILL_OPERATOR(ForeachAddcdivScalarList,
                  (.header = "foreach_addcdiv_scalar_list", .dtypes = kInexactTypes,
                   .summary = "out[i] = x1[i] + scalars[i] * x2[i] / x3[i]; scalars is a tensor"),
                  (InputList, x1), (InputList, x2), (InputList, x3), (AnyInput, scalars), (OutputList, out)) {
  Foreach(planner, WithValueInTensor<FrontEndOfAddcdiv>, x1, x2, x3, ElementsAsList(scalars, x1), out);
}

FOOTHILL_OPERATOR(ForeachLerpList,
                  (.header = "foreach_lerp_list", .dtypes = kInexactTypes,
                   .summary = "out[i] = x1[i] + weight[i] * (x2[i] - x1[i])"),
                  (InputList, x1), (InputList, x2), (InputList, weight), (OutputList, out)) {
  Foreach(planner, FrontEndOfLerp, x1, x2, weight, out);
}

FOOTHILL_OPERATOR(ForeachLerpScalar,
                  (.header = "foreach_lerp_scalar", .dtypes = kInexactTypes,
                   .summary = "out[i] = x1[i] + weight * (x2[i] - x1[i])"),
                  (InputList, x1), (InputList, x2), (Number, weight), (OutputList, out)) {
  Foreach(planner, FrontEndOfLerps, x1, x2, weight, out);
}

FOOTHILL_OPERATOR(ForeachPowScalarAndTensor,
                  (.header = "foreach_pow_scalar_and_tensor", .dtypes = kArithmeticTypes,
                   .summary = "out[i] = scalar ^ x[i]"),
                  (Number, scalar), (InputList, x), (OutputList, out)) {
  Foreach(planner, FrontEndOfPowScalarTensor, scalar, x, out);
}

}  // namespace foothill
