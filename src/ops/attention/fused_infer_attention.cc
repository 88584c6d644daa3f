// The attention of inference servers: sequences of different lengths, and keys in pages.
#include <algorithm>
#include <array>

#include "ops/attention/attention_plan.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

using Lengths = std::span<const int64_t>;

// Before an underscore is the layout of the inputs, and after it that of the output.
constexpr auto kInferenceLayouts = std::to_array<std::string_view>(
    {"BSH", "BSND", "BNSD", "NSD", "TND", "NTD", "BNSD_BSND", "BSH_BNSD", "BSND_BNSD", "BSH_NBSD",
     "BSND_NBSD", "BNSD_NBSD", "TND_NTD", "NTD_TND"});

// Clients pass 65535 or more to mean that there is no limit.
int64_t TokenLimit(int64_t given) { return given >= 65535 ? INT64_MAX : given; }

// A paged cache is [block, position, all features] or [block, head, position, feature], whatever the layout.
Tensor CacheByHeads(const ListArgument<Tensor>& list, std::string_view layout, bool is_paged, int64_t heads) {
  if (list.size() != 1)
    Refuse("{} has {} tensors, but Foothill implements only a list of one", list.name, list.size());
  if (is_paged) CheckRankBetween(list[0], 3, 4);
  return ByHeads(list[0],
                 !is_paged             ? layout
                 : list[0].rank() == 3 ? "BSH"
                                       : "BNSD",
                 heads, "numKeyValueHeads");
}

// Of one batch, from a list of lengths. One length serves all, and none means all the room.
Stretch PaddedStretch(Lengths lengths, const char* name, size_t batch, int64_t room) {
  if (lengths.empty()) return {0, room};
  if (lengths.size() > 1 && batch >= lengths.size())
    Refuse("{} has {} values, but must have 1, or one for each sequence", name, lengths.size());
  const size_t at = lengths.size() > 1 ? batch : 0;
  if (lengths[at] < 0 || lengths[at] > room)
    Refuse("{}[{}] is {}, but must be from 0 to {}", name, at, lengths[at], room);
  return {0, lengths[at]};
}

void ListSequences(AttentionPlan& plan, bool is_packed, Lengths query_lengths, Lengths key_lengths) {
  if ((is_packed || plan.page_table) && key_lengths.empty())
    Refuse("actualSeqLengthsKv must be given with {}", is_packed ? "this layout" : "blockTable");
  if (is_packed && query_lengths.size() != key_lengths.size()) {
    Refuse(
        "actualSeqLengths has {} values and actualSeqLengthsKv {}, but in this layout each has one for each "
        "sequence",
        query_lengths.size(), key_lengths.size());
  }
  if ((query_lengths.empty() && key_lengths.empty()) || plan.query.IsEmpty()) return;
  const int64_t count = is_packed ? std::ssize(query_lengths) : plan.query.shape()[0];
  int64_t key_room = plan.key.shape()[2];
  if (plan.page_table) {
    if (plan.page_table->shape()[0] < count)
      Refuse("{} must have a row for each of the {} sequences", *plan.page_table, count);
    key_room = ExtentProduct(key_room, plan.page_table->shape()[1], "blockTable");
  }
  for (int64_t number = 0; number < count; ++number) {
    const Stretch queries = (is_packed ? PackedStretch : PaddedStretch)(query_lengths, "actualSeqLengths",
                                                                        number, plan.query.shape()[2]);
    const Stretch keys = (is_packed && !plan.page_table ? PackedStretch : PaddedStretch)(
        key_lengths, "actualSeqLengthsKv", number, key_room);
    plan.sequences.push_back({is_packed ? 0 : number, queries.first, queries.count, keys.first, keys.count});
  }
  if (!plan.page_table) return;
  const int64_t pages = CeilDiv(plan.ScoresShape()[3], plan.key.shape()[2]);
  plan.page_table = plan.page_table->Sliced(0, 0, count).Sliced(1, 0, pages);
}

void SetPageTable(const Planner& planner, AttentionPlan& plan, const Tensor& table, int64_t block_size) {
  planner.CheckDType(table.name, table.dtype, {DType::kInt32});
  CheckRank(table, 2);
  if (block_size < 1 || block_size != plan.key.shape()[2])
    Refuse("blockSize is {}, but must be positive and the length of key's blocks, {}", block_size,
           plan.key.shape()[2]);
  plan.page_table = table;
}

}  // namespace

