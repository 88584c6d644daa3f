// Sums of chosen rows of a matrix: embedding gradients, embedding bags and the routing of tokens to experts.
#pragma once

#include <cstdint>
#include <span>

#include "base/types/view.h"

namespace foothill::compute {

// Row `from` of a table contributes to row `to` of an output. Both are in range.
struct RowLink {
  int64_t to;
  int64_t from;
  double weight = 1;
};

enum class RowPooling : uint8_t { kSum, kMean, kMaximum };

// Each row of `out` pools its links in their order, and is 0 if it has none. A row is the last axis of a view
// of floats, and rows are numbered in row-major order. The views share no memory, and may be empty. A maximum
// ignores the weights, takes a NaN only from the first link, and tells `winners` the row of each element.
void PoolLinkedRows(const View& out, const View& table, std::span<const RowLink> links, RowPooling pooling,
                    const View* winners = nullptr);

// Sets the weight of each link to the dot product of its two rows.
void WeighByDotProducts(std::span<RowLink> links, const View& to, const View& from);

}  // namespace foothill::compute
