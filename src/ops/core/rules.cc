#include "ops/core/rules.h"

namespace foothill {

void CheckRank(const Tensor& tensor, int rank) {
  if (tensor.rank() != rank) Refuse("{} has rank {}, but must have rank {}", tensor, tensor.rank(), rank);
}

void CheckShape(const Tensor& tensor, const Shape& shape, const char* source) {
  if (tensor.shape() != shape)
    Refuse("{} has shape {}, but {} shape {}", tensor.name, tensor.shape(), source, shape);
}

Tensor Conformed(const Tensor& tensor, const Shape& shape, const char* source) {
  Layout layout = {.shape = shape};
  int given = 0;
  const auto skip_ones = [&] {
    while (given < tensor.rank() && tensor.shape()[given] == 1) ++given;
  };
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape[axis] == 1) continue;
    skip_ones();
    if (given == tensor.rank() || tensor.shape()[given] != shape[axis]) CheckShape(tensor, shape, source);
    layout.strides[axis] = tensor.layout.strides[given++];
  }
  skip_ones();
  if (given < tensor.rank()) CheckShape(tensor, shape, source);
  return tensor.With(layout);
}

void CheckBroadcastsTo(const Tensor& tensor, const Shape& shape, const char* target) {
  if (!BroadcastsTo(tensor.shape(), shape))
    Refuse("{} does not broadcast to the shape of {}, {}", tensor, target, shape);
}

Shape BroadcastShape(const Tensor& a, const Tensor& b) {
  const std::optional<Shape> shape = Broadcast(a.shape(), b.shape());
  if (!shape) Refuse("the shapes of {} and {} do not broadcast", a, b);
  return *shape;
}

int CheckedAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) Refuse("dim is {}, which is no axis of a tensor of rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void CheckWritable(const Tensor& out) {
  for (int axis = 0; axis < out.rank(); ++axis) {
    if (out.layout.strides[axis] == 0 && out.shape()[axis] > 1 && !out.IsEmpty()) {
      Refuse("{} has stride 0 on axis {}, so several results would go to one element", out, axis);
    }
  }
}

void CheckRoom(const Tensor& out, const Shape& largest, int axis) {
  CheckRank(out, largest.rank);
  Shape given = out.shape();
  // A position in a tensor of rank 0 takes no room.
  if (given[axis] >= largest[axis] || largest.IsEmpty()) given.dims[axis] = largest[axis];
  if (given != largest) {
    Refuse("{} must have room for the largest result, of shape {}; it gets the shape of the real one", out,
           largest);
  }
  CheckWritable(out);
}

// The last words are PyTorch's, which programs and tests look for.
void CheckHolds(const Tensor& out, DType result) {
  if (KindOf(out.dtype) < KindOf(result)) {
    Refuse(
        "{} has dtype {}, which cannot hold the result, of dtype {}: it can't be cast to the desired output "
        "type",
        out.name, out.dtype, result);
  }
}

void CheckOutputMask(std::span<const bool> mask, std::initializer_list<MaskedOutput> outputs) {
  if (mask.size() != outputs.size())
    Refuse("outputMask has {} values, but must have {}", mask.size(), outputs.size());
  for (size_t index = 0; const MaskedOutput& output : outputs) {
    if (mask[index] && !output.tensor)
      Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null, but outputMask[{}] asks for it", output.name, index);
    ++index;
  }
}

}  // namespace foothill
