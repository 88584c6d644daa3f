// A task takes some of the queries that share a head of keys, and passes over the keys a block at a time with
// a running softmax, so only a strip of one block's scores exists at once. Both products are the GEMM's: its
// blocked kernel, or for a few queries its thin one, which reads keys and values where they lie.
#include "compute/attention/attention.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/attention/attention_kernels.h"
#include "compute/core/kernels.h"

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

Matrix HeadOf(const View& view, int64_t batch, int64_t head) {
  Matrix matrix = Matrix::Of(view);
  if (view.layout.shape.IsEmpty()) return {{}, view.dtype};
  matrix.data += (batch * view.layout.strides[0] + head * view.layout.strides[1]) * SizeOf(view.dtype);
  return matrix;
}

bool HasDenseAxis(const Matrix& matrix) {
  return matrix.HasDenseRows() || matrix.Transposed().HasDenseRows();
}

class BlockedAttention {
 public:
  BlockedAttention(const AttentionViews& views, float scale)
      : views_(views),
        scale_(scale),
        key_heads_(views.key.layout.shape[1]),
        keys_(views.key.layout.shape[2]),
        depth_(views.key.layout.shape[3]),
        width_(views.value.layout.shape[3]),
        queries_(views.query.layout.shape[2]),
        group_(views.query.layout.shape[1] / key_heads_),
        rows_(group_ * queries_),
        task_rows_(RoundUp(CeilDiv(rows_, CeilDiv(rows_, kMaxTaskRows)), kTileRows)),
        block_keys_(std::clamp(RoundDown(kBlockFloats / (depth_ + width_), kMaxPanelCols), kMaxPanelCols,
                               kMaxBlockKeys)),
        is_thin_(rows_ <= kMaxThinQueries && HasDenseAxis(Matrix::Of(views.key)) &&
                 HasDenseAxis(Matrix::Of(views.value))) {}

  void Execute() const {
    const int64_t parts = CeilDiv(rows_, task_rows_);
    const int64_t grain =
        std::max<int64_t>(kSmallestAttentionTask / task_rows_ / (depth_ + width_) / (keys_ + 1), 1);
    ParallelFor(views_.out.layout.shape[0] * key_heads_ * parts, grain, [&](int64_t begin, int64_t end) {
      const Scratch scratch = TakeScratch();
      for (int64_t index = begin; index < end; ++index) {
        const int64_t row = index % parts * task_rows_;
        Run({index / parts / key_heads_, index / parts % key_heads_, row, std::min(task_rows_, rows_ - row)},
            scratch);
      }
    });
  }

 private:
  // Its rows count the queries of the first head of a group, then those of the next.
  struct Task {
    int64_t batch;
    int64_t key_head;
    int64_t row;
    int64_t rows;
  };

  struct Rows {
    float* data;
    int64_t stride;

    float* operator[](int64_t row) const { return data + row * stride; }
  };

  struct Scratch {
    Rows queries;
    Rows sums;
    Rows scores;
    float* keys;
    float* values;
  };

  struct QueryState {
    RunningSoftmax softmax;
    std::byte* bias;
    std::byte* mask;
  };

  Scratch TakeScratch() const {
    Scratch scratch = {{nullptr, PaddedStride(depth_)},
                       {nullptr, PaddedStride(width_)},
                       {nullptr, PaddedStride(block_keys_)},
                       nullptr,
                       nullptr};
    const int64_t floats = task_rows_ * (scratch.queries.stride + scratch.sums.stride) +
                           kStripRows * scratch.scores.stride +
                           block_keys_ * (depth_ + RoundUp(width_, kMaxPanelCols));
    scratch.queries.data = reinterpret_cast<float*>(ThreadScratch(floats * kFloatSize));
    scratch.sums.data = scratch.queries[task_rows_];
    scratch.scores.data = scratch.sums[task_rows_];
    scratch.keys = scratch.scores[kStripRows];
    scratch.values = scratch.keys + block_keys_ * depth_;
    return scratch;
  }

