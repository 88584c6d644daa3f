// The attention behind PyTorch's scaled_dot_product_attention.
#include "ops/attention/attention_plan.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/random/dropout.h"

namespace foothill {
namespace {

// The operator is told only how many heads the queries have.
int64_t CountKeyHeads(const Tensor& key, std::string_view layout, const Shape& queries) {
  CheckRank(key, static_cast<int>(layout.size()));
  const int64_t heads =
      layout.ends_with('H') ? key.shape()[2] / queries[3] : key.shape()[static_cast<int>(layout.find('N'))];
  if (heads < 1 || queries[1] % heads != 0)
    Refuse("{} has {} heads in layout {}, but that must divide headNum, {}", key, heads, layout, queries[1]);
  return heads;
}

Tensor RowStatistic(const Planner& planner, const Tensor& out, const Shape& queries) {
  planner.CheckDType(out.name, out.dtype, {DType::kFloat32});
  CheckShape(out, Shape::Of({queries[0], queries[1], queries[2], 8}), "8 copies for each query have");
  return out;
}

}  // namespace

FOOTHILL_OPERATOR(
    FlashAttentionScore,
    (.header = "flash_attention_score", .dtypes = kCubeTypes,
     .summary = "attentionOut = dropout(softmax(scaleValue * (query @ key^T + realShift))) @ value, "
                "without the keys that attenMask hides"),
    (Input, query), (Input, key), (Input, value), (OptionalInput, realShift), (OptionalAnyInput, dropMask),
    (OptionalAnyInput, paddingMask), (OptionalAttentionMask, attenMask), (OptionalIntArray, prefix),
    (Double, scaleValue), (Double, keepProb), (Int64, preTokens), (Int64, nextTokens), (Int64, headNum),
    (Text, inputLayout), (Int64, innerPrecise), (Int64, sparseMode), (AnyOutput, softmaxMaxOut),
    (AnyOutput, softmaxSumOut), (OptionalAnyOutput, softmaxOut), (Output, attentionOut)) {
  static_cast<void>(prefix);  // with sparseMode 5, the mask says the same
  RefuseIfGiven({paddingMask});
  if (softmaxOut && !softmaxOut->IsEmpty()) Refuse("{} is never written, so it must be empty", *softmaxOut);
  CheckMode("sparseMode", sparseMode, 5);
  CheckMode("innerPrecise", innerPrecise, 2);
  if (inputLayout != "BSH" && inputLayout != "SBH" && inputLayout != "BSND" && inputLayout != "BNSD")
    Refuse("inputLayout is \"{}\", but must be BSH, SBH, BSND or BNSD", inputLayout);
  if (headNum < 1) Refuse("headNum is {}, but must be positive", headNum);
  if (!(keepProb >= 0 && keepProb <= 1)) Refuse("keepProb is {}, but must be from 0 to 1", keepProb);
  CheckSameDType(query, {&key, &value, &attentionOut});
  const Tensor queries = ByHeads(query, inputLayout, headNum, "headNum");
  const int64_t key_heads = CountKeyHeads(key, inputLayout, queries.shape());
  AttentionPlan plan = {.out = ByHeads(attentionOut, inputLayout, headNum, "headNum"),
                        .query = queries,
                        .key = ByHeads(key, inputLayout, key_heads, "the number of key heads"),
                        .value = ByHeads(value, inputLayout, key_heads, "the number of key heads"),
                        .scale = static_cast<float>(scaleValue),
                        .peaks = RowStatistic(planner, softmaxMaxOut, queries.shape()),
                        .totals = RowStatistic(planner, softmaxSumOut, queries.shape())};
  if (realShift) {
    plan.bias = Mul(planner, realShift->With(realShift->layout.WithoutRepeats()), Scalar::Of(scaleValue));
    plan.bias->name = realShift->name;
  }
  if (attenMask) plan.SetMask(*attenMask, sparseMode == 5 ? 1 : sparseMode, preTokens, nextTokens);
  if (keepProb < 1) {
    if (!dropMask) Fail(ACLNN_ERR_PARAM_NULLPTR, "dropMask is null, but keepProb is {}", keepProb);
    plan.keep_bits = DropoutBits(planner, *dropMask, plan.ScoresShape().extents());
    plan.out_scale = keepProb > 0 ? static_cast<float>(1 / keepProb) : 0;
  }
  plan.AddStep(planner);
}

}  // namespace foothill
