// Operators that repeat slices or windows of a tensor, and the gradients that add the repeats up again.
#include <algorithm>

#include "compute/shape/rearrange.h"
#include "compute/shape/sequence.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/index/lookups.h"

namespace foothill {
namespace {

Tensor InOneLine(Planner& planner, const Tensor& tensor) {
  return Reshape(planner, tensor, Shape::Of({tensor.shape().ElementCount()}));
}

// `repeats` has one count for all positions of an axis, or one for each.
Tensor CountsFor(const Tensor& repeats, int64_t extent) {
  CheckRankBetween(repeats, 0, 1);
  CheckBroadcastsTo(repeats, Shape::Of({extent}), "the axis that is repeated");
  return repeats.BroadcastTo(Shape::Of({extent}));
}

void AddRepeatedPositions(Planner& planner, const Tensor& out, const Tensor& counts) {
  planner.AddStep(std::array{out.As(Access::kWrite), counts.As(Access::kRead)}, LookUpCost(out, counts),
                  [](std::span<const View> views) { compute::FillRepeatedPositions(views[0], views[1]); });
}

Tensor RepeatedPositions(Planner& planner, const Tensor& counts, int64_t total) {
  const Tensor positions = planner.Temporary(DType::kInt64, Shape::Of({total}));
  AddRepeatedPositions(planner, positions, counts);
  return positions;
}

}  // namespace

FOOTHILL_OPERATOR(Repeat,
                  (.header = "repeat", .dtypes = kAllTypes,
                   .summary = "out = self, tiled repeats times along each axis"),
                  (Input, self), (IntArray, repeats), (Output, out)) {
  if (std::ssize(repeats) < self.rank() || repeats.size() > kMaxRank) {
    Refuse("repeats has {} values, but for {} must have from {} to {}", repeats.size(), self, self.rank(),
           kMaxRank);
  }
  Shape tile = {.rank = static_cast<int>(repeats.size())};
  Shape shape = tile;
  const int added = tile.rank - self.rank();
  for (int axis = 0; axis < tile.rank; ++axis) {
    if (repeats[axis] < 0) Refuse("repeats is [{}], with a negative value", Join(repeats));
    tile.dims[axis] = axis < added ? 1 : self.shape()[axis - added];
    shape.dims[axis] = ExtentProduct(tile[axis], repeats[axis], "repeats");
  }
  CheckMoveOutput(out, self, shape);
  AddMoveStep(planner, out, self.BroadcastTo(tile),
              [](std::span<const View> views) { compute::RepeatWhole(views[0], views[1]); });
}

FOOTHILL_OPERATOR(RepeatInterleaveIntWithDim,
                  (.header = "repeat_interleave", .dtypes = kAllTypes,
                   .summary = "out = self with each slice along dim repeated"),
                  (Input, self), (Int64, repeats), (Int64, dim), (Int64, outputSize), (Output, out)) {
  const int axis = CheckedAxis(dim, self.rank());
  if (repeats < 0) Refuse("repeats is {}, but must not be negative", repeats);
  Shape shape = self.shape();
  shape.dims[axis] = ExtentProduct(shape[axis], repeats, "repeats");
  if (outputSize != shape[axis])
    Refuse("outputSize is {}, but the result has extent {}", outputSize, shape[axis]);
  CheckMoveOutput(out, self, shape);
  AddMoveStep(planner, out, self,
              [](std::span<const View> views) { compute::RepeatEach(views[0], views[1]); });
}

FOOTHILL_OPERATOR(RepeatInterleaveInt,
                  (.header = "repeat_interleave", .dtypes = kAllTypes,
                   .summary = "out = self, flattened, with each element repeated"),
                  (Input, self), (Int64, repeats), (Int64, outputSize), (Output, out)) {
  FrontEndOfRepeatInterleaveIntWithDim(planner, InOneLine(planner, self), repeats, 0, outputSize, out);
}

FOOTHILL_OPERATOR(RepeatInterleaveWithDim,
                  (.header = "repeat_interleave", .dtypes = kAllTypes,
                   .summary = "out = self with each slice along dim as often as its element of repeats says"),
                  (Input, self), (IndexInput, repeats), (Int64, dim), (Int64, outputSize), (Output, out)) {
  const Tensor table = WithAnAxis(self);
  const int axis = CheckedAxis(dim, table.rank());
  const Tensor counts = CountsFor(repeats, table.shape()[axis]);
  Shape shape = table.shape();
  shape.dims[axis] = outputSize;
  CheckMoveOutput(out, self, shape);
  if (out.IsEmpty() && self.IsEmpty()) return;
  AddSliceGather(planner, out, table, axis, RepeatedPositions(planner, counts, outputSize));
}

FOOTHILL_OPERATOR(RepeatInterleave,
                  (.header = "repeat_interleave", .dtypes = kAllTypes,
                   .summary = "out = self, flattened, with each element as often as that of repeats says"),
                  (Input, self), (IndexInput, repeats), (Int64, outputSize), (Output, out)) {
  FrontEndOfRepeatInterleaveWithDim(planner, InOneLine(planner, self), repeats, 0, outputSize, out);
}

FOOTHILL_OPERATOR(RepeatInterleaveTensor,
                  (.header = "repeat_interleave", .dtypes = parameter::IndexTypes::kTypes,
                   .summary = "out = each position of repeats, as often as its element says"),
                  (Input, repeats), (Int64, outputSize), (Output, out)) {
  CheckRank(repeats, 1);
  CheckShape(out, Shape::Of({outputSize}), "outputSize gives");
  CheckWritable(out);
  AlongAxes(repeats, 0).CheckHoldsPositions(out);
  AddRepeatedPositions(planner, out, repeats);
}

FOOTHILL_OPERATOR(
    RepeatInterleaveGrad,
    (.header = "repeat_interleave_grad", .dtypes = kFloatTypes,
     .summary = "out = the sums of runs of slices of yGrad along axis, whose lengths are in repeats"),
    (Input, yGrad), (IndexInput, repeats), (Int64, axis), (Output, out)) {
  const int along = CheckedAxis(axis, yGrad.rank());
  CheckRank(out, yGrad.rank());
  const Tensor counts = CountsFor(repeats, out.shape()[along]);
  Shape shape = yGrad.shape();
  shape.dims[along] = out.shape()[along];
  CheckMoveOutput(out, yGrad, shape);
  if (out.IsEmpty() && yGrad.IsEmpty()) return;
  AddSliceSums(planner, out, along, RepeatedPositions(planner, counts, yGrad.shape()[along]), yGrad);
}

FOOTHILL_OPERATOR(UnfoldGrad,
                  (.header = "unfold_grad", .dtypes = kRealTypes,
                   .summary = "gradIn = the sum of the windows in gradOut, each at its place along dim"),
                  (Input, gradOut), (IntArray, inputSizes), (Int64, dim), (Int64, size), (Int64, step),
                  (Output, gradIn)) {
  if (!std::ranges::equal(inputSizes, gradIn.shape().extents()))
    Refuse("inputSizes is [{}], which is not the shape of {}", Join(inputSizes), gradIn);
  CheckRankBetween(gradIn, 0, kMaxRank - 1);
  CheckMoveOutput(gradIn, gradOut, gradIn.shape());
  const Tensor table = WithAnAxis(gradIn);
  const int axis = CheckedAxis(dim, table.rank());
  if (step < 1) Refuse("step is {}, but must be positive", step);
  if (size < 0 || size > table.shape()[axis])
    Refuse("size is {}, but must be from 0 to the extent of {} on axis {}", size, gradIn, axis);
  const int64_t windows = ExtentSum((table.shape()[axis] - size) / step, 1, "inputSizes");
  Shape shape = gradIn.shape();
  shape.dims[axis] = windows;
  shape.dims[shape.rank++] = size;
  CheckShape(gradOut, shape, "the windows have");
  if (gradOut.IsEmpty()) return Fill(planner, gradIn, Scalar::Of(0));

  // The windows are laid end to end along the axis, and so are the positions that they cover.
  Tensor laid = gradOut.WithRankAtLeast(2);
  for (int each = laid.rank() - 1; each > axis + 1; --each) laid = laid.Transposed(each, each - 1);
  shape = table.shape();
  shape.dims[axis] = windows * size;
  const Tensor positions = planner.Temporary(DType::kInt64, Shape::Of({windows * size}));
  planner.AddElementwiseStep(positions, {}, [size, step](std::span<const View> views) {
    compute::FillWindowPositions(views[0], size, step);
  });
  AddSliceSums(planner, table, axis, positions, Reshape(planner, laid, shape));
}

}  // namespace foothill
