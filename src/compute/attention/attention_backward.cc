// A task takes a band of one head's queries at a time, and passes over the keys a block at a time, so only
// the weights of one band and block exist at once. The gradients of keys and values are summed transposed,
// which lets all five products take the weights as they lie. Each task has sums of its own, so nothing
// depends on which thread runs it.
#include <algorithm>
#include <array>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/attention/scores.h"
#include "compute/core/kernels.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// A band packs every key and value three times, but under a causal mask wastes a triangle of its own height.
constexpr int64_t kMaxBandQueries = 24 * kTileRows;
constexpr int64_t kStripQueries = 2 * kTileRows;
constexpr int64_t kBackwardBlockKeys = 3 * kMaxPanelCols;
// With fewer heads than this in all, each is split among tasks.
constexpr int64_t kWantedBackwardTasks = 8;
// Multiply-adds; fewer are not worth handing to another thread.
constexpr int64_t kSmallestBackwardTask = 128 * kKiB;

class BlockedAttentionBackward {
 public:
  BlockedAttentionBackward(const AttentionViews& views, const AttentionGradients& gradients,
                           const AttentionOptions& options)
      : views_(views), gradients_(gradients), options_(options) {}

  // Tasks that add to the same elements of the bias's gradient run one after another.
  void Execute() const {
    const std::array extents = {rules_.SequenceCount(), heads_, parts_};
    std::array<int64_t, 3> apart = extents;
    for (int axis = 0; axis < 3 && gradients_.of_bias != nullptr; ++axis) {
      if (gradients_.of_bias->layout.strides[axis] == 0) apart[axis] = 1;
    }
    const int64_t items = apart[0] * apart[1] * apart[2];
    const int64_t each = extents[0] * heads_ * parts_ / items;
    const int64_t queries = CeilDiv(views_.query.layout.shape[2], parts_);
    const int64_t grain =
        kSmallestBackwardTask / queries / (views_.key.layout.shape[2] + 1) / (depth_ + width_);
    ParallelFor(items, std::max<int64_t>(grain, 1), [&](int64_t begin, int64_t end) {
      const Scratch scratch = TakeScratch(std::min(kMaxBandQueries, views_.query.layout.shape[2]));
      for (int64_t index = begin * each; index < end * each; ++index) {
        std::array<int64_t, 3> at{};
        std::array digits = {index / each, index % each};
        for (int axis = 2; axis >= 0; --axis) {
          int64_t& rest = digits[apart[axis] == 1 ? 1 : 0];
          at[axis] = rest % extents[axis];
          rest /= extents[axis];
        }
        RunPart(at[0], at[1], at[2], scratch);
      }
    });
  }

 private:
  struct Band {
    int64_t number;  // of the sequence
    AttendedSequence sequence;
    int64_t head;
    int64_t part;
    int64_t query;
    int64_t queries;
  };

  struct Scratch {
    FloatRows queries;
    FloatRows queries_transposed;
    FloatRows of_out;
    FloatRows of_out_transposed;
    FloatRows of_queries;
    FloatRows weights;
    FloatRows of_scores;
    float* keys;
    float* keys_transposed;
    float* values_transposed;
  };

  struct QueryState : QueryRules {
    RunningSoftmax softmax;
    float mean;
  };

  Scratch TakeScratch(int64_t rows) const {
    const int64_t row_stride = PaddedStride(rows);
    const int64_t key_stride = PaddedStride(kBackwardBlockKeys);
    const int64_t padded_depth = RoundUp(depth_, kMaxPanelCols);
    auto* next = reinterpret_cast<float*>(ThreadScratch(
        (rows * (2 * PaddedStride(depth_) + PaddedStride(width_) + 2 * key_stride) +
         (depth_ + width_) * row_stride + kBackwardBlockKeys * (padded_depth + depth_ + width_ + kMaxLanes)) *
        kFloatSize));
    const auto take = [&](int64_t count, int64_t stride) {
      return FloatRows{std::exchange(next, next + count * stride), stride};
    };
    return {take(rows, PaddedStride(depth_)),
            take(depth_, row_stride),
            take(rows, PaddedStride(width_)),
            take(width_, row_stride),
            take(rows, PaddedStride(depth_)),
            take(rows, key_stride),
            take(rows, key_stride),
            take(kBackwardBlockKeys, padded_depth).data,
            take(depth_, kBackwardBlockKeys).data,
            next};
  }

