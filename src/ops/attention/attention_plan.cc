#include "ops/attention/attention_plan.h"

#include <algorithm>

#include "compute/core/subviews.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

constexpr int64_t kFixedMaskExtent = 2048;

// A bias or mask with the shape of the scores. It may have spare queries and keys, and rank 3 has no head
// axis.
Tensor OverScores(const Tensor& tensor, const Shape& scores) {
  Layout layout = (tensor.rank() == 3 ? tensor.WithUnitAxis(1) : tensor).layout;
  for (int back = 1; back <= std::min(layout.shape.rank, 2); ++back) {
    int64_t& extent = layout.shape.dims[layout.shape.rank - back];
    extent = std::min(extent, scores[scores.rank - back]);
    if (extent == 1) layout.strides[layout.shape.rank - back] = 0;
  }
  if (!BroadcastsTo(layout.shape, scores))
    Refuse("{} does not broadcast to the shape of the scores, {}", tensor, scores);
  return tensor.With(layout).BroadcastTo(scores);
}

// One batch may serve all.
Tensor WithShapeByHeads(const Tensor& tensor, const Shape& shape, bool may_share_batch) {
  Shape given = tensor.shape();
  if (may_share_batch && given[0] == 1) given.dims[0] = shape[0];
  if (given != shape) {
    Refuse("as [batch, head, position, feature] {} has shape {}, but must have {}", tensor.name,
           tensor.shape(), shape);
  }
  return tensor.BroadcastTo(shape);
}

Tensor WithRowsOfQueries(const AttentionPlan& plan, const Tensor& tensor, int64_t size) {
  const Shape& queries = plan.query.shape();
  return WithShapeByHeads(tensor, Shape::Of({queries[0], queries[1], queries[2], size}), false);
}

// Finds a step's AttentionViews among its operands, of which the first four are always there.
struct AttentionPlaces {
  static constexpr int8_t kAbsent = -1;

  compute::AttentionViews ViewsOf(std::span<const View> views) const {
    const auto view = [&](int index) { return at[index] == kAbsent ? nullptr : &views[at[index]]; };
    return {views[0], views[1], views[2], views[3], view(0), view(1),
            view(2),  view(3),  view(4),  view(5),  view(6)};
  }

  std::array<int8_t, 7> at;
};

using AttentionOperands = SmallVector<Operand, 16>;

// `of_results` is what the step does with `out` and the statistics.
AttentionPlaces ListOperands(const AttentionPlan& plan, Access of_results, AttentionOperands& operands) {
  const Shape& keys = plan.key.shape();
  const Shape scores = plan.ScoresShape();
  // Each gives the index of the view.
  const auto add = [&](const Tensor& tensor, Access access = Access::kRead) {
    operands.push_back(tensor.As(access));
    return static_cast<int8_t>(operands.size() - 1);
  };
  const auto add_result = [&](const Tensor& result, int64_t size) {
    if (of_results == Access::kWrite) CheckWritable(result);
    return add(WithRowsOfQueries(plan, result, size), of_results);
  };
  const auto as_cache = [&](const Tensor& cache, int64_t size) {
    const int64_t batches = plan.page_table ? keys[0] : plan.query.shape()[0];
    return WithShapeByHeads(cache, Shape::Of({batches, keys[1], keys[2], size}), !plan.page_table);
  };
  const Tensor key = as_cache(plan.key, plan.query.shape()[3]);
  const Tensor value = as_cache(plan.value, plan.value.shape()[3]);
  add_result(plan.out, value.shape()[3]);
  for (const Tensor* input : {&plan.query, &key, &value}) add(*input);
  constexpr int8_t kAbsent = AttentionPlaces::kAbsent;
  const auto add_statistic = [&](const std::optional<Tensor>& result) {
    return result ? add_result(*result, result->shape()[3]) : kAbsent;
  };
  return {{plan.bias ? add(OverScores(*plan.bias, scores)) : kAbsent,
           plan.mask ? add(OverScores(*plan.mask, scores)) : kAbsent,
           plan.keep_bits ? add(*plan.keep_bits) : kAbsent, plan.page_table ? add(*plan.page_table) : kAbsent,
           add_statistic(plan.peaks), add_statistic(plan.totals), add_statistic(plan.log_totals)}};
}

