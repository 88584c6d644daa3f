#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill::compute {

// Two axes of some memory. The strides are in bytes; the extents travel separately.
struct Plane {
  std::byte* data;
  int64_t row_stride;
  int64_t col_stride;

  std::byte* At(int64_t row, int64_t col) const { return data + row * row_stride + col * col_stride; }
  Plane From(int64_t row, int64_t col) const { return {At(row, col), row_stride, col_stride}; }
  Plane Transposed() const { return {data, col_stride, row_stride}; }
};

// Copies rows x cols elements of one size between planes that share no memory.
using PlaneCopy = void (*)(Plane to, Plane from, int64_t rows, int64_t cols);

}  // namespace foothill::compute
