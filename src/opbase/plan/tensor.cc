#include "opbase/plan/tensor.h"

#include "base/debug/dcheck.h"

namespace foothill {

// The strides of an empty tensor may be anything, so they take no part in arithmetic.
Tensor Tensor::Sliced(int axis, int64_t start, int64_t count, int64_t step) const {
  FOOTHILL_DCHECK(axis >= 0 && axis < rank());
  Tensor slice = *this;
  slice.layout.shape.dims[axis] = count;
  if (slice.IsEmpty()) return slice;
  FOOTHILL_DCHECK(start >= 0 && start + (count - 1) * step < shape()[axis]);
  slice.offset += start * layout.strides[axis];
  slice.layout.strides[axis] = count == 1 ? 0 : layout.strides[axis] * step;
  return slice;
}

Tensor Tensor::WithUnitAxis(int axis) const {
  FOOTHILL_DCHECK(axis >= 0 && axis <= rank() && rank() < kMaxRank);
  Layout wider = layout;
  for (int moved = wider.shape.rank++; moved > axis; --moved) {
    wider.shape.dims[moved] = wider.shape[moved - 1];
    wider.strides[moved] = wider.strides[moved - 1];
  }
  wider.shape.dims[axis] = 1;
  wider.strides[axis] = 0;
  return With(wider);
}

std::string ToText(const Tensor& tensor) { return Format("{} {}", tensor.name, tensor.shape()); }

}  // namespace foothill
