#include "compute/sort/distinct_slices.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/core/row_matrix.h"

namespace foothill::compute {
namespace {

template <class T>
bool RowPrecedes(const std::byte* a, const std::byte* b, int64_t length) {
  for (int64_t at = 0; at < length; ++at) {
    const T left = LoadUnaligned<T>(a + at * sizeof(T));
    const T right = LoadUnaligned<T>(b + at * sizeof(T));
    if (std::isnan(left) != std::isnan(right)) return std::isnan(right);
    if (left < right || right < left) return left < right;
  }
  return false;
}

template <class T>
bool RowsAreEqual(const std::byte* a, const std::byte* b, int64_t length) {
  for (int64_t at = 0; at < length; ++at) {
    if (LoadUnaligned<T>(a + at * sizeof(T)) != LoadUnaligned<T>(b + at * sizeof(T))) return false;
  }
  return true;
}

}  // namespace

SliceGroups GroupEqualSlices(const View& x, int axis, bool sorts) {
  SliceGroups groups;
  const int64_t count = x.layout.shape[axis];
  if (count == 0) return groups;
  View slices = x;
  for (auto* each : {&slices.layout.shape.dims, &slices.layout.strides})
    std::rotate(each->begin(), each->begin() + axis, each->begin() + axis + 1);
  const DType dtype = ComparisonDType(x.dtype);
  const DenseInput dense(slices, dtype);
  const int64_t length = x.layout.shape.ElementCount() / count;
  const auto row = [&](int64_t at) { return dense.view().data + at * length * SizeOf(dtype); };
  auto precedes = RowPrecedes<float>;
  auto are_equal = RowsAreEqual<float>;
  WithLoopType(dtype, [&]<class T>() {
    precedes = RowPrecedes<T>;
    are_equal = RowsAreEqual<T>;
  });

  std::vector<int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (sorts)
    std::ranges::stable_sort(order, [&](int64_t a, int64_t b) { return precedes(row(a), row(b), length); });
  groups.group_of_slice.resize(count);
  for (const int64_t at : order) {
    if (groups.firsts.empty() || !are_equal(row(groups.firsts.back()), row(at), length)) {
      groups.firsts.push_back(at);
      groups.counts.push_back(0);
    }
    ++groups.counts.back();
    groups.group_of_slice[at] = std::ssize(groups.firsts) - 1;
  }
  return groups;
}

}  // namespace foothill::compute
