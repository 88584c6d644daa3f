// A task takes some of the queries that share a head of keys, and passes over the keys a block at a time with
// a running softmax, so only a strip of one block's scores exists at once. Both products are the GEMM's: its
// blocked kernel, or for a few queries its thin one, which reads keys and values where they lie. Keys that
// the band hides from a whole strip are skipped.
#include "compute/attention/attention.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/attention/scores.h"
#include "compute/core/kernels.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// A task packs every key and value once, so it should have many rows.
constexpr int64_t kMaxTaskRows = 264;
constexpr int64_t kStripRows = 2 * kTileRows;
constexpr int64_t kMaxThinQueries = 4;
// Of a block of keys with its values; they stay in the second-level cache.
constexpr int64_t kBlockFloats = 64 * kKiB;
constexpr int64_t kMaxBlockKeys = 256;
// Multiply-adds; fewer are not worth handing to another thread.
constexpr int64_t kSmallestAttentionTask = 128 * kKiB;

bool HasDenseAxis(const Matrix& matrix) {
  return matrix.HasDenseRows() || matrix.Transposed().HasDenseRows();
}

int64_t PageOf(const View& table, int64_t sequence, int64_t page) {
  return LoadUnaligned<int32_t>(Matrix::Of(table).At(sequence, page));
}

// Calls visit(batch, first position, count) for each stretch of keys of each sequence. Throws for a bad page.
void ForEachStretch(const AttentionViews& views, std::span<const AttendedSequence> sequences,
                    FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  const Shape& shape = views.key.layout.shape;
  for (int64_t number = 0; const AttendedSequence& sequence : sequences) {
    if (views.page_table == nullptr && sequence.keys > 0)
      visit(sequence.batch, sequence.first_key, sequence.keys);
    for (int64_t key = 0; views.page_table != nullptr && key < sequence.keys; key += shape[2]) {
      const int64_t page = PageOf(*views.page_table, number, key / shape[2]);
      if (page < 0 || page >= shape[0]) {
        Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "blockTable[{}, {}] is {}, which is out of the range [0, {})",
             number, key / shape[2], page, shape[0]);
      }
      visit(page, 0, std::min(shape[2], sequence.keys - key));
    }
    ++number;
  }
}

int64_t RowsPerTask(int64_t rows) {
  return rows > 0 ? RoundUp(CeilDiv(rows, CeilDiv(rows, kMaxTaskRows)), kTileRows) : kTileRows;
}

class BlockedAttention {
 public:
  BlockedAttention(const AttentionViews& views, const AttentionOptions& options)
      : views_(views),
        options_(options),
        key_heads_(views.key.layout.shape[1]),
        depth_(views.key.layout.shape[3]),
        width_(views.value.layout.shape[3]),
        group_(views.query.layout.shape[1] / key_heads_),
        block_keys_(std::clamp(RoundDown(kBlockFloats / (depth_ + width_), kMaxPanelCols), kMaxPanelCols,
                               kMaxBlockKeys)),
        can_be_thin_(HasDenseAxis(Matrix::Of(views.key)) && HasDenseAxis(Matrix::Of(views.value))) {}

  void Execute() const {
    // For each listed sequence, how many tasks it and those before it have. The others are all alike.
    std::vector<int64_t> ends;
    int64_t task_rows = kTileRows;
    int64_t keys = 0;
    for (int64_t number = 0; number < std::max<int64_t>(std::ssize(options_.sequences), 1); ++number) {
      const AttendedSequence sequence = rules_.SequenceAt(number);
      task_rows = std::max(task_rows, RowsPerTask(group_ * sequence.queries));
      keys = std::max(keys, sequence.keys);
      if (!options_.sequences.empty()) ends.push_back((ends.empty() ? 0 : ends.back()) + TaskCount(sequence));
    }
    const int64_t each = TaskCount(rules_.SequenceAt(0));
    const int64_t grain =
        std::max<int64_t>(kSmallestAttentionTask / task_rows / (depth_ + width_) / (keys + 1), 1);
    ParallelFor(
        ends.empty() ? views_.out.layout.shape[0] * each : ends.back(), grain,
        [&](int64_t begin, int64_t end) {
          const Scratch scratch = TakeScratch(task_rows);
          for (int64_t index = begin; index < end; ++index) {
            const int64_t number =
                ends.empty() ? index / each : std::ranges::upper_bound(ends, index) - ends.begin();
            Run(TaskAt(number, ends.empty() ? index % each : index - (number > 0 ? ends[number - 1] : 0)),
                scratch);
          }
        });
  }

 private:
  // Its rows count the heads of a group for the first query, then for the next.
  struct Task {
    int64_t number;  // of the sequence
    AttendedSequence sequence;
    int64_t key_head;
    int64_t row;
    int64_t rows;
  };

