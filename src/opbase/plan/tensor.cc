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

Tensor Tensor::Selected(int axis, int64_t position) const {
  Tensor slice = Sliced(axis, position, 1);
  Layout& narrower = slice.layout;
  for (const int last = --narrower.shape.rank; axis <= last; ++axis) {
    narrower.shape.dims[axis] = axis < last ? narrower.shape[axis + 1] : 0;
    narrower.strides[axis] = axis < last ? narrower.strides[axis + 1] : 0;
  }
  return slice;
}

Tensor Tensor::Transposed(int first, int second) const {
  Layout swapped = layout;
  std::swap(swapped.shape.dims[first], swapped.shape.dims[second]);
  std::swap(swapped.strides[first], swapped.strides[second]);
  return With(swapped);
}

std::string ToText(const Tensor& tensor) { return Format("{} {}", tensor.name, tensor.shape()); }

}  // namespace foothill
