// Products with int8 or int4 weights, which are unpacked a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// A matrix of signed integers. Positions count elements; of two in a byte, the even one is the low nibble.
struct PackedLayout {
  int64_t bits;   // 8 or 4
  int64_t first;  // the position of element (0, 0)
  int64_t row_stride;
  int64_t col_stride;
};

// Element (k, n) stands for (integer + offset[k / group_size, n]) * scale[k / group_size, n].
struct QuantizedMatrix {
  const std::byte* data;
  PackedLayout layout;
  int64_t group_size;
  const View& scale;   // of a half type
  const View* offset;  // may be null
};

// out = x @ weight + bias, in float32. The views have rank 2, and `bias` is null or has the shape of `out`,
// which is not empty. No input shares memory with it.
void QuantizedProduct(const View& out, const View& x, const QuantizedMatrix& weight, const View* bias);

}  // namespace foothill::compute