FOOTHILL_OPERATOR(FusedInferAttentionScoreV2,
                  (.header = "fused_infer_attention_score_v2", .dtypes = kHalfTypes,
                   .summary = "attentionOut = softmax(scaleValue * query @ key^T + pseShift) @ value, "
                              "without the keys that attenMask hides"),
                  (Input, query), (InputList, key), (InputList, value), (OptionalInput, pseShift),
                  (OptionalAttentionMask, attenMask), (OptionalIntArray, actualSeqLengths),
                  (OptionalIntArray, actualSeqLengthsKv), (OptionalAnyInput, deqScale1),
                  (OptionalAnyInput, quantScale1), (OptionalAnyInput, deqScale2),
                  (OptionalAnyInput, quantScale2), (OptionalAnyInput, quantOffset2),
                  (OptionalAnyInput, antiquantScale), (OptionalAnyInput, antiquantOffset),
                  (OptionalAnyInput, blockTable), (OptionalAnyInput, queryPaddingSize),
                  (OptionalAnyInput, kvPaddingSize), (OptionalAnyInput, keyAntiquantScale),
                  (OptionalAnyInput, keyAntiquantOffset), (OptionalAnyInput, valueAntiquantScale),
                  (OptionalAnyInput, valueAntiquantOffset), (OptionalAnyInput, keySharedPrefix),
                  (OptionalAnyInput, valueSharedPrefix), (OptionalIntArray, actualSharedPrefixLen),
                  (Int64, numHeads), (Double, scaleValue), (Int64, preTokens), (Int64, nextTokens),
                  (Text, inputLayout), (Int64, numKeyValueHeads), (Int64, sparseMode), (Int64, innerPrecise),
                  (Int64, blockSize), (Int64, antiquantMode), (Flag, softmaxLseFlag),
                  (Int64, keyAntiquantMode), (Int64, valueAntiquantMode), (Output, attentionOut),
                  (OptionalAnyOutput, softmaxLse)) {
  RefuseIfGiven({deqScale1, quantScale1, deqScale2, quantScale2, quantOffset2, antiquantScale,
                 antiquantOffset, queryPaddingSize, kvPaddingSize, keyAntiquantScale, keyAntiquantOffset,
                 valueAntiquantScale, valueAntiquantOffset, keySharedPrefix, valueSharedPrefix});
  if (actualSharedPrefixLen && !actualSharedPrefixLen->empty())
    Refuse("actualSharedPrefixLen is given, but Foothill does not implement it; pass null");
  CheckMode("sparseMode", sparseMode, 4);
  CheckMode("innerPrecise", innerPrecise, 3);
  CheckMode("antiquantMode", antiquantMode, 0);
  CheckMode("keyAntiquantMode", keyAntiquantMode, 0);
  CheckMode("valueAntiquantMode", valueAntiquantMode, 0);
  if (std::ranges::count(kInferenceLayouts, inputLayout) == 0)
    Refuse("inputLayout is \"{}\", but must be one of {}", inputLayout, Join(kInferenceLayouts));
  const std::string_view layout = inputLayout.substr(0, inputLayout.find('_'));
  const bool is_packed = layout.find('T') != std::string_view::npos;
  const int64_t key_heads = numKeyValueHeads == 0 ? numHeads : numKeyValueHeads;
  if (numHeads < 1 || key_heads < 1 || numHeads % key_heads != 0) {
    Refuse(
        "numHeads is {} and numKeyValueHeads is {}, but the first must be a positive multiple of the second",
        numHeads, numKeyValueHeads);
  }
  const Tensor queries = ByHeads(query, layout, numHeads, "numHeads");
  const Tensor keys = CacheByHeads(key, layout, blockTable.has_value(), key_heads);
  const Tensor values = CacheByHeads(value, layout, blockTable.has_value(), key_heads);
  CheckSameDType(query, {&keys, &values, pseShift ? &*pseShift : nullptr, &attentionOut});
  AttentionPlan plan = {
      .out = ByHeads(attentionOut, inputLayout.substr(inputLayout.find('_') + 1), numHeads, "numHeads"),
      .query = queries,
      .key = keys,
      .value = values,
      .scale = static_cast<float>(scaleValue),
      .bias = pseShift};
  if (blockTable) SetPageTable(planner, plan, *blockTable, blockSize);
  // With one query to a batch, a device ignores the queries' lengths, the token limits and the bands.
  const bool is_decoding = !is_packed && queries.shape()[2] == 1;
  ListSequences(plan, is_packed, is_decoding ? Lengths() : actualSeqLengths.value_or(Lengths()),
                actualSeqLengthsKv.value_or(Lengths()));
  if (is_decoding && attenMask && sparseMode <= 1) {
    const bool is_by_batch = attenMask->rank() == 2 && attenMask->shape()[0] == queries.shape()[0];
    plan.mask = is_by_batch ? attenMask->WithUnitAxis(1) : *attenMask;
  } else if (!is_decoding && attenMask) {
    plan.SetMask(*attenMask, sparseMode, TokenLimit(preTokens), TokenLimit(nextTokens));
  } else if (!is_decoding && sparseMode > 1) {
    Fail(ACLNN_ERR_PARAM_NULLPTR, "attenMask is null, but sparseMode is {}", sparseMode);
  }
  if (softmaxLseFlag) {
    if (!softmaxLse) Fail(ACLNN_ERR_PARAM_NULLPTR, "softmaxLse is null, but softmaxLseFlag is true");
    planner.CheckDType(softmaxLse->name, softmaxLse->dtype, {DType::kFloat32});
    plan.log_totals = ByHeads(*softmaxLse, is_packed ? "TND" : "BNSD", numHeads, "numHeads");
    if (plan.log_totals->shape()[3] != 1) Refuse("the last extent of {} must be 1", *softmaxLse);
  }
  plan.AddStep(planner);
}

