// The attention behind PyTorch's scaled_dot_product_attention and npu_fusion_attention, with its gradient,
// for whole batches and for sequences of different lengths that are packed one after another.
#include "ops/attention/attention_plan.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"
#include "ops/random/dropout.h"

namespace foothill {
namespace {

constexpr int64_t kStatisticCopies = 8;

// Where each packed sequence ends, and how its statistics lie.
struct Packing {
  std::span<const int64_t> query_ends;
  std::span<const int64_t> key_ends;
  std::string_view statistics_layout{};
};

// The arguments that all forms have.
struct FlashArguments {
  const Tensor& query;
  const Tensor& key;
  const Tensor& value;
  const std::optional<Tensor>& shift;
  const std::optional<Tensor>& drop_mask;
  const std::optional<Tensor>& padding_mask;
  const std::optional<Tensor>& mask;
  const std::optional<std::span<const int64_t>>&
      prefix;  // not read: with sparseMode 5, the mask says the same
  double scale;
  double keep_prob;
  int64_t pre_tokens;
  int64_t next_tokens;
  int64_t heads;
  std::string_view layout;
  int64_t inner_precise;
  int64_t sparse_mode;
  const Tensor& peaks;
  const Tensor& totals;
  const std::optional<Tensor>& weights;
  const Tensor& out;
  std::optional<Packing> packing{};
};

// The operator is told only how many heads the queries have.
int64_t CountKeyHeads(const Tensor& key, std::string_view layout, const Shape& queries) {
  CheckRank(key, static_cast<int>(layout.size()));
  const int64_t heads =
      layout.ends_with('H') ? key.shape()[2] / queries[3] : key.shape()[static_cast<int>(layout.find('N'))];
  if (heads < 1 || queries[1] % heads != 0)
    Refuse("{} has {} heads in layout {}, but that must divide headNum, {}", key, heads, layout, queries[1]);
  return heads;
}

void CheckFlashOptions(const FlashArguments& given) {
  RefuseIfGiven({given.padding_mask});
  if (given.weights && !given.weights->IsEmpty())
    Refuse("{} is never used, so it must be empty", *given.weights);
  CheckMode("sparseMode", given.sparse_mode, given.packing ? 4 : 5);
  CheckMode("innerPrecise", given.inner_precise, 2);
  const std::string_view layout = given.layout;
  if (given.packing) {
    RefuseIfGiven({given.shift});
    if (layout != "TND") Refuse("inputLayout is \"{}\", but must be TND", layout);
    const std::string_view statistics = given.packing->statistics_layout;
    if (!statistics.empty() && statistics != "same_as_input")
      Refuse("softmaxLayout is \"{}\", but must be empty or same_as_input", statistics);
  } else if (layout != "BSH" && layout != "SBH" && layout != "BSND" && layout != "BNSD") {
    Refuse("inputLayout is \"{}\", but must be BSH, SBH, BSND or BNSD", layout);
  }
  if (given.heads < 1) Refuse("headNum is {}, but must be positive", given.heads);
  if (!(given.keep_prob >= 0 && given.keep_prob <= 1))
    Refuse("keepProb is {}, but must be from 0 to 1", given.keep_prob);
  CheckSameDType(given.query, {&given.key, &given.value, &given.out});
}

// Returns the number of scores. Zeros at the end of both lists are sequences that are left out.
int64_t ListPackedSequences(AttentionPlan& plan, const Packing& packing) {
  const auto& [query_ends, key_ends, statistics_layout] = packing;
  if (query_ends.size() != key_ends.size() || query_ends.empty()) {
    Refuse("actualSeqQLen has {} values and actualSeqKvLen {}, but each must have one for each sequence",
           query_ends.size(), key_ends.size());
  }
  size_t count = query_ends.size();
  while (count > 1 && query_ends[count - 1] == 0 && key_ends[count - 1] == 0) --count;
  int64_t scores = 0;
  for (size_t number = 0; number < count; ++number) {
    const Stretch queries = PackedStretch(query_ends, "actualSeqQLen", number, plan.query.shape()[2]);
    const Stretch keys = PackedStretch(key_ends, "actualSeqKvLen", number, plan.key.shape()[2]);
    plan.sequences.push_back({0, queries.first, queries.count, keys.first, keys.count, scores});
    const std::array extents = {plan.query.shape()[1], queries.count, keys.count};
    scores = ExtentSum(scores, ExtentProduct(extents, "actualSeqQLen"), "actualSeqQLen");
  }
  return scores;
}

// By heads.
Tensor RowStatistic(const Planner& planner, const Tensor& tensor, const Shape& queries, bool is_packed) {
  planner.CheckDType(tensor.name, tensor.dtype, {DType::kFloat32});
  CheckShape(tensor,
             is_packed ? Shape::Of({queries[2], queries[1], kStatisticCopies})
                       : Shape::Of({queries[0], queries[1], queries[2], kStatisticCopies}),
             "8 copies for each query have");
  return is_packed ? tensor.Transposed(0, 1).WithUnitAxis(0) : tensor;
}

AttentionPlan FlashPlan(Planner& planner, const FlashArguments& given) {
  CheckFlashOptions(given);
  const Tensor queries = ByHeads(given.query, given.layout, given.heads, "headNum");
  const int64_t key_heads = CountKeyHeads(given.key, given.layout, queries.shape());
  const bool is_packed = given.packing.has_value();
  AttentionPlan plan = {.out = ByHeads(given.out, given.layout, given.heads, "headNum"),
                        .query = queries,
                        .key = ByHeads(given.key, given.layout, key_heads, "the number of key heads"),
                        .value = ByHeads(given.value, given.layout, key_heads, "the number of key heads"),
                        .scale = static_cast<float>(given.scale),
                        .peaks = RowStatistic(planner, given.peaks, queries.shape(), is_packed),
                        .totals = RowStatistic(planner, given.totals, queries.shape(), is_packed)};
  const Shape scores =
      given.packing ? Shape::Of({ListPackedSequences(plan, *given.packing)}) : plan.ScoresShape();
  if (given.shift) {
    plan.bias =
        Mul(planner, given.shift->With(given.shift->layout.WithoutRepeats()), Scalar::Of(given.scale));
    plan.bias->name = given.shift->name;
  }
  if (given.mask)
    plan.SetMask(*given.mask, given.sparse_mode == 5 ? 1 : given.sparse_mode, given.pre_tokens,
                 given.next_tokens);
  if (given.keep_prob < 1) {
    if (!given.drop_mask)
      Fail(ACLNN_ERR_PARAM_NULLPTR, "dropMask is null, but keepProb is {}", given.keep_prob);
    plan.keep_bits = DropoutBits(planner, *given.drop_mask, scores.extents());
    plan.out_scale = given.keep_prob > 0 ? static_cast<float>(1 / given.keep_prob) : 0;
  }
  return plan;
}

// Unless they are asked for as TND, the statistics of each packed sequence lie as [head, query, copy], in the
// rows of a [T, N, 8] tensor that the sequence has.
bool StatisticsLieByHeads(const FlashArguments& given) {
  return given.packing && given.packing->statistics_layout.empty();
}

// A dense copy of [T, N, 8] statistics in the other of the two layouts. Rows past the last sequence stay.
Tensor Regrouped(Planner& planner, const AttentionPlan& plan, const Tensor& statistics, bool to_heads) {
  const Tensor result = Cast(planner, statistics, DType::kFloat32);
  const Tensor source = Cast(planner, statistics, DType::kFloat32);
  for (const compute::AttendedSequence& sequence : plan.sequences) {
    const auto rows_of = [&](const Tensor& dense, bool is_by_heads) {
      const Tensor rows = dense.Sliced(0, sequence.first_query, sequence.queries);
      return is_by_heads ? rows.With(Layout::Dense(rows.Transposed(0, 1).shape())).Transposed(0, 1) : rows;
    };
    planner.AddCopy(rows_of(result, to_heads), rows_of(source, !to_heads));
  }
  return result;
}

void PlanFlash(Planner& planner, const FlashArguments& given) {
  AttentionPlan plan = FlashPlan(planner, given);
  if (!StatisticsLieByHeads(given)) return plan.AddStep(planner);
  const Tensor peaks = planner.Temporary(DType::kFloat32, given.peaks.shape());
  const Tensor totals = planner.Temporary(DType::kFloat32, given.totals.shape());
  plan.peaks = RowStatistic(planner, peaks, plan.query.shape(), true);
  plan.totals = RowStatistic(planner, totals, plan.query.shape(), true);
  plan.AddStep(planner);
  Store(planner, given.peaks, Regrouped(planner, plan, peaks, true));
  Store(planner, given.totals, Regrouped(planner, plan, totals, true));
}

void PlanFlashBackward(Planner& planner, const FlashArguments& given, const Tensor& of_out,
                       const std::array<Tensor, 3>& of_inputs, const std::optional<Tensor>& of_shift) {
  AttentionPlan plan = FlashPlan(planner, given);
  if (StatisticsLieByHeads(given)) {
    plan.peaks =
        RowStatistic(planner, Regrouped(planner, plan, given.peaks, false), plan.query.shape(), true);
    plan.totals =
        RowStatistic(planner, Regrouped(planner, plan, given.totals, false), plan.query.shape(), true);
  }
  const auto like = [&](const Tensor& gradient, const Tensor& model, const Tensor& by_heads) {
    CheckSameDType(model, {&gradient});
    CheckShape(gradient, model.shape(), Format("{} has", model.name).c_str());
    return ByHeads(gradient, given.layout, by_heads.shape()[1], "headNum");
  };
  for (const Tensor& each : of_inputs) CheckWritable(each);
  AttentionGradientTensors gradients = {
      like(of_out, given.out, plan.out), like(of_inputs[0], given.query, plan.query),
      like(of_inputs[1], given.key, plan.key), like(of_inputs[2], given.value, plan.value), std::nullopt};
  if (!of_shift || of_shift->IsEmpty()) return plan.AddBackwardSteps(planner, gradients);
  if (!given.shift) Refuse("{} must be empty, since pseShift is null", *of_shift);
  gradients.of_bias = planner.Temporary(DType::kFloat32, given.shift->shape(), of_shift->name);
  plan.AddBackwardSteps(planner, gradients);
  Store(planner, *of_shift, Mul(planner, *gradients.of_bias, Scalar::Of(given.scale)));
}

}  // namespace

// The forms differ in a few parameters only, so they list the others through these.
#define FOOTHILL_FLASH_MASKS \
  (OptionalAnyInput, dropMask), (OptionalAnyInput, paddingMask), (OptionalAttentionMask, attenMask)
#define FOOTHILL_FLASH_OPTIONS                                                                         \
  (Double, scaleValue), (Double, keepProb), (Int64, preTokens), (Int64, nextTokens), (Int64, headNum), \
      (Text, inputLayout), (Int64, innerPrecise), (Int64, sparseMode)
#define FOOTHILL_FLASH_ENDS (IntArray, actualSeqQLen), (IntArray, actualSeqKvLen)
#define FOOTHILL_FLASH_ARGUMENTS(shift)                                                                \
  query, key, value, shift, dropMask, paddingMask, attenMask, prefix, scaleValue, keepProb, preTokens, \
      nextTokens, headNum, inputLayout, innerPrecise, sparseMode

#define FOOTHILL_FLASH_INPUTS                                                                     \
  (Input, query), (Input, key), (Input, value), (OptionalInput, realShift), FOOTHILL_FLASH_MASKS, \
      (OptionalIntArray, prefix)
#define FOOTHILL_FLASH_OUTPUTS                                                             \
  (AnyOutput, softmaxMaxOut), (AnyOutput, softmaxSumOut), (OptionalAnyOutput, softmaxOut), \
      (Output, attentionOut)

FOOTHILL_OPERATOR(
    FlashAttentionScore,
    (.header = "flash_attention_score", .dtypes = kCubeTypes,
     .summary = "attentionOut = dropout(softmax(scaleValue * (query @ key^T + realShift))) @ value, "
                "without the keys that attenMask hides"),
    FOOTHILL_FLASH_INPUTS, FOOTHILL_FLASH_OPTIONS, FOOTHILL_FLASH_OUTPUTS) {
  PlanFlash(planner,
            {FOOTHILL_FLASH_ARGUMENTS(realShift), softmaxMaxOut, softmaxSumOut, softmaxOut, attentionOut});
}

FOOTHILL_OPERATOR(FlashAttentionVarLenScoreV4,
                  (.header = "flash_attention_score", .dtypes = kCubeTypes,
                   .summary = "FlashAttentionVarLenScore, with a choice of the statistics' layout"),
                  FOOTHILL_FLASH_INPUTS, FOOTHILL_FLASH_ENDS, FOOTHILL_FLASH_OPTIONS, (Text, softmaxLayout),
                  FOOTHILL_FLASH_OUTPUTS) {
  PlanFlash(planner, {FOOTHILL_FLASH_ARGUMENTS(realShift), softmaxMaxOut, softmaxSumOut, softmaxOut,
                      attentionOut, Packing{actualSeqQLen, actualSeqKvLen, softmaxLayout}});
}

FOOTHILL_OPERATOR(FlashAttentionVarLenScore,
                  (.header = "flash_attention_score", .dtypes = kCubeTypes,
                   .summary = "FlashAttentionScore for sequences of different lengths, one after another"),
                  FOOTHILL_FLASH_INPUTS, FOOTHILL_FLASH_ENDS, FOOTHILL_FLASH_OPTIONS,
                  FOOTHILL_FLASH_OUTPUTS) {
  PlanFlash(planner, {FOOTHILL_FLASH_ARGUMENTS(realShift), softmaxMaxOut, softmaxSumOut, softmaxOut,
                      attentionOut, Packing{actualSeqQLen, actualSeqKvLen}});
}

#define FOOTHILL_FLASH_BACKWARD_INPUTS                                                                     \
  (Input, query), (Input, key), (Input, value), (Input, dy), (OptionalInput, pseShift),                    \
      FOOTHILL_FLASH_MASKS, (AnyInput, softmaxMax), (AnyInput, softmaxSum), (OptionalAnyInput, softmaxIn), \
      (Input, attentionIn), (OptionalIntArray, prefix)
#define FOOTHILL_FLASH_GRADIENTS (Output, dqOut), (Output, dkOut), (Output, dvOut), (OptionalOutput, dpseOut)

FOOTHILL_OPERATOR(FlashAttentionScoreGrad,
                  (.header = "flash_attention_score_grad", .dtypes = kCubeTypes,
                   .summary = "The gradients of FlashAttentionScore, from that of its result, dy"),
                  FOOTHILL_FLASH_BACKWARD_INPUTS, FOOTHILL_FLASH_OPTIONS, FOOTHILL_FLASH_GRADIENTS) {
  PlanFlashBackward(planner,
                    {FOOTHILL_FLASH_ARGUMENTS(pseShift), softmaxMax, softmaxSum, softmaxIn, attentionIn}, dy,
                    {dqOut, dkOut, dvOut}, dpseOut);
}

FOOTHILL_OPERATOR(FlashAttentionUnpaddingScoreGrad,
                  (.header = "flash_attention_score_grad", .dtypes = kCubeTypes,
                   .summary = "The gradients of FlashAttentionVarLenScore"),
                  FOOTHILL_FLASH_BACKWARD_INPUTS, FOOTHILL_FLASH_ENDS, FOOTHILL_FLASH_OPTIONS,
                  FOOTHILL_FLASH_GRADIENTS) {
  PlanFlashBackward(planner,
                    {FOOTHILL_FLASH_ARGUMENTS(pseShift), softmaxMax, softmaxSum, softmaxIn, attentionIn,
                     Packing{actualSeqQLen, actualSeqKvLen}},
                    dy, {dqOut, dkOut, dvOut}, dpseOut);
}

FOOTHILL_OPERATOR(FlashAttentionUnpaddingScoreGradV4,
                  (.header = "flash_attention_score_grad", .dtypes = kCubeTypes,
                   .summary = "The gradients of FlashAttentionVarLenScoreV4"),
                  FOOTHILL_FLASH_BACKWARD_INPUTS, FOOTHILL_FLASH_ENDS, FOOTHILL_FLASH_OPTIONS,
                  FOOTHILL_FLASH_GRADIENTS, (Text, softmaxLayout)) {
  PlanFlashBackward(planner,
                    {FOOTHILL_FLASH_ARGUMENTS(pseShift), softmaxMax, softmaxSum, softmaxIn, attentionIn,
                     Packing{actualSeqQLen, actualSeqKvLen, softmaxLayout}},
                    dy, {dqOut, dkOut, dvOut}, dpseOut);
}

}  // namespace foothill
