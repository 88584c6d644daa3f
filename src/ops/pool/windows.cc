// Operators on images, [N, C, H, W] or [C, H, W]: pooling, unfolding and resizing.
#include <algorithm>

#include "compute/elementwise/elementwise.h"
#include "compute/index/indexing.h"
#include "compute/pool/bilinear.h"
#include "compute/pool/windows.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

using compute::SlidingWindow;
using Pair = std::array<int64_t, 2>;

// For the height and the width. One value serves both.
Pair PairOf(std::span<const int64_t> values, const char* name, int64_t lowest) {
  if (values.empty() || values.size() > 2)
    Refuse("{} has {} values, but must have 1 or 2", name, values.size());
  for (const int64_t value : values) {
    if (value < lowest || value > INT32_MAX) {
      Refuse("{} is [{}], but its values must be from {} to {}", name, Join(values), lowest, INT32_MAX);
    }
  }
  return {values.front(), values.back()};
}

SlidingWindow WindowOf(Pair kernel, Pair stride, Pair pad, Pair dilation) {
  return {{{kernel[0], stride[0], pad[0], dilation[0]}, {kernel[1], stride[1], pad[1], dilation[1]}}};
}

Pair ImageSize(const Tensor& self) {
  CheckRankBetween(self, 3, 4);
  const Pair size = {self.shape()[self.rank() - 2], self.shape()[self.rank() - 1]};
  if (size[0] == 0 || size[1] == 0) Refuse("{} has a height or width of 0", self);
  return size;
}

Shape WithImageSize(Shape shape, Pair size) {
  shape.dims[shape.rank - 2] = size[0];
  shape.dims[shape.rank - 1] = size[1];
  return shape;
}

// With `rounds_up` a last window may reach past the padding, if it starts before the padding does.
Pair WindowCounts(const Tensor& self, const SlidingWindow& window, bool rounds_up) {
  Pair counts = ImageSize(self);
  for (int at = 0; at < 2; ++at) {
    const compute::WindowAxis& axis = window[at];
    const int64_t extent = counts[at];
    const int64_t room =
        ExtentSum(extent, 2 * axis.pad + (rounds_up ? axis.stride - 1 : 0), "the padding") - axis.Reach();
    if (room < 0) {
      Refuse("the kernel spans {} elements, which is more than the padded {} of {}", axis.Reach(),
             at == 0 ? "height" : "width", self);
    }
    counts[at] = room / axis.stride + 1;
    if (rounds_up && axis.Start(counts[at] - 1) >= extent) --counts[at];
  }
  return counts;
}

SlidingWindow PoolWindow(Pair kernel, std::span<const int64_t> strides, Pair pad, Pair dilation) {
  if (pad[0] > kernel[0] / 2 || pad[1] > kernel[1] / 2) {
    Refuse("the padding is [{}], but must be at most half of the kernel, [{}]", Join(pad), Join(kernel));
  }
  return WindowOf(kernel, strides.empty() ? kernel : PairOf(strides, "strides", 1), pad, dilation);
}

template <class Body>
void PlanPool(Planner& planner, const Tensor& self, const SlidingWindow& window, bool rounds_up,
              const Tensor& out, const Body& body) {
  CheckMoveOutput(out, self, WithImageSize(self.shape(), WindowCounts(self, window, rounds_up)));
  AddUnaryStep(planner, out.WithRankAtLeast(4), self.WithRankAtLeast(4), body);
}

// The order of four values is not documented, so they are accepted only where it makes no difference.
Pair MaxPoolPadding(std::span<const int64_t> pads) {
  if (pads.empty()) return {0, 0};
  if (pads.size() != 4) return PairOf(pads, "pads", 0);
  if (std::ranges::count(pads, pads[0]) != 4)
    Refuse("pads is [{}], but four values must be equal", Join(pads));
  return PairOf(pads.first(2), "pads", 0);
}

void CheckResize(const Tensor& self, std::span<const int64_t> size, const Tensor& out) {
  CheckRank(self, 4);
  ImageSize(self);
  if (size.size() != 2) Refuse("outputSize has {} values, but must have 2", size.size());
  CheckMoveOutput(out, self, WithImageSize(self.shape(), PairOf(size, "outputSize", 1)));
}

}  // namespace

FOOTHILL_OPERATOR(Im2col,
                  (.header = "im2col", .dtypes = kAllTypes,
                   .summary = "out = each sliding window of self as a column",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, dilation), (IntArray, padding),
                  (IntArray, stride), (Output, out)) {
  const SlidingWindow window = WindowOf(PairOf(kernelSize, "kernelSize", 1), PairOf(stride, "stride", 1),
                                        PairOf(padding, "padding", 0), PairOf(dilation, "dilation", 1));
  const Pair counts = WindowCounts(self, window, /*rounds_up=*/false);
  const int64_t rows =
      ExtentProduct(self.shape()[self.rank() - 3], window[0].kernel * window[1].kernel, "kernelSize");
  const int64_t cols = ExtentProduct(counts[0], counts[1], "padding");
  CheckMoveOutput(out, self,
                  self.rank() == 4 ? Shape::Of({self.shape()[0], rows, cols}) : Shape::Of({rows, cols}));
  AddMoveStep(planner, out.WithRankAtLeast(3), self.WithRankAtLeast(4),
              [window, across = counts[1]](std::span<const View> views) {
                compute::UnfoldWindows(views[0], views[1], window, across);
              });
}

