// Parts of a view that is not empty, and memory for a copy of one.
#pragma once

#include <cstdint>

#include "base/system/buffer.h"
#include "base/types/view.h"
#include "compute/core/plane.h"

namespace foothill::compute {

// The `count` positions of `axis` that begin at `start` and lie `step` apart. There is at least one.
View SliceOf(View view, int axis, int64_t start, int64_t count, int64_t step = 1);

// The last two axes, at the position that comes `number`th in the row-major order of the others.
Plane NthMatrixOf(const View& view, int64_t number);

// An uninitialised dense tensor.
struct DenseTemporary {
  DenseTemporary(DType dtype, const Shape& shape)
      : buffer(AllocateBuffer(shape.ElementCount() * SizeOf(dtype))),
        view{buffer.get(), dtype, Layout::Dense(shape)} {}

  Buffer buffer;
  View view;
};

}  // namespace foothill::compute
