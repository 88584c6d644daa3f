// Scaled dot-product attention, in float32 whatever the dtypes.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// Bounds the scratch.
inline constexpr int64_t kMaxHeadSize = 2048;

// Every view is [batch, head, position, feature], or [batch, head, query, key] for the last two. Consecutive
// query heads share a head of `key` and `value`. No input shares memory with `out`, which is not empty.
struct AttentionViews {
  const View& out;
  const View& query;
  const View& key;
  const View& value;
  const View* bias;  // may be null
  const View* mask;  // may be null; a byte other than 0 hides the key
};

// out = softmax(scale * query @ key^T + bias) @ value. A query that sees no key gives 0.
void Attention(const AttentionViews& views, float scale);

}  // namespace foothill::compute