FOOTHILL_OPERATOR(AvgPool2d,
                  (.header = "avgpool2d", .dtypes = kFloatTypes,
                   .summary = "out = the mean of each sliding window of self",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, strides), (IntArray, paddings),
                  (Flag, ceilMode), (Flag, countIncludePad), (Int64, divisorOverride), (Int8, cubeMathType),
                  (Output, out)) {
  if (cubeMathType != 0 && cubeMathType != 1) {
    Refuse("cubeMathType is {}, but must be 0 or 1: pooling in a lower precision is not modelled",
           cubeMathType);
  }
  const SlidingWindow window =
      PoolWindow(PairOf(kernelSize, "kernelSize", 1), strides, PairOf(paddings, "paddings", 0), {1, 1});
  PlanPool(planner, self, window, ceilMode, out, [=](std::span<const View> views) {
    compute::PoolAverage(views[0], views[1], window, countIncludePad, divisorOverride);
  });
}

FOOTHILL_OPERATOR(MaxPool,
                  (.header = "max_pool", .dtypes = kFloatTypes,
                   .summary = "out = the maximum of each sliding window of self",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelShape), (IntArray, strides), (Int64, autoPad),
                  (IntArray, pads), (IntArray, dilations), (Int64, ceilMode), (Output, out)) {
  if (autoPad != 0) Refuse("autoPad is {}, but must be 0", autoPad);
  if (ceilMode != 0 && ceilMode != 1) Refuse("ceilMode is {}, but must be 0 or 1", ceilMode);
  const SlidingWindow window =
      PoolWindow(PairOf(kernelShape, "kernelShape", 1), strides, MaxPoolPadding(pads),
                 dilations.empty() ? Pair{1, 1} : PairOf(dilations, "dilations", 1));
  PlanPool(planner, self, window, ceilMode == 1, out,
           [window](std::span<const View> views) { compute::PoolMaximum(views[0], views[1], window); });
}

// A device fills `indices` with a mask that only its own gradient can read.
FOOTHILL_OPERATOR(
    MaxPool2dWithMask,
    (.header = "max_pool2d_with_indices", .dtypes = kFloatTypes,
     .summary = "out = the maximum of each sliding window of self; indices, an opaque int8 mask, = 0",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, kernelSize), (IntArray, stride), (IntArray, padding), (IntArray, dilation),
    (Flag, ceilMode), (Output, out), (AnyOutput, indices)) {
  const SlidingWindow window = PoolWindow(PairOf(kernelSize, "kernelSize", 1), stride,
                                          PairOf(padding, "padding", 0), PairOf(dilation, "dilation", 1));
  PlanPool(planner, self, window, ceilMode, out,
           [window](std::span<const View> views) { compute::PoolMaximum(views[0], views[1], window); });
  planner.CheckDType(indices.name, indices.dtype, {DType::kInt8});
  const Pair counts = WindowCounts(self, window, ceilMode);
  const int64_t row_bytes = 32 * (CeilDiv(ExtentProduct(counts[0], counts[1], "padding"), 16) + 1);
  CheckShape(indices, WithImageSize(self.shape(), {window[0].kernel * window[1].kernel, row_bytes}),
             "a device's mask has");
  CheckWritable(indices);
  planner.AddElementwiseStep(
      indices, {}, [](std::span<const View> views) { compute::Fill(views[0], Scalar::Of<int8_t>(0)); });
}

FOOTHILL_OPERATOR(UpsampleNearest2dV2,
                  (.header = "upsample_nearest_2d_v2", .dtypes = kAllTypes,
                   .summary = "UpsampleNearest2d, by the given scales; one that is not above 0 is left out",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Float, scalesH), (Float, scalesW), (Output, out)) {
  CheckResize(self, outputSize, out);
  AddMoveStep(planner, out, self, [=](std::span<const View> views) {
    compute::ResizeToNearest(views[0], views[1], {scalesH, scalesW});
  });
}

FOOTHILL_OPERATOR(UpsampleNearest2d,
                  (.header = "upsample_nearest_2d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the nearest element towards the origin",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Output, out)) {
  FrontEndOfUpsampleNearest2dV2(planner, self, outputSize, 0, 0, out);
}

FOOTHILL_OPERATOR(
    UpsampleBilinear2d,
    (.header = "upsample_bilinear_2d", .dtypes = kFloatTypes,
     .summary = "out = self resized to outputSize, by linear interpolation; a scale of 0 is left out",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scalesH), (Double, scalesW),
    (Output, out)) {
  CheckResize(self, outputSize, out);
  AddUnaryStep(planner, out, self, [=](std::span<const View> views) {
    compute::ResizeBilinearly(views[0], views[1], alignCorners, {scalesH, scalesW});
  });
}

}  // namespace foothill
