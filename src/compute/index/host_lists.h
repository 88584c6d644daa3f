// Small operands, such as indices and weights, as vectors in row-major order. Any of them may be empty.
#pragma once

#include <cstdint>
#include <vector>

#include "base/types/view.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {

// `values` has as many elements as `shape`.
template <class T>
View ViewOfList(const std::vector<T>& values, const Shape& shape) {
  return {reinterpret_cast<std::byte*>(const_cast<T*>(values.data())), kDTypeOf<T>, Layout::Dense(shape)};
}

template <class T>
std::vector<T> ReadList(const View& view) {
  std::vector<T> values(view.layout.shape.ElementCount());
  if (!values.empty()) Copy(ViewOfList(values, view.layout.shape), view);
  return values;
}

// `values` has at least as many elements as `out`.
template <class T>
void WriteList(const View& out, const std::vector<T>& values) {
  if (!out.layout.shape.IsEmpty()) Copy(out, ViewOfList(values, out.layout.shape));
}

enum class NegativeIndex : uint8_t { kIsFault, kCountsFromEnd };

// Throws a fault for the first index that is out of range. None of the results is negative.
std::vector<int64_t> ListIndices(const View& index, int64_t extent,
                                 NegativeIndex negative = NegativeIndex::kIsFault);

std::vector<int64_t> SortedDistinct(std::vector<int64_t> values);

}  // namespace foothill::compute