  // The parts take turns, so that under a causal band they have about as much work.
  void RunPart(int64_t number, int64_t head, int64_t part, const Scratch& scratch) const {
    const AttendedSequence sequence = rules_.SequenceAt(number);
    if (sequence.queries == 0) return;
    const int64_t height =
        RoundUp(CeilDiv(sequence.queries, CeilDiv(sequence.queries, kMaxBandQueries)), kStripQueries);
    for (int64_t query = part * height; query < sequence.queries; query += parts_ * height)
      RunBand({number, sequence, head, part, query, std::min(height, sequence.queries - query)}, scratch);
  }

  static Matrix RowsOf(const View& view, const Band& band) {
    return HeadOf(view, band.sequence.batch, band.head).From(band.sequence.first_query + band.query, 0);
  }

  Panels AsPanels(const FloatRows& rows) const { return {rows.data, rows.stride, gemm_.panel_cols}; }

  void PackBothWays(const FloatRows& to, const FloatRows& transposed, const Matrix& from, int64_t rows,
                    int64_t cols) const {
    gemm_.pack(AsPanels(to), from, Rounding::kNone, rows, cols);
    ActiveKernels().plane_copies[DType::kFloat32](FloatMatrix(transposed.data, transposed.stride),
                                                  FloatMatrix(to.data, to.stride).Transposed(), cols, rows);
  }

  void RunBand(const Band& band, const Scratch& scratch) const {
    PackBothWays(scratch.queries, scratch.queries_transposed, RowsOf(views_.query, band), band.queries,
                 depth_);
    PackBothWays(scratch.of_out, scratch.of_out_transposed, RowsOf(gradients_.of_out, band), band.queries,
                 width_);
    const Matrix out = RowsOf(views_.out, band);
    const Matrix peaks = RowsOf(*views_.peaks, band);
    const Matrix totals = RowsOf(*views_.totals, band);
    std::array<QueryState, kMaxBandQueries> states;
    for (int64_t row = 0; row < band.queries; ++row) {
      float* result = scratch.values_transposed;  // not yet in use
      gemm_.pack({result, 0, gemm_.panel_cols}, out.From(row, 0), Rounding::kNone, 1, width_);
      states[row] = {rules_.RulesOf(band.number, band.sequence, band.head, band.query + row),
                     {LoadUnaligned<float>(peaks.At(row, 0)), LoadUnaligned<float>(totals.At(row, 0))},
                     kernels_.dot(result, scratch.of_out[row], width_)};
    }
    std::fill_n(scratch.of_queries.data, band.queries * scratch.of_queries.stride, 0.0F);
    const int64_t end = states[band.queries - 1].seen.end;
    for (int64_t key = states[0].seen.begin; key < end; key += kBackwardBlockKeys)
      AddBlock(band, {key, std::min(key + kBackwardBlockKeys, end)}, scratch, states.data());
    gemm_.finish(scratch.of_queries.data, scratch.of_queries.stride, band.queries, depth_,
                 {options_.scale, 0, {}, RowsOf(gradients_.of_query, band)});
  }