// The UsedParts of a tensor with a row for each query, or for each key. The sequences need not fill it.
auto RowsOfSequences(std::span<const compute::AttendedSequence> sequences, bool has_keys) {
  return [=](std::span<const View> /*views*/, const View& whole, PartVisit visit) {
    if (sequences.empty()) visit(whole);
    for (const compute::AttendedSequence& each : sequences) {
      VisitSlice(visit, compute::SliceOf(whole, 0, each.batch, 1), 2,
                 has_keys ? each.first_key : each.first_query, has_keys ? each.keys : each.queries);
    }
  };
}

compute::AttentionOptions OptionsOf(const AttentionPlan& plan, Planner& planner) {
  compute::AttentionOptions options = {plan.scale, plan.out_scale, plan.band};
  if (!plan.sequences.empty()) options.sequences = planner.Keep(plan.sequences);
  return options;
}

// `shares` is as in compute::AttentionGradients. Batches that share their keys are summed too.
void StoreSumOfShares(Planner& planner, const Tensor& gradient, Tensor shares) {
  compute::AxisSet axes;
  axes[0] = shares.shape()[0] != gradient.shape()[0];
  axes[2] = shares.shape()[2] > 1;
  if (axes.any()) shares = Sum(planner, shares, axes);
  planner.AddCopy(gradient, shares.Selected(2, 0).Transposed(2, 3));
}

}  // namespace

Tensor ByHeads(const Tensor& tensor, std::string_view layout, int64_t heads, const char* heads_name) {
  CheckRank(tensor, static_cast<int>(layout.size()));
  Layout result = {.shape = Shape::Of({1, 1, 1, 1})};
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const char letter = layout[axis];
    const int place = letter == 'B' ? 0 : letter == 'N' ? 1 : letter == 'S' || letter == 'T' ? 2 : 3;
    result.shape.dims[place] = tensor.shape()[axis];
    result.strides[place] = tensor.layout.strides[axis];
  }
  if (layout.ends_with('H')) {
    if (result.shape[3] % heads != 0)
      Refuse("the last axis of {} is no multiple of {}, which is {}", tensor, heads_name, heads);
    result.shape.dims[1] = heads;
    result.shape.dims[3] /= heads;
    result.strides[1] = heads > 1 ? result.shape[3] * result.strides[3] : 0;
    if (result.shape[3] == 1) result.strides[3] = 0;
  }
  if (result.shape[1] != heads)
    Refuse("{} has {} heads in layout {}, but {} is {}", tensor, result.shape[1], layout, heads_name, heads);
  if (result.shape[3] < 1 || result.shape[3] > compute::kMaxHeadSize)
    Refuse("{} has heads of size {}, but the size must be from 1 to {}", tensor, result.shape[3],
           compute::kMaxHeadSize);
  return tensor.With(result);
}

void CheckMode(const char* name, int64_t value, int64_t highest) {
  if (value < 0 || value > highest)
    Refuse("{} is {}, but Foothill implements only {}{}", name, value, highest > 0 ? "0 to " : "", highest);
}

Stretch PackedStretch(std::span<const int64_t> ends, const char* name, size_t sequence, int64_t room) {
  const int64_t first = sequence > 0 ? ends[sequence - 1] : 0;
  if (ends[sequence] < first || ends[sequence] > room) {
    Refuse("{}[{}] is {}, but in this layout it is where a sequence ends, and must be from {} to {}", name,
           sequence, ends[sequence], first, room);
  }
  return {first, ends[sequence] - first};
}

void AttentionPlan::SetMask(const Tensor& given, int64_t sparse_mode, int64_t pre_tokens,
                            int64_t next_tokens) {
  enum : int8_t { kDefault, kWholeMask, kLeftUpCausal, kRightDownCausal, kBand };
  constexpr int64_t kNoLimit = compute::AttentionBand::kNoLimit;
  if (sparse_mode == kDefault || sparse_mode == kBand)
    band = {std::clamp(pre_tokens, -kNoLimit, kNoLimit), std::clamp(next_tokens, -kNoLimit, kNoLimit)};
  if (sparse_mode == kLeftUpCausal || sparse_mode == kRightDownCausal) band.after = 0;
  band.ends_together = sparse_mode >= kRightDownCausal;
  if (sparse_mode <= kWholeMask) {
    mask = given;
  } else {
    Conformed(given, Shape::Of({kFixedMaskExtent, kFixedMaskExtent}),
              "with sparseMode 2, 3 or 4 it must have");
  }
}

