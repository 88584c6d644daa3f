// Scaled dot-product attention, in float32 whatever the dtypes.
#pragma once

#include <cstdint>
#include <span>

#include "base/types/view.h"
#include "base/util/function_ref.h"

namespace foothill::compute {

// Bounds the scratch.
inline constexpr int64_t kMaxHeadSize = 2048;

// Every view is [batch, head, position, feature] unless it says otherwise. Consecutive query heads share a
// head of `key` and `value`. No input shares memory with an output, and `out` is not empty. Pointers may be
// null.
struct AttentionViews {
  const View& out;
  const View& query;
  const View& key;
  const View& value;
  // These two are [sequence, head, query, key]. A byte of the mask other than 0 hides the key.
  const View* bias = nullptr;
  const View* mask = nullptr;
  // Dense bytes with a bit for each [batch, head, query, key], the lowest first. 0 drops that weight.
  const View* keep_bits = nullptr;
  // [sequence, page] of int32. With it, the batches of `key` and `value` are pages, and it lists each
  // sequence's.
  const View* page_table = nullptr;
  // float32. All features of a query get its highest score, its sum of e^(score - that), or the log of its
  // sum of e^score.
  const View* peaks = nullptr;
  const View* totals = nullptr;
  const View* log_totals = nullptr;
};

// Positions of the views, where a batch is not just one whole sequence.
struct AttendedSequence {
  int64_t batch;
  int64_t first_query;
  int64_t queries;
  int64_t first_key;  // 0 in pages
  int64_t keys;
  int64_t first_bit = 0;  // of its [head, query, key] in `keep_bits`
};

// Query i sees the keys from i - before to i + after.
struct AttentionBand {
  static constexpr int64_t kNoLimit = int64_t{1} << 60;

  int64_t before = kNoLimit;
  int64_t after = kNoLimit;
  bool ends_together = false;  // the last query, not the first, has the position of its like among the keys
};

struct AttentionOptions {
  float scale;
  float out_scale = 1;
  AttentionBand band{};
  // If there are any, queries that none of them has see no key.
  std::span<const AttendedSequence> sequences{};
};

// out = out_scale * softmax(scale * query @ key^T + bias) @ value. A query that sees no key gives 0. It
// throws a fault, having written nothing, if a page that a sequence needs does not exist.
void Attention(const AttentionViews& views, const AttentionOptions& options);

// Its views are [batch, head, position, feature] too, unless they say otherwise.
struct AttentionGradients {
  const View& of_out;
  const View& of_query;
  // float32 [batch, key head, share, feature, position] with dense positions, which are added to. The
  // gradient is the sum of the shares, of which there are AttentionShares.
  const View& of_key;
  const View& of_value;
  // May be null. It is float32 and broadcast to [sequence, head, query, key], and is added to.
  const View* of_bias;
};

// Into how many shares the queries of a key head are split, so that they can be worked on side by side.
int64_t AttentionShares(const Shape& query, int64_t key_heads, int64_t sequences);

// It reads `out`, `peaks` and `totals` as Attention wrote them, and makes each block of weights again from
// those. There are no pages.
void AttentionBackward(const AttentionViews& views, const AttentionGradients& gradients,
                       const AttentionOptions& options);

// Lists the dense pieces of `key` and `value` that the sequences have. Returns false, having listed none, if
// there are more than `limit`.
bool ForEachAttendedPiece(const AttentionViews& views, std::span<const AttendedSequence> sequences,
                          int64_t limit, FunctionRef<void(ByteRange)> visit);

}  // namespace foothill::compute
