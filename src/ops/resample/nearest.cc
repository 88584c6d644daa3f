// Upsampling by the nearest element.
#include <algorithm>
#include <limits>

#include "ops/resample/resize_rules.h"

namespace foothill {
namespace {

// The forward operators on one and two axes take floats, and their gradients must choose the same elements.
double AsForwardScale(double scale) {
  return static_cast<float>(std::clamp<double>(scale, 0, std::numeric_limits<float>::max()));
}

}  // namespace

FOOTHILL_OPERATOR(UpsampleNearest1dV2,
                  (.header = "upsample_nearest_1d_v2", .dtypes = kAllTypes,
                   .summary = "UpsampleNearest1d, by the given scale, unless it is not above 0",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Float, scaleL), (Output, out)) {
  Upsampling(ResizeFilter::kNearest, {scaleL}).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleNearest1d,
                  (.header = "upsample_nearest_1d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the nearest element towards the origin",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Output, out)) {
  FrontEndOfUpsampleNearest1dV2(planner, self, outputSize, 0, out);
}

FOOTHILL_OPERATOR(UpsampleNearest1dBackward,
                  (.header = "upsample_nearest_1d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleNearest1dV2",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Double, scales),
                  (Output, gradInput)) {
  Upsampling(ResizeFilter::kNearest, {AsForwardScale(scales)})
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleNearest2dV2,
                  (.header = "upsample_nearest_2d_v2", .dtypes = kAllTypes,
                   .summary = "UpsampleNearest2d, by the given scales; one that is not above 0 is left out",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Float, scalesH), (Float, scalesW), (Output, out)) {
  Upsampling(ResizeFilter::kNearest, {scalesH, scalesW}).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleNearest2d,
                  (.header = "upsample_nearest_2d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the nearest element towards the origin",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Output, out)) {
  FrontEndOfUpsampleNearest2dV2(planner, self, outputSize, 0, 0, out);
}

FOOTHILL_OPERATOR(UpsampleNearest2dBackward,
                  (.header = "upsample_nearest_2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleNearest2dV2",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Double, scalesH),
                  (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kNearest, {AsForwardScale(scalesH), AsForwardScale(scalesW)})
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleNearest3d,
                  (.header = "upsample_nearest_3d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the nearest element towards the origin",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Double, scalesD), (Double, scalesH),
                  (Double, scalesW), (Output, out)) {
  Upsampling(ResizeFilter::kNearest, {scalesD, scalesH, scalesW}).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleNearest3dBackward,
                  (.header = "upsample_nearest_3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleNearest3d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Double, scalesD),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kNearest, {scalesD, scalesH, scalesW})
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleNearestExact1d,
                  (.header = "upsample_nearest_exact1d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the element whose centre is nearest",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Double, scales), (Output, out)) {
  Upsampling(ResizeFilter::kNearestExact, {scales}).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleNearestExact1dBackward,
                  (.header = "upsample_nearest_exact1d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleNearestExact1d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Double, scales),
                  (Output, gradInput)) {
  Upsampling(ResizeFilter::kNearestExact, {scales})
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleNearestExact2d,
                  (.header = "upsample_nearest_exact2d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the element whose centre is nearest",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Double, scalesH), (Double, scalesW),
                  (Output, out)) {
  Upsampling(ResizeFilter::kNearestExact, {scalesH, scalesW}).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleNearestExact2dBackward,
                  (.header = "upsample_nearest_exact2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleNearestExact2d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Double, scalesH),
                  (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kNearestExact, {scalesH, scalesW})
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleNearestExact3d,
                  (.header = "upsample_nearest_exact3d", .dtypes = kAllTypes,
                   .summary = "out = self resized to outputSize, by the element whose centre is nearest",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Double, scalesD), (Double, scalesH),
                  (Double, scalesW), (Output, out)) {
  Upsampling(ResizeFilter::kNearestExact, {scalesD, scalesH, scalesW}).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleNearestExact3dBackward,
                  (.header = "upsample_nearest_exact3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleNearestExact3d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Double, scalesD),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kNearestExact, {scalesD, scalesH, scalesW})
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

}  // namespace foothill
