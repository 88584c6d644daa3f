// Operators that move elements, and convert them if the dtypes differ.
#include <vector>

#include "compute/elementwise/elementwise.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

void PlanCopy(Planner& planner, const Tensor& to, const Tensor& from) {
  CheckWritable(to);
  planner.AddCopy(to, from);
}

void Concatenate(View out, std::span<const View> parts, int axis) {
  for (const View& part : parts) {
    out.layout.shape = part.layout.shape;
    compute::Copy(out, part);
    out.data += part.layout.shape[axis] * out.layout.strides[axis] * SizeOf(out.dtype);
  }
}

}  // namespace

FOOTHILL_OPERATOR(InplaceCopy,
                  (.header = "copy", .dtypes = kAllTypes, .summary = "self = src, broadcast and converted"),
                  (InPlace, self), (Input, src)) {
  CheckBroadcastsTo(src, self.shape(), "self");
  PlanCopy(planner, self, src);
}

FOOTHILL_OPERATOR(Cast,
                  (.header = "cast", .dtypes = kAllTypes,
                   .summary = "out = self as dtype; floats saturate into integers"),
                  (Input, self), (DataType, dtype), (Output, out)) {
  if (dtype != out.dtype) Refuse("dtype is {}, but out has dtype {}", dtype, out.dtype);
  CheckShape(out, self.shape(), "self has");
  PlanCopy(planner, out, self);
}

FOOTHILL_OPERATOR(Cat, (.header = "cat", .dtypes = kAllTypes, .summary = "out = tensors joined along dim"),
                  (InputList, tensors), (Int64, dim), (Output, out)) {
  if (tensors.empty()) Refuse("tensors is an empty list");
  const int axis = CheckedAxis(dim, out.rank());
  CheckWritable(out);
  std::vector<Operand> operands = {out.As(Access::kWrite)};
  int64_t room = out.shape()[axis];
  for (const Tensor& part : tensors) {
    CheckHolds(out, part.dtype);
    if (part.shape() == Shape::Of({0})) continue;  // as in PyTorch, this shape fits anywhere
    Shape widened = part.shape();
    widened.dims[axis] = out.shape()[axis];
    if (widened != out.shape()) Refuse("the shapes of {} and {} may differ on axis {} only", part, out, axis);
    room -= part.shape()[axis];
    if (room < 0) break;
    if (!part.IsEmpty()) operands.push_back(part.As(Access::kRead));
  }
  if (room != 0)
    Refuse("the shape of {} is too {} on axis {} for the tensors", out, room < 0 ? "short" : "long", axis);
  if (out.IsEmpty()) return;
  planner
      .AddStep(operands, out.AccessCost(),
               [axis](std::span<const View> views) { Concatenate(views[0], views.subspan(1), axis); })
      .OnlyMoves();
}

FOOTHILL_OPERATOR(Stack,
                  (.header = "stack", .dtypes = kAllTypes,
                   .summary = "out = tensors joined along a new axis, dim"),
                  (InputList, tensors), (Int64, dim), (Output, out)) {
  if (tensors.empty()) Refuse("tensors is an empty list");
  CheckRank(out, tensors[0].rank() + 1);
  const int axis = CheckedAxis(dim, out.rank());
  ListArgument<Tensor> slices = tensors;
  for (Tensor& slice : slices) {
    CheckShape(slice, tensors[0].shape(), "tensors[0] has");
    slice = slice.WithUnitAxis(axis);
  }
  Shape shape = slices[0].shape();
  shape.dims[axis] = std::ssize(slices);
  CheckShape(out, shape, "the result has");
  FrontEndOfCat(planner, slices, axis, out);
}

}  // namespace foothill
