// Matrix products whose rows, or whose depth, a list divides into groups.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/types/view.h"

namespace foothill::compute {

// The numbers are those of groupListType.
enum class GroupListKind : uint8_t {
  kEnds,
  kSizes,
  kIndexedSizes,  // rows of the group's index and its size
};

// A stretch of the divided axis.
struct ProductGroup {
  int64_t index;  // of its weight, or of its result
  int64_t start;
  int64_t size;
};

// The groups of an int32 or int64 list, in its order. Throws a fault unless they lie within `extent` and
// their indices are below `count`.
std::vector<ProductGroup> ReadGroupList(const View& list, GroupListKind kind, int64_t extent, int64_t count);

// Each span has one matrix for each index, or else one view with the index as its first axis.

// y[group] = x[group] @ weights[index] + biases[index], and the rows after the last group are zeros. `y` is
// not empty. `biases` may be none, and else each has one row.
void MultiplyRowGroups(const View& y, const View& x, std::span<const View> weights,
                       std::span<const View> biases, std::span<const ProductGroup> groups);

// ys[index] = x[:, group] @ weight[group], which is not empty.
void MultiplyDepthGroups(std::span<const View> ys, const View& x, const View& weight,
                         std::span<const ProductGroup> groups);

}  // namespace foothill::compute