Shape AttentionPlan::ScoresShape() const {
  const Shape& shape = query.shape();
  if (sequences.empty()) return Shape::Of({shape[0], shape[1], shape[2], key.shape()[2]});
  Shape scores = Shape::Of({std::ssize(sequences), shape[1], 0, 0});
  for (const compute::AttendedSequence& sequence : sequences) {
    scores.dims[2] = std::max(scores[2], sequence.queries);
    scores.dims[3] = std::max(scores[3], sequence.keys);
  }
  return scores;
}

void AttentionPlan::AddStep(Planner& planner) const {
  AttentionOperands operands;
  const AttentionPlaces places = ListOperands(*this, Access::kWrite, operands);
  if (out.IsEmpty()) return;
  const compute::AttentionOptions options = OptionsOf(*this, planner);
  const AddedStep step = planner.AddStep(
      operands, ProductCost(query, query, out, 2 * ScoresShape()[3]),
      [=](std::span<const View> views) { compute::Attention(places.ViewsOf(views), options); });
  step.UsesOnly(query, RowsOfSequences(options.sequences, /*has_keys=*/false));
  if (sequences.empty() || key.IsEmpty()) return;
  // A lookup does not count in a step that writes a temporary.
  if (!page_table) {
    for (const Tensor* each : {&key, &value})
      step.UsesOnly(*each, RowsOfSequences(options.sequences, /*has_keys=*/true));
  }
  // The rest of a cache may never have been written.
  step.LooksUpBoth(
      key, value, /*combines=*/false,
      [=](std::span<const View> views, int64_t limit, FunctionRef<void(ByteRange, ByteRange)> visit) {
        return compute::ForEachAttendedPiece(places.ViewsOf(views), options.sequences, limit,
                                             [&](ByteRange piece) { visit({}, piece); });
      });
}

void AttentionPlan::AddBackwardSteps(Planner& planner, const AttentionGradientTensors& gradients) const {
  AttentionOperands operands;
  const AttentionPlaces places = ListOperands(*this, Access::kRead, operands);
  operands.push_back(WithRowsOfQueries(*this, gradients.of_out, value.shape()[3]).As(Access::kRead));
  const Scalar zero = Scalar::Of(0);
  if (gradients.of_bias) Fill(planner, *gradients.of_bias, zero);
  if (out.IsEmpty() || key.IsEmpty()) {
    for (const Tensor* each : {&gradients.of_query, &gradients.of_key, &gradients.of_value})
      Fill(planner, *each, zero);
    return;
  }
  const Shape scores = ScoresShape();
  const int64_t count = compute::AttentionShares(query.shape(), key.shape()[1], scores[0]);
  const auto shares_of = [&](const Tensor& cache) {
    const Shape& shape = cache.shape();
    const Tensor shares = planner.Temporary(
        DType::kFloat32, Shape::Of({query.shape()[0], shape[1], count, shape[3], shape[2]}));
    Fill(planner, shares, zero);
    return shares;
  };
  const Tensor of_key = shares_of(key);
  const Tensor of_value = shares_of(value);
  const size_t first = operands.size() - 1;
  for (const Tensor* each : {&gradients.of_query, &of_key, &of_value})
    operands.push_back(each->As(Access::kWrite));
  if (gradients.of_bias) operands.push_back(OverScores(*gradients.of_bias, scores).As(Access::kWrite));
  const compute::AttentionOptions options = OptionsOf(*this, planner);
  const AddedStep step =
      planner.AddStep(operands, ProductCost(query, query, out, 5 * scores[3]),
                      [places, first, options](std::span<const View> views) {
                        const std::span<const View> own = views.subspan(first);
                        compute::AttentionBackward(
                            places.ViewsOf(views),
                            {own[0], own[1], own[2], own[3], own.size() > 4 ? &own[4] : nullptr}, options);
                      });
  for (const Tensor* each : {&query, &out, &gradients.of_out, &key, &value})
    step.UsesOnly(*each, RowsOfSequences(options.sequences, each == &key || each == &value));
  StoreSumOfShares(planner, gradients.of_key, of_key);
  StoreSumOfShares(planner, gradients.of_value, of_value);
}

}  // namespace foothill
