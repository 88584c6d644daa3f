// Fused attention.
#include "compute/attention/attention.h"

#include <string_view>
#include <utility>

#include "ops/core/cube.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace parameter {

struct MaskTypes {
  static constexpr DTypeSet kTypes = {DType::kBool, DType::kInt8, DType::kUInt8};
};
using OptionalAttentionMask = Optional<InputOf<MaskTypes>>;
using OptionalAnyTensor = Optional<AnyInput>;
using OptionalAnyResult = Optional<AnyOutput>;

}  // namespace parameter
namespace {

// Clients pass this or more as a token limit to mean that there is none.
constexpr int64_t kNoTokenLimit = 65535;

const Tensor& OnlyMember(const std::vector<Tensor>& list, const char* name) {
  if (list.size() != 1)
    Refuse("{} has {} tensors, but Foothill implements only a list of one", name, list.size());
  return list[0];
}

// As [batch, head, position, feature].
Tensor ByHeads(const Tensor& tensor, std::string_view input_layout, int64_t heads, const char* heads_name) {
  CheckRank(tensor, input_layout == "BSH" ? 3 : 4);
  Layout layout = tensor.layout;
  if (input_layout == "BSH") {
    if (layout.shape[2] % heads != 0)
      Refuse("the last axis of {} is no multiple of {}, which is {}", tensor, heads_name, heads);
    const int64_t size = layout.shape[2] / heads;
    layout = {Shape::Of({layout.shape[0], layout.shape[1], heads, size}),
              {layout.strides[0], layout.strides[1], heads > 1 ? size * layout.strides[2] : 0,
               size > 1 ? layout.strides[2] : 0}};
  }
  if (input_layout != "BNSD") {
    std::swap(layout.shape.dims[1], layout.shape.dims[2]);
    std::swap(layout.strides[1], layout.strides[2]);
  }
  if (layout.shape[1] != heads)
    Refuse("{} has {} heads in layout {}, but {} is {}", tensor, layout.shape[1], input_layout, heads_name,
           heads);
  if (layout.shape[3] < 1 || layout.shape[3] > compute::kMaxHeadSize)
    Refuse("{} has heads of size {}, but the size must be from 1 to {}", tensor, layout.shape[3],
           compute::kMaxHeadSize);
  return tensor.With(layout);
}

// A bias or mask with the shape of the scores. It may have spare queries and keys, and rank 3 has no head
// axis.
Tensor OverScores(const Tensor& tensor, const Shape& scores) {
  Layout layout = (tensor.rank() == 3 ? tensor.WithUnitAxis(1) : tensor).layout;
  for (int back = 1; back <= std::min(layout.shape.rank, 2); ++back) {
    int64_t& extent = layout.shape.dims[layout.shape.rank - back];
    extent = std::min(extent, scores[scores.rank - back]);
  }
  if (!BroadcastsTo(layout.shape, scores))
    Refuse("{} does not broadcast to the shape of the scores, {}", tensor, scores);
  return tensor.With(layout).BroadcastTo(scores);
}

void CheckMode(const char* name, int64_t value, int64_t highest) {
  if (value < 0 || value > highest)
    Refuse("{} is {}, but Foothill implements only {}{}", name, value, highest > 0 ? "0 to " : "", highest);
}

void CheckNoLimit(const char* name, int64_t limit, int64_t positions) {
  if (limit < std::min(positions - 1, kNoTokenLimit)) {
    Refuse("{} is {}, but Foothill does not implement token limits; pass {} or more, and use attenMask", name,
           limit, kNoTokenLimit);
  }
}

// The tensors are by heads.
void PlanAttention(Planner& planner, const Tensor& query, const Tensor& key, const Tensor& value,
                   const std::optional<Tensor>& bias, const std::optional<Tensor>& mask, const Tensor& out,
                   float scale) {
  const Shape& queries = query.shape();
  const int64_t keys = key.shape()[2];
  const Shape key_shape = Shape::Of({queries[0], key.shape()[1], keys, queries[3]});
  const Shape value_shape = Shape::Of({queries[0], key.shape()[1], keys, value.shape()[3]});
  const auto check = [](const Tensor& tensor, const Shape& shape, bool may_share_batch) {
    Shape given = tensor.shape();
    if (may_share_batch && given[0] == 1) given.dims[0] = shape[0];
    if (given != shape) {
      Refuse("as [batch, head, position, feature] {} has shape {}, but must have {}", tensor.name,
             tensor.shape(), shape);
    }
  };
  check(key, key_shape, true);
  check(value, value_shape, true);
  check(out, Shape::Of({queries[0], queries[1], queries[2], value_shape[3]}), false);
  SmallVector<Operand, 6> operands;
  operands.push_back(out.As(Access::kWrite));
  operands.push_back(query.As(Access::kRead));
  operands.push_back(key.BroadcastTo(key_shape).As(Access::kRead));
  operands.push_back(value.BroadcastTo(value_shape).As(Access::kRead));
  const Shape scores = Shape::Of({queries[0], queries[1], queries[2], keys});
  if (bias) operands.push_back(OverScores(*bias, scores).As(Access::kRead));
  if (mask) operands.push_back(OverScores(*mask, scores).As(Access::kRead));
  if (out.IsEmpty()) return;
  planner.AddStep(
      operands, ProductCost(key, value, out, 2 * keys),
      [scale, has_bias = bias.has_value(), has_mask = mask.has_value()](std::span<const View> views) {
        compute::Attention({views[0], views[1], views[2], views[3], has_bias ? &views[4] : nullptr,
                            has_mask ? &views.back() : nullptr},
                           scale);
      });
}

}  // namespace

