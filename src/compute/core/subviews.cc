#include "compute/core/subviews.h"

#include "base/debug/dcheck.h"

namespace foothill::compute {

View SliceOf(View view, int axis, int64_t start, int64_t count, int64_t step) {
  FOOTHILL_DCHECK(count > 0 && start >= 0 && start + (count - 1) * step < view.layout.shape[axis]);
  int64_t& stride = view.layout.strides[axis];
  view.data += start * stride * SizeOf(view.dtype);
  view.layout.shape.dims[axis] = count;
  stride = count == 1 ? 0 : stride * step;
  return view;
}

Plane NthMatrixOf(const View& view, int64_t number) {
  const auto& [shape, strides] = view.layout;
  int64_t offset = 0;
  for (int axis = shape.rank - 3; axis >= 0; --axis) {
    offset += number % shape[axis] * strides[axis];
    number /= shape[axis];
  }
  const int64_t size = SizeOf(view.dtype);
  return {view.data + offset * size, strides[shape.rank - 2] * size, strides[shape.rank - 1] * size};
}

}  // namespace foothill::compute
