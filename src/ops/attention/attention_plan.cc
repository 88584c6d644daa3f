#include "ops/attention/attention_plan.h"

#include <algorithm>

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
  const Shape& queries = query.shape();
  const Shape scores = ScoresShape();
  const auto cache_shape = [&](int64_t size) {
    return Shape::Of({page_table ? key.shape()[0] : queries[0], key.shape()[1], key.shape()[2], size});
  };
  const auto rows_of = [&](const Tensor& result, int64_t size) {
    CheckWritable(result);
    return WithShapeByHeads(result, Shape::Of({queries[0], queries[1], queries[2], size}), false);
  };
  SmallVector<Operand, 11> operands;
  // Gives the index of the view.
  const auto add = [&](const Tensor& tensor, Access access) {
    operands.push_back(tensor.As(access));
    return static_cast<int8_t>(operands.size() - 1);
  };
  const Tensor keys = WithShapeByHeads(key, cache_shape(queries[3]), !page_table);
  const Tensor values = WithShapeByHeads(value, cache_shape(value.shape()[3]), !page_table);
  add(rows_of(out, value.shape()[3]), Access::kWrite);
  for (const Tensor* input : {&query, &keys, &values}) add(*input, Access::kRead);
  constexpr int8_t kAbsent = -1;
  const auto add_statistic = [&](const std::optional<Tensor>& result) {
    return result ? add(rows_of(*result, result->shape()[3]), Access::kWrite) : kAbsent;
  };
  const std::array at = {bias ? add(OverScores(*bias, scores), Access::kRead) : kAbsent,
                         mask ? add(OverScores(*mask, scores), Access::kRead) : kAbsent,
                         keep_bits ? add(*keep_bits, Access::kRead) : kAbsent,
                         page_table ? add(*page_table, Access::kRead) : kAbsent,
                         add_statistic(peaks),
                         add_statistic(totals),
                         add_statistic(log_totals)};
  if (out.IsEmpty()) return;
  const auto views_of = [at](std::span<const View> views) {
    const auto view = [&](int index) { return at[index] == kAbsent ? nullptr : &views[at[index]]; };
    return compute::AttentionViews{views[0], views[1], views[2], views[3], view(0), view(1),
                                   view(2),  view(3),  view(4),  view(5),  view(6)};
  };
  compute::AttentionOptions options = {scale, out_scale, band};
  if (!sequences.empty()) options.sequences = planner.Keep(sequences);
  const AddedStep step =
      planner.AddStep(operands, ProductCost(query, query, out, 2 * scores[3]),
                      [=](std::span<const View> views) { compute::Attention(views_of(views), options); });
  if (sequences.empty() || keys.IsEmpty()) return;
  // The rest of a cache may never have been written.
  step.LooksUpBoth(
      key, value,
      [=](std::span<const View> views, int64_t limit, FunctionRef<void(ByteRange, ByteRange)> visit) {
        return compute::ForEachAttendedPiece(views_of(views), options.sequences, limit,
                                             [&](ByteRange piece) { visit({}, piece); });
      });
}

}  // namespace foothill