  void AddBlock(const Band& band, KeyRange block, const Scratch& scratch, const QueryState* states) const {
    const int64_t count = block.end - block.begin;
    const int64_t first_key = band.sequence.first_key + block.begin;
    const auto block_of = [&](const View& view) {
      return HeadOf(view, band.sequence.batch, band.head / group_).From(first_key, 0);
    };
    const int64_t cols = gemm_.panel_cols;
    const Panels keys = {scratch.keys, cols, count * cols};
    const Panels keys_transposed = {scratch.keys_transposed, cols, depth_ * cols};
    const Panels values_transposed = {scratch.values_transposed, cols, width_ * cols};
    gemm_.pack(keys, block_of(views_.key), Rounding::kNone, count, depth_);
    gemm_.pack(keys_transposed, block_of(views_.key).Transposed(), Rounding::kNone, depth_, count);
    gemm_.pack(values_transposed, block_of(views_.value).Transposed(), Rounding::kNone, width_, count);
    // Those before `first_row` see none of the block.
    int64_t first_row = 0;
    while (states[first_row].seen.end <= block.begin) ++first_row;
    for (int64_t row = first_row; row < band.queries; row += kStripQueries) {
      const int64_t rows = std::min(kStripQueries, band.queries - row);
      const int64_t seen = std::min(block.end, states[row + rows - 1].seen.end) - block.begin;
      const int64_t padded = RoundUp(seen, gemm_.lanes);
      const auto strip_of = [row](const FloatRows& all) { return FloatMatrix(all[row], all.stride); };
      gemm_.multiply_block(
          {scratch.queries[row], scratch.queries.stride, keys_transposed, rows, padded, depth_, {}},
          {options_.scale, 0, {}, strip_of(scratch.weights)});
      gemm_.multiply_block(
          {scratch.of_out[row], scratch.of_out.stride, values_transposed, rows, padded, width_, {}},
          {1, 0, {}, strip_of(scratch.of_scores)});
      for (int64_t at = row; at < row + rows; ++at) {
        kernels_.weigh_backward(
            rules_.RowOf(states[at], {block.begin, block.begin + seen}, scratch.weights[at], 1),
            states[at].softmax, scratch.of_scores[at], options_.out_scale, states[at].mean);
        for (float* each : {scratch.weights[at], scratch.of_scores[at]})
          std::fill(each + padded, each + RoundUp(count, gemm_.lanes), 0.0F);
      }
      gemm_.multiply_block({scratch.of_scores[row],
                            scratch.of_scores.stride,
                            keys,
                            rows,
                            RoundUp(depth_, gemm_.lanes),
                            seen,
                            {}},
                           {1, 1, strip_of(scratch.of_queries), strip_of(scratch.of_queries)});
    }
    const int64_t rows = band.queries - first_row;
    const auto add_to = [&](const View& shares, const FloatRows& left, const FloatRows& right, float scale) {
      Matrix sums = HeadOf(shares, band.sequence.batch, band.head / group_).From(0, first_key);
      sums.data += (band.head % group_ * parts_ + band.part) * shares.layout.strides[2] * kFloatSize;
      gemm_.multiply_block({left.data + first_row,
                            left.stride,
                            AsPanels({right[first_row], right.stride}),
                            shares.layout.shape[3],
                            count,
                            rows,
                            {}},
                           {scale, 1, sums, sums});
    };
    add_to(gradients_.of_key, scratch.queries_transposed, scratch.of_scores, options_.scale);
    add_to(gradients_.of_value, scratch.of_out_transposed, scratch.weights, options_.out_scale);
    // A bias that is the same for all keys changes no weight.
    if (gradients_.of_bias == nullptr || gradients_.of_bias->layout.strides[3] == 0) return;
    const Matrix sums =
        HeadOf(*gradients_.of_bias, band.number, band.head).From(band.query + first_row, block.begin);
    gemm_.finish(scratch.of_scores[first_row], scratch.of_scores.stride, rows, count, {1, 1, sums, sums});
  }

  const GemmKernels& gemm_ = ActiveKernels().gemm;
  const AttentionKernels& kernels_ = ActiveAttentionKernels();
  const AttentionViews& views_;
  const AttentionGradients& gradients_;
  const AttentionOptions& options_;
  ScoreRules rules_{views_, options_};
  int64_t heads_ = views_.query.layout.shape[1];
  int64_t depth_ = views_.key.layout.shape[3];
  int64_t width_ = views_.value.layout.shape[3];
  int64_t group_ = heads_ / views_.key.layout.shape[1];
  int64_t parts_ = gradients_.of_key.layout.shape[2] / group_;  // of each head
};

}  // namespace

int64_t AttentionShares(const Shape& query, int64_t key_heads, int64_t sequences) {
  const int64_t parts = std::min(kWantedBackwardTasks / query[1] / std::max<int64_t>(sequences, 1),
                                 query[2] / (2 * kMaxBandQueries));
  return query[1] / key_heads * std::max<int64_t>(parts, 1);
}

void AttentionBackward(const AttentionViews& views, const AttentionGradients& gradients,
                       const AttentionOptions& options) {
  if (ScoreRules(views, options).HasIdleQueries())
    Fill(gradients.of_query, Scalar::Of(0).To(gradients.of_query.dtype));
  BlockedAttentionBackward(views, gradients, options).Execute();
}

}  // namespace foothill::compute
