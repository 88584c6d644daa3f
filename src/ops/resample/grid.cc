// Sampling images at the points of a grid, and the grid of an affine map.
#include "compute/resample/grid.h"

#include "compute/shape/sequence.h"
#include "ops/core/builders.h"
#include "ops/resample/image_rules.h"

namespace foothill {
namespace {

using compute::GridSampling;

GridSampling CheckedSampling(int axes, int64_t interpolation, int64_t padding, bool aligns_corners) {
  if (interpolation < 0 || interpolation > (axes == 2 ? 2 : 1)) {
    Refuse("interpolationMode is {}, but must be 0 for linear, 1 for nearest or, on two axes, 2 for cubic",
           interpolation);
  }
  if (padding < 0 || padding > 2)
    Refuse("paddingMode is {}, but must be 0 for zeros, 1 for the border or 2 for reflection", padding);
  return {static_cast<compute::GridFilter>(interpolation), static_cast<compute::GridPadding>(padding),
          aligns_corners};
}

Shape SampledShape(int axes, const Tensor& input, const Tensor& grid) {
  CheckRank(input, axes + 2);
  CheckRank(grid, axes + 2);
  CheckDTypeMatches(grid, input);
  CheckedImageExtents(input, axes);
  if (grid.shape()[0] != input.shape()[0] || grid.shape()[axes + 1] != axes)
    Refuse("{} must have the first extent of {}, and a last extent of {}", grid, input, axes);
  Shape shape = input.shape();
  for (int axis = 0; axis < axes; ++axis) shape.dims[2 + axis] = grid.shape()[1 + axis];
  return shape;
}

void PlanGridSampling(Planner& planner, int axes, const Tensor& input, const Tensor& grid,
                      GridSampling sampling, const Tensor& out) {
  CheckMoveOutput(out, input, SampledShape(axes, input, grid));
  AddDenseStep(planner, {out}, {input, grid}, [sampling](std::span<const View> views) {
    compute::SampleGrid(views[0], views[1], views[2], sampling);
  });
}

void PlanGridSamplingBackward(Planner& planner, int axes, const Tensor& grad_output, const Tensor& input,
                              const Tensor& grid, GridSampling sampling, std::span<const bool> mask,
                              const std::optional<Tensor>& input_grad,
                              const std::optional<Tensor>& grid_grad) {
  CheckOutputMask(mask, {{"inputGrad", input_grad}, {"gridGrad", grid_grad}});
  const Shape sampled = SampledShape(axes, input, grid);
  if (mask[0]) {
    CheckImageGradients(grad_output, sampled, input, *input_grad);
    AddDenseStep(planner, {*input_grad}, {grad_output, grid}, [sampling](std::span<const View> views) {
      compute::SampleGridInputBackward(views[0], views[1], views[2], sampling);
    });
  }
  if (mask[1]) {
    CheckImageGradients(grad_output, sampled, grid, *grid_grad);
    AddDenseStep(planner, {*grid_grad}, {grad_output, input, grid}, [sampling](std::span<const View> views) {
      compute::SampleGridPointsBackward(views[0], views[1], views[2], views[3], sampling);
    });
  }
}

// The coordinates of the elements along an axis, followed by `later_axes` axes of extent 1.
Tensor GridCoordinates(Planner& planner, DType dtype, int64_t count, int later_axes, bool aligns_corners) {
  Tensor line = planner.Temporary(dtype, Shape::Of({count}));
  const double step = count == 1 ? 0 : 2 / static_cast<double>(aligns_corners ? count - 1 : count);
  const double start = -step * static_cast<double>(count - 1) / 2;
  planner.AddStep(std::array{line.As(Access::kWrite)}, line.AccessCost(), [=](std::span<const View> views) {
    compute::FillSequence(views[0], Scalar::Of(start), Scalar::Of(step));
  });
  while (line.rank() <= later_axes) line = line.WithUnitAxis(1);
  return line;
}

}  // namespace

FOOTHILL_OPERATOR(GridSampler2D,
                  (.header = "grid_sampler2d", .dtypes = kFloatTypes,
                   .summary = "out = input at the points of grid, in which an image spans [-1, 1]",
                   .formats = Formats::kChannelsFirst),
                  (Input, input), (Input, grid), (Int64, interpolationMode), (Int64, paddingMode),
                  (Flag, alignCorners), (Output, out)) {
  PlanGridSampling(planner, 2, input, grid, CheckedSampling(2, interpolationMode, paddingMode, alignCorners),
                   out);
}

FOOTHILL_OPERATOR(
    GridSampler2DBackward,
    (.header = "grid_sampler2d_backward", .dtypes = kFloatTypes,
     .summary = "inputGrad, gridGrad = those gradients of GridSampler2D that outputMask asks for",
     .formats = Formats::kChannelsFirst),
    (Input, gradOutput), (Input, input), (Input, grid), (Int64, interpolationMode), (Int64, paddingMode),
    (Flag, alignCorners), (BoolArray, outputMask), (OptionalOutput, inputGrad), (OptionalOutput, gridGrad)) {
  PlanGridSamplingBackward(planner, 2, gradOutput, input, grid,
                           CheckedSampling(2, interpolationMode, paddingMode, alignCorners), outputMask,
                           inputGrad, gridGrad);
}

FOOTHILL_OPERATOR(GridSampler3D,
                  (.header = "grid_sampler3d", .dtypes = kFloatTypes,
                   .summary = "out = input at the points of grid, in which an image spans [-1, 1]",
                   .formats = Formats::kChannelsFirst),
                  (Input, input), (Input, grid), (Int64, interpolationMode), (Int64, paddingMode),
                  (Flag, alignCorners), (Output, out)) {
  PlanGridSampling(planner, 3, input, grid, CheckedSampling(3, interpolationMode, paddingMode, alignCorners),
                   out);
}

FOOTHILL_OPERATOR(
    GridSampler3DBackward,
    (.header = "grid_sampler3d_backward", .dtypes = kFloatTypes,
     .summary = "inputGrad, gridGrad = those gradients of GridSampler3D that outputMask asks for",
     .formats = Formats::kChannelsFirst),
    (Input, gradOutput), (Input, input), (Input, grid), (Int64, interpolationMode), (Int64, paddingMode),
    (Flag, alignCorners), (BoolArray, outputMask), (OptionalOutput, inputGrad), (OptionalOutput, gridGrad)) {
  PlanGridSamplingBackward(planner, 3, gradOutput, input, grid,
                           CheckedSampling(3, interpolationMode, paddingMode, alignCorners), outputMask,
                           inputGrad, gridGrad);
}

FOOTHILL_OPERATOR(
    AffineGrid,
    (.header = "affine_grid", .dtypes = kFloatTypes,
     .summary = "out = the points to which the matrices theta map the elements of images of shape size"),
    (Input, theta), (IntArray, size), (Flag, alignCorners), (Output, out)) {
  if (size.size() != 4 && size.size() != 5) Refuse("size has {} values, but must have 4 or 5", size.size());
  const int axes = static_cast<int>(size.size()) - 2;
  CheckShape(theta, Shape::Of({size[0], axes, axes + 1}), "size asks for");
  CheckMoveOutput(out, theta,
                  axes == 2 ? Shape::Of({size[0], size[2], size[3], 2})
                            : Shape::Of({size[0], size[2], size[3], size[4], 3}));
  if (out.IsEmpty()) return;
  // The sum is [N, coordinate, image], whose rows are long. Only its last term has the full size.
  Tensor matrices = theta;
  Tensor target = out;
  for (int axis = axes; axis > 0; --axis) {
    matrices = matrices.WithUnitAxis(3);
    target = target.Transposed(axis, axis + 1);
  }
  Tensor sum = matrices.Selected(2, axes);
  for (int column = axes - 1; column >= 0; --column) {
    const Tensor coordinates =
        GridCoordinates(planner, WidenedDType(theta.dtype), size[axes + 1 - column], column, alignCorners);
    sum = Addcmul(planner, sum, matrices.Selected(2, column), coordinates, 1);
  }
  Store(planner, target, sum);
}

}  // namespace foothill
