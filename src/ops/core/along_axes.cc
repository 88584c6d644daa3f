#include "ops/core/along_axes.h"

#include <bit>

#include "ops/core/rules.h"

namespace foothill {

AlongAxes::AlongAxes(const Tensor& self, std::span<const int64_t> dims) : input_(self.WithRankAtLeast(1)) {
  if (dims.empty()) axes_ = (1U << input_.rank()) - 1;
  for (const int64_t dim : dims) {
    const int axis = CheckedAxis(dim, input_.rank());
    if (axes_[axis]) Refuse("dims is [{}], which names axis {} twice", Join(dims), axis);
    axes_.set(axis);
  }
}

int AlongAxes::axis() const { return std::countr_zero(axes_.to_ulong()); }

Tensor AlongAxes::Reduced(const Tensor& out, bool keep_dim) const {
  // Either shape fits, but a refusal should name the one that was asked for.
  if (!keep_dim) {
    Shape shape;
    for (int axis = 0; axis < input_.rank(); ++axis) {
      if (!axes_[axis]) shape.dims[shape.rank++] = input_.shape()[axis];
    }
    Conformed(out, shape, "the result has");
  }
  return Resized(out, 1);
}

Tensor AlongAxes::Resized(const Tensor& out, int64_t extent) const {
  Shape shape = input_.shape();
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (axes_[axis]) shape.dims[axis] = extent;
  }
  return ConformedOutput(out, shape, "the result has");
}

void AlongAxes::CheckHasElements() const {
  for (int axis = 0; axis < input_.rank(); ++axis) {
    if (axes_[axis] && input_.shape()[axis] == 0) {
      Refuse("{} is empty on axis {}, but this reduction needs at least one element", input_, axis);
    }
  }
}

void AlongAxes::CheckHoldsPositions(const Tensor& indices) const {
  if (indices.dtype == DType::kInt32 && length() - 1 > INT32_MAX) {
    Refuse("{} has dtype int32, which cannot hold positions up to {}", indices.name, length() - 1);
  }
}

Cost AlongAxes::CostOfPasses(const Tensor& tensor, double passes) {
  return Cost::OfBytes(passes * static_cast<double>(tensor.shape().ElementCount() * SizeOf(tensor.dtype)));
}

Tensor ConformedOutput(const Tensor& out, const Shape& shape, const char* source) {
  const Tensor conformed = Conformed(out, shape, source);
  CheckWritable(out);
  return conformed;
}

void CheckNamesDTypeOf(const Tensor& out, DType dtype) {
  if (dtype != out.dtype) Refuse("dtype is {}, but {} has dtype {}", dtype, out.name, out.dtype);
}

}  // namespace foothill
