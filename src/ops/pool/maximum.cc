// Max pooling, with sliding and adaptive windows, and its inverse.
#include <algorithm>

#include "ops/core/builders.h"
#include "ops/pool/window_rules.h"

namespace foothill {
namespace {

Pooling MaximumPooling(const Tensor& self, int axes, std::span<const int64_t> kernel,
                       std::span<const int64_t> strides, std::span<const int64_t> padding,
                       std::span<const int64_t> dilation, bool rounds_up) {
  const PoolWindows windows =
      PoolingWindows(axes, WindowValues(kernel, axes, "kernelSize", 1), strides,
                     WindowValues(padding, axes, "padding", 0), WindowValues(dilation, axes, "dilation", 1));
  return Pooling::Sliding(self, axes, windows, rounds_up);
}

// The order of four values is not documented, so they are accepted only where it makes no difference.
PoolWindows::PerAxis MaxPoolPadding(std::span<const int64_t> pads) {
  if (pads.empty()) return {};
  if (pads.size() == 4 && std::ranges::count(pads, pads[0]) != 4)
    Refuse("pads is [{}], but four values must be equal", Join(pads));
  return WindowValues(pads.size() == 4 ? pads.first(2) : pads, 2, "pads", 0);
}

bool HasLongPositions(const Tensor& self, int axes) {
  return ExtentProduct(self.shape().extents().last(axes), "self") > INT32_MAX;
}

// The loop keeps positions in lanes as wide as those of the values.
DType MaximaSearchDType(const Tensor& self, int axes) {
  const DType dtype = compute::ComparisonDType(self.dtype);
  return dtype == DType::kFloat32 && HasLongPositions(self, axes) ? DType::kFloat64 : dtype;
}

void AddMaximaSearch(Planner& planner, const Tensor& self, const Pooling& pooling, const Tensor& out,
                     const Tensor* indices) {
  if (out.IsEmpty()) return;
  const DType dtype = MaximaSearchDType(self, pooling.axes);
  const DType position = dtype == DType::kFloat32 ? DType::kInt32 : DType::kInt64;
  const Tensor positions = indices != nullptr ? *indices : planner.Temporary(position, out.shape());
  AddDenseStep(planner, {{out, dtype}, {positions, position}}, {{self, dtype}},
               [axes = pooling.axes, windows = pooling.windows](std::span<const View> views) {
                 compute::FindMaxima({views[0], axes}, {views[1], axes}, {views[2], axes}, windows);
               });
}

void PlanMaxima(Planner& planner, const Tensor& self, const Pooling& pooling, const Tensor& out) {
  CheckMoveOutput(out, self, pooling.result);
  if (!kFloatTypes.Has(self.dtype)) return AddMaximaSearch(planner, self, pooling, out, nullptr);
  AddUnaryStep(planner, out.WithRankAtLeast(4), self.WithRankAtLeast(4),
               [window = DownAndAcross(pooling.windows)](std::span<const View> views) {
                 compute::PoolMaximum(views[0], views[1], window);
               });
}

void PlanMaximaWithIndices(Planner& planner, const Tensor& self, const Pooling& pooling, const Tensor& out,
                           const Tensor& indices) {
  CheckMoveOutput(out, self, pooling.result);
  CheckShape(indices, pooling.result, "the result has");
  CheckWritable(indices);
  if (indices.dtype == DType::kInt32 && HasLongPositions(self, pooling.axes))
    Refuse("indices has dtype int32, which cannot hold every position in an image of {}", self);
  AddMaximaSearch(planner, self, pooling, out, &indices);
}

void CheckPoolMask(const Planner& planner, const Tensor& indices, const Pooling& pooling) {
  planner.CheckDType(indices.name, indices.dtype, {DType::kInt8});
  const int64_t windows = ExtentProduct(pooling.result.extents().last(2), "padding");
  const int64_t taps = int64_t{pooling.windows.kernel[1]} * pooling.windows.kernel[2];
  const int64_t row_bytes = ExtentProduct(32, (windows - 1) / 16 + 2, "padding");
  CheckShape(indices, WithImageExtents(pooling.result, 2, {1, taps, row_bytes}), "a device's mask has");
}

void AddPlacement(Planner& planner, const Tensor& values, const Tensor& indices, int axes, bool adds,
                  const Tensor& out) {
  CheckShape(indices, values.shape(), adds ? "gradOutput has" : "self has");
  AddDenseStep(planner, {out}, {values, {indices, indices.dtype}}, [axes, adds](std::span<const View> views) {
    compute::PlaceAtPositions({views[0], axes}, {views[1], axes}, {views[2], axes}, adds);
  });
}

void PlanMaximaBackward(Planner& planner, const Tensor& grad_output, const Tensor& self,
                        const Tensor& indices, const Pooling& pooling, const Tensor& grad_input) {
  CheckImageGradients(grad_output, pooling.result, self, grad_input);
  AddPlacement(planner, grad_output, indices, pooling.axes, /*adds=*/true, grad_input);
}

void PlanUnpooling(Planner& planner, const Tensor& self, const Tensor& indices, int axes,
                   std::span<const int64_t> output_size, const Tensor& out) {
  if (indices.dtype == DType::kInt8) {
    Refuse(
        "indices has dtype int8, as the mask of MaxPool2dWithMask does, which holds no positions. "
        "MaxPool2dWithIndices gives them, and torch_npu calls it with TORCH_NPU_USE_COMPATIBLE_IMPL=1");
  }
  planner.CheckDType(indices.name, indices.dtype, parameter::IndexTypes::kTypes);
  CheckedImageExtents(self, axes);
  CheckMoveOutput(out, self,
                  WithImageExtents(self.shape(), axes, CheckedImageSize(output_size, axes, "outputSize", 1)));
  AddPlacement(planner, self, indices, axes, /*adds=*/false, out);
}

}  // namespace

FOOTHILL_OPERATOR(MaxPool,
                  (.header = "max_pool", .dtypes = kNumberTypes,
                   .summary = "out = the maximum of each sliding window of self",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelShape), (IntArray, strides), (Int64, autoPad),
                  (IntArray, pads), (IntArray, dilations), (Int64, ceilMode), (Output, out)) {
  if (autoPad != 0) Refuse("autoPad is {}, but must be 0", autoPad);
  if (ceilMode != 0 && ceilMode != 1) Refuse("ceilMode is {}, but must be 0 or 1", ceilMode);
  const PoolWindows windows =
      PoolingWindows(2, WindowValues(kernelShape, 2, "kernelShape", 1), strides, MaxPoolPadding(pads),
                     dilations.empty() ? PoolWindows().dilation : WindowValues(dilations, 2, "dilations", 1));
  PlanMaxima(planner, self, Pooling::Sliding(self, 2, windows, ceilMode == 1), out);
}

// A device fills `indices` with a mask that only its own gradient can read. Ours finds the maxima again, so
// that inference does not pay for their positions.
FOOTHILL_OPERATOR(
    MaxPool2dWithMask,
    (.header = "max_pool2d_with_indices", .dtypes = kNumberTypes,
     .summary = "out = the maximum of each sliding window of self; indices, an opaque int8 mask, = 0",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, kernelSize), (IntArray, stride), (IntArray, padding), (IntArray, dilation),
    (Flag, ceilMode), (Output, out), (AnyOutput, indices)) {
  const Pooling pooling = MaximumPooling(self, 2, kernelSize, stride, padding, dilation, ceilMode);
  PlanMaxima(planner, self, pooling, out);
  CheckPoolMask(planner, indices, pooling);
  CheckWritable(indices);
  Fill(planner, indices, Scalar::Of<int8_t>(0));
}

FOOTHILL_OPERATOR(MaxPool2dWithMaskBackward,
                  (.header = "max_pool2d_with_indices_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of MaxPool2dWithMask, from self; indices is not read",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (AnyInput, indices), (IntArray, kernelSize),
                  (IntArray, stride), (IntArray, padding), (IntArray, dilation), (Flag, ceilMode),
                  (Output, gradInput)) {
  const Pooling pooling = MaximumPooling(self, 2, kernelSize, stride, padding, dilation, ceilMode);
  CheckImageGradients(gradOutput, pooling.result, self, gradInput);
  CheckPoolMask(planner, indices, pooling);
  const DType dtype = MaximaSearchDType(self, 2);
  AddDenseStep(planner, {{gradInput, dtype}}, {{gradOutput, dtype}, {self, dtype}},
               [windows = pooling.windows](std::span<const View> views) {
                 compute::MaximaBackward({views[0], 2}, {views[1], 2}, {views[2], 2}, windows);
               });
}

FOOTHILL_OPERATOR(MaxPool2dWithIndices,
                  (.header = "max_pool2d_with_indices", .dtypes = kNumberTypes,
                   .summary = "out, indices = the maximum of each sliding window of self, and its position",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, stride), (IntArray, padding),
                  (IntArray, dilation), (Flag, ceilMode), (Output, out), (IndexOutput, indices)) {
  PlanMaximaWithIndices(
      planner, self, MaximumPooling(self, 2, kernelSize, stride, padding, dilation, ceilMode), out, indices);
}

FOOTHILL_OPERATOR(MaxPool2dWithIndicesBackward,
                  (.header = "max_pool2d_with_indices_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = zeros like self, with gradOutput added at indices",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IndexInput, indices), (IntArray, kernelSize),
                  (IntArray, stride), (IntArray, padding), (IntArray, dilation), (Flag, ceilMode),
                  (Output, gradInput)) {
  PlanMaximaBackward(planner, gradOutput, self, indices,
                     MaximumPooling(self, 2, kernelSize, stride, padding, dilation, ceilMode), gradInput);
}

FOOTHILL_OPERATOR(MaxPool3dWithArgmax,
                  (.header = "max_pool3d_with_argmax", .dtypes = kNumberTypes,
                   .summary = "out, indices = the maximum of each sliding window of self, and its position",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, stride), (IntArray, padding),
                  (IntArray, dilation), (Flag, ceilMode), (Output, out), (IndexOutput, indices)) {
  PlanMaximaWithIndices(
      planner, self, MaximumPooling(self, 3, kernelSize, stride, padding, dilation, ceilMode), out, indices);
}

FOOTHILL_OPERATOR(MaxPool3dWithArgmaxBackward,
                  (.header = "max_pool3d_with_argmax_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = zeros like self, with gradOutput added at indices",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IndexInput, indices), (IntArray, kernelSize),
                  (IntArray, stride), (IntArray, padding), (IntArray, dilation), (Flag, ceilMode),
                  (Output, gradInput)) {
  PlanMaximaBackward(planner, gradOutput, self, indices,
                     MaximumPooling(self, 3, kernelSize, stride, padding, dilation, ceilMode), gradInput);
}

FOOTHILL_OPERATOR(
    AdaptiveMaxPool2d,
    (.header = "adaptive_max_pool2d", .dtypes = kFloatTypes,
     .summary = "out, indices = the maxima of outputSize windows that cover self, and their positions",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Output, out), (IndexOutput, indices)) {
  PlanMaximaWithIndices(planner, self, Pooling::Adaptive(self, 2, outputSize), out, indices);
}

FOOTHILL_OPERATOR(AdaptiveMaxPool2dBackward,
                  (.header = "adaptive_max_pool2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = zeros like self, with gradOutput added at indices",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IndexInput, indices), (Output, gradInput)) {
  PlanMaximaBackward(planner, gradOutput, self, indices, Pooling::AdaptiveTo(self, 2, gradOutput), gradInput);
}

FOOTHILL_OPERATOR(
    AdaptiveMaxPool3d,
    (.header = "adaptive_max_pool3d", .dtypes = kFloatTypes,
     .summary = "out, indices = the maxima of outputSize windows that cover self, and their positions",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Output, out), (IndexOutput, indices)) {
  PlanMaximaWithIndices(planner, self, Pooling::Adaptive(self, 3, outputSize), out, indices);
}

FOOTHILL_OPERATOR(AdaptiveMaxPool3dBackward,
                  (.header = "adaptive_max_pool3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = zeros like self, with gradOutput added at indices",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IndexInput, indices), (Output, gradInput)) {
  PlanMaximaBackward(planner, gradOutput, self, indices, Pooling::AdaptiveTo(self, 3, gradOutput), gradInput);
}

FOOTHILL_OPERATOR(MaxUnpool2d,
                  (.header = "max_unpool2d", .dtypes = kFloatTypes,
                   .summary = "out = images of zeros of outputSize, with self put at indices",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (AnyInput, indices), (IntArray, outputSize), (Output, out)) {
  PlanUnpooling(planner, self, indices, 2, outputSize, out);
}

FOOTHILL_OPERATOR(MaxUnpool3d,
                  (.header = "max_unpool3d", .dtypes = kFloatTypes,
                   .summary = "MaxUnpool2d on three axes; stride and padding have no effect",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (AnyInput, indices), (IntArray, outputSize), (IntArray, stride),
                  (IntArray, padding), (Output, out)) {
  WindowValues(stride, 3, "stride", 1);
  WindowValues(padding, 3, "padding", INT32_MIN);
  PlanUnpooling(planner, self, indices, 3, outputSize, out);
}

}  // namespace foothill