FOOTHILL_OPERATOR(FusedInferAttentionScoreV3,
                  (.header = "fused_infer_attention_score_v3", .dtypes = kHalfTypes,
                   .summary = "FusedInferAttentionScoreV2; its three more tensors must be null"),
                  (Input, query), (InputList, key), (InputList, value), (OptionalInput, pseShift),
                  (OptionalAttentionMask, attenMask), (OptionalIntArray, actualSeqLengths),
                  (OptionalIntArray, actualSeqLengthsKv), (OptionalAnyInput, deqScale1),
                  (OptionalAnyInput, quantScale1), (OptionalAnyInput, deqScale2),
                  (OptionalAnyInput, quantScale2), (OptionalAnyInput, quantOffset2),
                  (OptionalAnyInput, antiquantScale), (OptionalAnyInput, antiquantOffset),
                  (OptionalAnyInput, blockTable), (OptionalAnyInput, queryPaddingSize),
                  (OptionalAnyInput, kvPaddingSize), (OptionalAnyInput, keyAntiquantScale),
                  (OptionalAnyInput, keyAntiquantOffset), (OptionalAnyInput, valueAntiquantScale),
                  (OptionalAnyInput, valueAntiquantOffset), (OptionalAnyInput, keySharedPrefix),
                  (OptionalAnyInput, valueSharedPrefix), (OptionalIntArray, actualSharedPrefixLen),
                  (OptionalAnyInput, queryRope), (OptionalAnyInput, keyRope),
                  (OptionalAnyInput, keyRopeAntiquantScale), (Int64, numHeads), (Double, scaleValue),
                  (Int64, preTokens), (Int64, nextTokens), (Text, inputLayout), (Int64, numKeyValueHeads),
                  (Int64, sparseMode), (Int64, innerPrecise), (Int64, blockSize), (Int64, antiquantMode),
                  (Flag, softmaxLseFlag), (Int64, keyAntiquantMode), (Int64, valueAntiquantMode),
                  (Output, attentionOut), (OptionalAnyOutput, softmaxLse)) {
  RefuseIfGiven({queryRope, keyRope, keyRopeAntiquantScale});
  FrontEndOfFusedInferAttentionScoreV2(
      planner, query, key, value, pseShift, attenMask, actualSeqLengths, actualSeqLengthsKv, deqScale1,
      quantScale1, deqScale2, quantScale2, quantOffset2, antiquantScale, antiquantOffset, blockTable,
      queryPaddingSize, kvPaddingSize, keyAntiquantScale, keyAntiquantOffset, valueAntiquantScale,
      valueAntiquantOffset, keySharedPrefix, valueSharedPrefix, actualSharedPrefixLen, numHeads, scaleValue,
      preTokens, nextTokens, inputLayout, numKeyValueHeads, sparseMode, innerPrecise, blockSize,
      antiquantMode, softmaxLseFlag, keyAntiquantMode, valueAntiquantMode, attentionOut, softmaxLse);
}

}  // namespace foothill