  Matrix RowOf(const View* view, const Task& task, int64_t row) const {
    if (view == nullptr) return {};
    row += task.row;
    return HeadOf(*view, task.batch, task.key_head * group_ + row / queries_).From(row % queries_, 0);
  }

  void Run(const Task& task, const Scratch& scratch) const {
    std::array<QueryState, kMaxTaskRows> states;
    for (int64_t row = 0; row < task.rows; ++row) {
      gemm_.pack({scratch.queries[row], 0, gemm_.panel_cols}, RowOf(&views_.query, task, row),
                 Rounding::kNone, 1, depth_);
      states[row] = {{-std::numeric_limits<float>::infinity(), 0},
                     RowOf(views_.bias, task, row).data,
                     RowOf(views_.mask, task, row).data};
    }
    std::fill_n(scratch.sums.data, task.rows * scratch.sums.stride, 0.0F);
    for (int64_t key = 0; key < keys_; key += block_keys_) AddBlock(task, key, scratch, states.data());
    for (int64_t row = 0; row < task.rows; ++row) {
      const float total = states[row].softmax.total;
      gemm_.finish(scratch.sums[row], 0, 1, width_,
                   {total == 0 ? 0 : 1 / total, 0, {}, RowOf(&views_.out, task, row)});
    }
  }

  void AddBlock(const Task& task, int64_t first_key, const Scratch& scratch, QueryState* states) const {
    const int64_t count = std::min(block_keys_, keys_ - first_key);
    const Matrix keys = HeadOf(views_.key, task.batch, task.key_head).From(first_key, 0).Transposed();
    const Matrix values = HeadOf(views_.value, task.batch, task.key_head).From(first_key, 0);
    const auto& [queries, sums, scores, key_floats, value_floats] = scratch;
    if (is_thin_) {
      std::fill_n(scores.data, task.rows * scores.stride, 0.0F);
      gemm_.multiply_thin({queries.data, queries.stride, keys, Rounding::kNone, scores.data, scores.stride,
                           task.rows, count, depth_});
      Weigh(0, task.rows, first_key, scale_, scratch, states);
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
      gemm_.multiply_block(
          {queries[row], queries.stride, key_panels, rows, RoundUp(count, gemm_.lanes), depth_, {}},
          {scale_, 0, {}, FloatMatrix(scores.data, scores.stride)});
      Weigh(row, rows, first_key, 1, scratch, states);
      const Matrix strip = FloatMatrix(sums[row], sums.stride);
      gemm_.multiply_block(
          {scores.data, scores.stride, value_panels, rows, RoundUp(width_, gemm_.lanes), count, {}},
          {1, 1, strip, strip});
    }
  }

  void Weigh(int64_t first_row, int64_t rows, int64_t first_key, float scale, const Scratch& scratch,
             QueryState* states) const {
    const auto layout_of = [](const View* view) { return view != nullptr ? Matrix::Of(*view) : Matrix{}; };
    ScoreRow scores = {nullptr, std::min(block_keys_, keys_ - first_key), scale, layout_of(views_.bias),
                       layout_of(views_.mask)};
    for (int64_t row = first_row; row < first_row + rows; ++row) {
      scores.scores = scratch.scores[row - first_row];
      scores.bias.data = states[row].bias + first_key * scores.bias.col_stride;
      scores.mask.data = states[row].mask + first_key * scores.mask.col_stride;
      kernels_.weigh(scores, states[row].softmax, scratch.sums[row], width_);
    }
  }

  const GemmKernels& gemm_ = ActiveKernels().gemm;
  const AttentionKernels& kernels_ = ActiveAttentionKernels();
  const AttentionViews& views_;
  float scale_;
  int64_t key_heads_;
  int64_t keys_;
  int64_t depth_;  // features of a query or key
  int64_t width_;  // of a value
  int64_t queries_;
  int64_t group_;  // query heads for each head of keys
  int64_t rows_;
  int64_t task_rows_;
  int64_t block_keys_;
  bool is_thin_;
};

}  // namespace

void Attention(const AttentionViews& views, float scale) { BlockedAttention(views, scale).Execute(); }

}  // namespace foothill::compute
