// What embedding layers need beside a lookup. Any view may be empty, and none shares memory with an output.
// Each function throws a fault for an index that is out of range, before it writes anything.
#pragma once

#include <cstdint>
#include <span>

#include "base/types/view.h"
#include "compute/index/linked_rows.h"

namespace foothill::compute {

// Each row of `out` gets the sum or the mean of the rows of `grad` that have its index. The row
// `padding_index` gets 0.
void EmbeddingGradient(const View& out, const View& grad, const View& indices, int64_t padding_index,
                       bool averages);

struct BagViews {
  const View& out;
  const View& bag_of_index;  // empty if it is not wanted
  const View& bag_sizes;     // it may have an element more than there are bags, which gets 0
  const View& winners;       // the rows of the maxima, or else like `bag_sizes`
  const View& table;
  const View& indices;
  const View& offsets;  // where each bag starts, and perhaps where the last one ends
  const View& weights;  // one for each index, or empty
};

// An index that equals `padding_index` is left out. It also throws a fault for offsets that are out of order.
void PoolBags(const BagViews& views, RowPooling pooling, int64_t padding_index);

// Scales each of `rows`, which are distinct and in range, whose norm is above `limit` down to it.
void LimitRowNorms(const View& table, std::span<const int64_t> rows, double limit, double order);

}  // namespace foothill::compute