  struct Scratch {
    FloatRows queries;
    FloatRows sums;
    FloatRows scores;
    float* keys;
    float* values;
  };

  struct QueryState : QueryRules {
    RunningSoftmax softmax;
  };

  int64_t TaskCount(const AttendedSequence& sequence) const {
    return key_heads_ * CeilDiv(group_ * sequence.queries, RowsPerTask(group_ * sequence.queries));
  }

  // The last queries come first. Under a causal band they take longest, so threads then end together.
  Task TaskAt(int64_t number, int64_t index) const {
    const AttendedSequence sequence = rules_.SequenceAt(number);
    const int64_t rows = group_ * sequence.queries;
    const int64_t parts = CeilDiv(rows, RowsPerTask(rows));
    const int64_t row = (parts - 1 - index % parts) * RowsPerTask(rows);
    return {number, sequence, index / parts, row, std::min(RowsPerTask(rows), rows - row)};
  }

  Scratch TakeScratch(int64_t task_rows) const {
    Scratch scratch = {{nullptr, PaddedStride(depth_)},
                       {nullptr, PaddedStride(width_)},
                       {nullptr, PaddedStride(block_keys_)},
                       nullptr,
                       nullptr};
    const int64_t floats = task_rows * (scratch.queries.stride + scratch.sums.stride) +
                           kStripRows * scratch.scores.stride +
                           block_keys_ * (depth_ + RoundUp(width_, kMaxPanelCols));
    scratch.queries.data = reinterpret_cast<float*>(ThreadScratch(floats * kFloatSize));
    scratch.sums.data = scratch.queries[task_rows];
    scratch.scores.data = scratch.sums[task_rows];
    scratch.keys = scratch.scores[kStripRows];
    scratch.values = scratch.keys + block_keys_ * depth_;
    return scratch;
  }

  int64_t QueryOf(const Task& task, int64_t row) const { return (task.row + row) / group_; }
  int64_t HeadOfRow(const Task& task, int64_t row) const {
    return task.key_head * group_ + (task.row + row) % group_;
  }

  Matrix RowOf(const View& view, const Task& task, int64_t row) const {
    return HeadOf(view, task.sequence.batch, HeadOfRow(task, row))
        .From(task.sequence.first_query + QueryOf(task, row), 0);
  }

  QueryState StateOf(const Task& task, int64_t row) const {
    return {rules_.RulesOf(task.number, task.sequence, HeadOfRow(task, row), QueryOf(task, row)),
            {-std::numeric_limits<float>::infinity(), 0}};
  }

  void Run(const Task& task, const Scratch& scratch) const {
    std::array<QueryState, kMaxTaskRows> states;
    for (int64_t row = 0; row < task.rows; ++row) {
      gemm_.pack({scratch.queries[row], 0, gemm_.panel_cols}, RowOf(views_.query, task, row), Rounding::kNone,
                 1, depth_);
      states[row] = StateOf(task, row);
    }
    std::fill_n(scratch.sums.data, task.rows * scratch.sums.stride, 0.0F);
    const int64_t page_keys = views_.page_table != nullptr ? views_.key.layout.shape[2] : INT64_MAX;
    const int64_t end = states[task.rows - 1].seen.end;
    for (KeyRange block = {0, states[0].seen.begin}; block.end < end;) {
      block.begin = block.end;
      block.end += std::min({block_keys_, end - block.begin, page_keys - block.begin % page_keys});
      AddBlock(task, block, scratch, states.data());
    }
    for (int64_t row = 0; row < task.rows; ++row) Finish(task, row, scratch, states[row].softmax);
  }

  void Finish(const Task& task, int64_t row, const Scratch& scratch, RunningSoftmax softmax) const {
    gemm_.finish(
        scratch.sums[row], 0, 1, width_,
        {softmax.total == 0 ? 0 : options_.out_scale / softmax.total, 0, {}, RowOf(views_.out, task, row)});
    const auto report = [&](const View& view, float value) {
      const Matrix to = RowOf(view, task, row);
      for (int64_t col = 0; col < view.layout.shape[3]; ++col) StoreUnaligned(value, to.At(0, col));
    };
    if (views_.peaks != nullptr) report(*views_.peaks, softmax.peak);
    if (views_.totals != nullptr) report(*views_.totals, softmax.total);
    if (views_.log_totals != nullptr) report(*views_.log_totals, softmax.peak + std::log(softmax.total));
  }

  // From this key of the sequence on, up to the end of its page.
  Matrix KeysFrom(const View& view, const Task& task, int64_t key) const {
    if (views_.page_table == nullptr)
      return HeadOf(view, task.sequence.batch, task.key_head).From(task.sequence.first_key + key, 0);
    const int64_t page_keys = view.layout.shape[2];
    return HeadOf(view, PageOf(*views_.page_table, task.number, key / page_keys), task.key_head)
        .From(key % page_keys, 0);
  }

