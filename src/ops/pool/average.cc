// Average pooling, with sliding and adaptive windows.
#include "ops/pool/window_rules.h"

namespace foothill {
namespace {

using compute::PoolDivisor;

constexpr DTypeSet kAveragedTypes = kFloatTypes | DTypeSet{DType::kInt64};

void CheckPoolPrecision(int8_t cube_math_type) {
  if (cube_math_type == 0 || cube_math_type == 1) return;
  Refuse("cubeMathType is {}, but must be 0 or 1: pooling in a lower precision is not modelled",
         cube_math_type);
}

Pooling AveragePooling(const Tensor& self, int axes, std::span<const int64_t> kernel,
                       std::span<const int64_t> strides, std::span<const int64_t> padding, bool rounds_up) {
  const PoolWindows windows = PoolingWindows(axes, WindowValues(kernel, axes, "kernelSize", 1), strides,
                                             WindowValues(padding, axes, "the padding", 0));
  return Pooling::Sliding(self, axes, windows, rounds_up);
}

void PlanAverages(Planner& planner, const Tensor& self, const Pooling& pooling, PoolDivisor divisor,
                  const Tensor& out) {
  CheckMoveOutput(out, self, pooling.result);
  AddDenseStep(planner, {out}, {self},
               [axes = pooling.axes, windows = pooling.windows, divisor](std::span<const View> views) {
                 compute::AverageWindows({views[0], axes}, {views[1], axes}, windows, divisor);
               });
}

void PlanAveragesBackward(Planner& planner, const Tensor& grad_output, const Tensor& self,
                          const Pooling& pooling, PoolDivisor divisor, const Tensor& grad_input) {
  CheckImageGradients(grad_output, pooling.result, self, grad_input);
  AddDenseStep(planner, {grad_input}, {grad_output},
               [axes = pooling.axes, windows = pooling.windows, divisor](std::span<const View> views) {
                 compute::AverageWindowsBackward({views[0], axes}, {views[1], axes}, windows, divisor);
               });
}

}  // namespace

FOOTHILL_OPERATOR(AvgPool2d,
                  (.header = "avgpool2d", .dtypes = kAveragedTypes,
                   .summary = "out = the mean of each sliding window of self",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, strides), (IntArray, paddings),
                  (Flag, ceilMode), (Flag, countIncludePad), (Int64, divisorOverride), (Int8, cubeMathType),
                  (Output, out)) {
  CheckPoolPrecision(cubeMathType);
  const Pooling pooling = AveragePooling(self, 2, kernelSize, strides, paddings, ceilMode);
  if (self.dtype == DType::kInt64)
    return PlanAverages(planner, self, pooling, {countIncludePad, divisorOverride}, out);
  CheckMoveOutput(out, self, pooling.result);
  AddUnaryStep(planner, out.WithRankAtLeast(4), self.WithRankAtLeast(4),
               [=, window = DownAndAcross(pooling.windows)](std::span<const View> views) {
                 compute::PoolAverage(views[0], views[1], window, countIncludePad, divisorOverride);
               });
}

FOOTHILL_OPERATOR(AvgPool2dBackward,
                  (.header = "avgpool2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of AvgPool2d; self gives only its shape",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IntArray, kernelSize), (IntArray, stride),
                  (IntArray, padding), (Flag, ceilMode), (Flag, countIncludePad), (Int64, divisorOverride),
                  (Int8, cubeMathType), (Output, gradInput)) {
  CheckPoolPrecision(cubeMathType);
  PlanAveragesBackward(planner, gradOutput, self,
                       AveragePooling(self, 2, kernelSize, stride, padding, ceilMode),
                       {countIncludePad, divisorOverride}, gradInput);
}

FOOTHILL_OPERATOR(AvgPool3d,
                  (.header = "avgpool3d", .dtypes = kAveragedTypes,
                   .summary = "out = the mean of each sliding window of self, on three axes",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, stride), (IntArray, padding),
                  (Flag, ceilMode), (Flag, countIncludePad), (Int64, divisorOverride), (Output, out)) {
  PlanAverages(planner, self, AveragePooling(self, 3, kernelSize, stride, padding, ceilMode),
               {countIncludePad, divisorOverride}, out);
}

FOOTHILL_OPERATOR(AvgPool3dBackward,
                  (.header = "avgpool3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of AvgPool3d; self gives only its shape",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (IntArray, kernelSize), (IntArray, stride),
                  (IntArray, padding), (Flag, ceilMode), (Flag, countIncludePad), (Int64, divisorOverride),
                  (Output, gradInput)) {
  PlanAveragesBackward(planner, gradOutput, self,
                       AveragePooling(self, 3, kernelSize, stride, padding, ceilMode),
                       {countIncludePad, divisorOverride}, gradInput);
}

FOOTHILL_OPERATOR(AdaptiveAvgPool2d,
                  (.header = "adaptive_avg_pool2d", .dtypes = kFloatTypes,
                   .summary = "out = the means of outputSize windows that cover self",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Output, out)) {
  PlanAverages(planner, self, Pooling::Adaptive(self, 2, outputSize), {}, out);
}

FOOTHILL_OPERATOR(AdaptiveAvgPool2dBackward,
                  (.header = "adaptive_avg_pool2d_backward", .dtypes = kFloatTypes,
                   .summary = "out = the gradient of AdaptiveAvgPool2d; self gives only its shape",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (Output, out)) {
  PlanAveragesBackward(planner, gradOutput, self, Pooling::AdaptiveTo(self, 2, gradOutput), {}, out);
}

FOOTHILL_OPERATOR(AdaptiveAvgPool3d,
                  (.header = "adaptive_avg_pool3d", .dtypes = kFloatTypes,
                   .summary = "out = the means of outputSize windows that cover self, on three axes",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Output, out)) {
  PlanAverages(planner, self, Pooling::Adaptive(self, 3, outputSize), {}, out);
}

FOOTHILL_OPERATOR(AdaptiveAvgPool3dBackward,
                  (.header = "adaptive_avg_pool3d_backward", .dtypes = kFloatTypes,
                   .summary = "out = the gradient of AdaptiveAvgPool3d; self gives only its shape",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (Output, out)) {
  PlanAveragesBackward(planner, gradOutput, self, Pooling::AdaptiveTo(self, 3, gradOutput), {}, out);
}

}  // namespace foothill