FOOTHILL_OPERATOR(FusedInferAttentionScoreV2,
                  (.header = "fused_infer_attention_score_v2", .dtypes = kHalfTypes,
                   .summary = "attentionOut = softmax(scaleValue * query @ key^T + pseShift) @ value, "
                              "without the keys that attenMask hides"),
                  (Input, query), (InputList, key), (InputList, value), (OptionalInput, pseShift),
                  (OptionalAttentionMask, attenMask), (OptionalIntArray, actualSeqLengths),
                  (OptionalIntArray, actualSeqLengthsKv), (OptionalAnyTensor, deqScale1),
                  (OptionalAnyTensor, quantScale1), (OptionalAnyTensor, deqScale2),
                  (OptionalAnyTensor, quantScale2), (OptionalAnyTensor, quantOffset2),
                  (OptionalAnyTensor, antiquantScale), (OptionalAnyTensor, antiquantOffset),
                  (OptionalAnyTensor, blockTable), (OptionalAnyTensor, queryPaddingSize),
                  (OptionalAnyTensor, kvPaddingSize), (OptionalAnyTensor, keyAntiquantScale),
                  (OptionalAnyTensor, keyAntiquantOffset), (OptionalAnyTensor, valueAntiquantScale),
                  (OptionalAnyTensor, valueAntiquantOffset), (OptionalAnyTensor, keySharedPrefix),
                  (OptionalAnyTensor, valueSharedPrefix), (OptionalIntArray, actualSharedPrefixLen),
                  (Int64, numHeads), (Double, scaleValue), (Int64, preTokens), (Int64, nextTokens),
                  (Text, inputLayout), (Int64, numKeyValueHeads), (Int64, sparseMode), (Int64, innerPrecise),
                  (Int64, blockSize), (Int64, antiquantMode), (Flag, softmaxLseFlag),
                  (Int64, keyAntiquantMode), (Int64, valueAntiquantMode), (Output, attentionOut),
                  (OptionalAnyResult, softmaxLse)) {
  RefuseIfGiven({deqScale1, quantScale1, deqScale2, quantScale2, quantOffset2, antiquantScale,
                 antiquantOffset, blockTable, queryPaddingSize, kvPaddingSize, keyAntiquantScale,
                 keyAntiquantOffset, valueAntiquantScale, valueAntiquantOffset, keySharedPrefix,
                 valueSharedPrefix});
  for (const auto& [name, lengths] :
       {std::pair("actualSeqLengths", actualSeqLengths), std::pair("actualSeqLengthsKv", actualSeqLengthsKv),
        std::pair("actualSharedPrefixLen", actualSharedPrefixLen)}) {
    if (lengths && !lengths->empty())
      Refuse("{} is given, but Foothill does not implement it; pass null", name);
  }
  if (softmaxLseFlag) {
    Refuse("softmaxLseFlag is true, but Foothill does not compute {}",
           softmaxLse ? ToText(*softmaxLse) : "softmaxLse");
  }
  CheckMode("sparseMode", sparseMode, 1);
  CheckMode("innerPrecise", innerPrecise, 3);
  CheckMode("blockSize", blockSize, 0);
  CheckMode("antiquantMode", antiquantMode, 0);
  CheckMode("keyAntiquantMode", keyAntiquantMode, 0);
  CheckMode("valueAntiquantMode", valueAntiquantMode, 0);
  if (inputLayout != "BSND" && inputLayout != "BNSD" && inputLayout != "BSH")
    Refuse("inputLayout is \"{}\", but Foothill implements only BSND, BNSD and BSH", inputLayout);
  const int64_t key_heads = numKeyValueHeads == 0 ? numHeads : numKeyValueHeads;
  if (numHeads < 1 || key_heads < 1 || numHeads % key_heads != 0) {
    Refuse(
        "numHeads is {} and numKeyValueHeads is {}, but the first must be a positive multiple of the second",
        numHeads, numKeyValueHeads);
  }
  const Tensor queries = ByHeads(query, inputLayout, numHeads, "numHeads");
  const Tensor keys = ByHeads(OnlyMember(key, "key"), inputLayout, key_heads, "numKeyValueHeads");
  const Tensor values = ByHeads(OnlyMember(value, "value"), inputLayout, key_heads, "numKeyValueHeads");
  CheckSameDType(query, {&keys, &values, pseShift ? &*pseShift : nullptr, &attentionOut});
  if (sparseMode == 0) {
    CheckNoLimit("preTokens", preTokens, queries.shape()[2]);
    CheckNoLimit("nextTokens", nextTokens, keys.shape()[2]);
  }
  CheckWritable(attentionOut);
  PlanAttention(planner, queries, keys, values, pseShift, attenMask,
                ByHeads(attentionOut, inputLayout, numHeads, "numHeads"), static_cast<float>(scaleValue));
}

}  // namespace foothill