  void AddBlock(const Task& task, KeyRange block, const Scratch& scratch, QueryState* states) const {
    const int64_t count = block.end - block.begin;
    const Matrix keys = KeysFrom(views_.key, task, block.begin).Transposed();
    const Matrix values = KeysFrom(views_.value, task, block.begin);
    const auto& [queries, sums, scores, key_floats, value_floats] = scratch;
    if (can_be_thin_ && group_ * task.sequence.queries <= kMaxThinQueries) {
      std::fill_n(scores.data, task.rows * scores.stride, 0.0F);
      gemm_.multiply_thin({queries.data, queries.stride, keys, Rounding::kNone, scores.data, scores.stride,
                           task.rows, count, depth_});
      Weigh(0, task.rows, block, options_.scale, scratch, states);
      gemm_.multiply_thin({scores.data, scores.stride, values, Rounding::kNone, sums.data, sums.stride,
                           task.rows, width_, count});
      return;
    }
    const Panels key_panels = {key_floats, gemm_.panel_cols, depth_ * gemm_.panel_cols};
    const Panels value_panels = {value_floats, gemm_.panel_cols, count * gemm_.panel_cols};
    gemm_.pack(key_panels, keys, Rounding::kNone, depth_, count);
    gemm_.pack(value_panels, values, Rounding::kNone, count, width_);
    for (int64_t row = 0; row < task.rows; row += kStripRows) {
      const int64_t rows = std::min(kStripRows, task.rows - row);
      const int64_t seen = std::min(block.end, states[row + rows - 1].seen.end) - block.begin;
      if (seen <= 0 || states[row].seen.begin >= block.end) continue;
      gemm_.multiply_block(
          {queries[row], queries.stride, key_panels, rows, RoundUp(seen, gemm_.lanes), depth_, {}},
          {options_.scale, 0, {}, FloatMatrix(scores.data, scores.stride)});
      Weigh(row, rows, {block.begin, block.begin + seen}, 1, scratch, states);
      const Matrix strip = FloatMatrix(sums[row], sums.stride);
      gemm_.multiply_block(
          {scores.data, scores.stride, value_panels, rows, RoundUp(width_, gemm_.lanes), seen, {}},
          {1, 1, strip, strip});
    }
  }

  void Weigh(int64_t first_row, int64_t rows, KeyRange block, float scale, const Scratch& scratch,
             QueryState* states) const {
    for (int64_t row = first_row; row < first_row + rows; ++row) {
      kernels_.weigh(rules_.RowOf(states[row], block, scratch.scores[row - first_row], scale),
                     states[row].softmax, scratch.sums[row], width_);
    }
  }

  const GemmKernels& gemm_ = ActiveKernels().gemm;
  const AttentionKernels& kernels_ = ActiveAttentionKernels();
  const AttentionViews& views_;
  const AttentionOptions& options_;
  ScoreRules rules_{views_, options_};
  int64_t key_heads_;
  int64_t depth_;  // features of a query or key
  int64_t width_;  // of a value
  int64_t group_;  // query heads for each head of keys
  int64_t block_keys_;
  bool can_be_thin_;
};

}  // namespace

void Attention(const AttentionViews& views, const AttentionOptions& options) {
  ForEachStretch(views, options.sequences, [](int64_t /*batch*/, int64_t /*first*/, int64_t /*count*/) {});
  if (ScoreRules(views, options).HasIdleQueries()) {
    Fill(views.out, Scalar::Of(0).To(views.out.dtype));
    if (views.totals != nullptr) Fill(*views.totals, Scalar::Of(0.0F));
    for (const View* logarithms : {views.peaks, views.log_totals}) {
      if (logarithms != nullptr) Fill(*logarithms, Scalar::Of(-std::numeric_limits<float>::infinity()));
    }
  }
  BlockedAttention(views, options).Execute();
}

bool ForEachAttendedPiece(const AttentionViews& views, std::span<const AttendedSequence> sequences,
                          int64_t limit, FunctionRef<void(ByteRange)> visit) {
  const auto for_each_piece = [&](FunctionRef<void(ByteRange)> take) {
    ForEachStretch(views, sequences, [&](int64_t batch, int64_t first, int64_t count) {
      for (const View* table : {&views.key, &views.value})
        ForEachRun(SliceOf(SliceOf(*table, 0, batch, 1), 2, first, count), take);
    });
  };
  int64_t pieces = 0;
  for_each_piece([&](ByteRange /*piece*/) { ++pieces; });
  if (pieces <= limit) for_each_piece(visit);
  return pieces <= limit;
}

}  // namespace foothill::compute
