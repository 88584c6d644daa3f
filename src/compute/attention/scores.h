// Which keys a query sees, and what is added to their scores. Attention and its gradient share this.
#pragma once

#include <algorithm>

#include "compute/attention/attention.h"
#include "compute/attention/attention_kernels.h"

namespace foothill::compute {

inline Matrix HeadOf(const View& view, int64_t batch, int64_t head) {
  Matrix matrix = Matrix::Of(view);
  if (view.layout.shape.IsEmpty()) return {{}, view.dtype};
  matrix.data += (batch * view.layout.strides[0] + head * view.layout.strides[1]) * SizeOf(view.dtype);
  return matrix;
}

// Rows of floats in a thread's scratch.
struct FloatRows {
  float* data;
  int64_t stride;

  float* operator[](int64_t row) const { return data + row * stride; }
};

struct KeyRange {
  int64_t begin;
  int64_t end;
};

// One query's row of the bias, the mask, the band and the dropout bits.
struct QueryRules {
  std::byte* bias;
  std::byte* mask;
  KeyRange seen;
  int64_t first_bit;
};

class ScoreRules {
 public:
  ScoreRules(const AttentionViews& views, const AttentionOptions& options)
      : views_(views), options_(options), bias_(MatrixOf(views.bias)), mask_(MatrixOf(views.mask)) {}

  int64_t SequenceCount() const {
    return options_.sequences.empty() ? views_.query.layout.shape[0] : std::ssize(options_.sequences);
  }

  AttendedSequence SequenceAt(int64_t number) const {
    if (!options_.sequences.empty()) return options_.sequences[number];
    const Shape& queries = views_.query.layout.shape;
    const int64_t keys = views_.key.layout.shape[2];
    return {number, 0,    queries[2],
            0,      keys, views_.keep_bits != nullptr ? number * queries[1] * queries[2] * keys : 0};
  }

  // Whether the views have queries that no sequence has.
  bool HasIdleQueries() const {
    int64_t idle = views_.query.layout.shape[0] * views_.query.layout.shape[2];
    for (const AttendedSequence& sequence : options_.sequences) idle -= sequence.queries;
    return !options_.sequences.empty() && idle > 0;
  }

  // `sequence` is the one with this number.
  QueryRules RulesOf(int64_t number, const AttendedSequence& sequence, int64_t head, int64_t query) const {
    const auto over_scores = [&](const View* view) {
      return view != nullptr ? HeadOf(*view, number, head).At(query, 0) : nullptr;
    };
    const auto [queries, keys] = std::pair(sequence.queries, sequence.keys);
    const AttentionBand& band = options_.band;
    const int64_t middle = query + (band.ends_together ? keys - queries : 0);
    return {over_scores(views_.bias),
            over_scores(views_.mask),
            {std::clamp<int64_t>(middle - band.before, 0, keys),
             std::clamp<int64_t>(middle + band.after + 1, 0, keys)},
            views_.keep_bits != nullptr ? sequence.first_bit + (head * queries + query) * keys : 0};
  }

  // `scores` are those of a block of keys, and have yet to be multiplied by `scale`.
  ScoreRow RowOf(const QueryRules& query, KeyRange block, float* scores, float scale) const {
    ScoreRow row = {scores, block.end - block.begin, scale, bias_, mask_};
    row.bias.data = query.bias + block.begin * bias_.col_stride;
    row.mask.data = query.mask + block.begin * mask_.col_stride;
    row.end_of_seen = std::clamp<int64_t>(query.seen.end - block.begin, 0, row.count);
    row.first_seen = std::clamp<int64_t>(query.seen.begin - block.begin, 0, row.end_of_seen);
    if (views_.keep_bits != nullptr) row.keep_bits = views_.keep_bits->data;
    row.first_bit = query.first_bit + block.begin;
    return row;
  }

 private:
  static Matrix MatrixOf(const View* view) { return view != nullptr ? Matrix::Of(*view) : Matrix{}; }

  const AttentionViews& views_;
  const AttentionOptions& options_;
  Matrix bias_;
  Matrix mask_;
};

}  // namespace foothill::compute
