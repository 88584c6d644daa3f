// Upsampling by linear and cubic interpolation.
#include "ops/resample/resize_rules.h"

namespace foothill {

FOOTHILL_OPERATOR(
    UpsampleLinear1d,
    (.header = "upsample_linear_1d", .dtypes = kFloatTypes,
     .summary = "out = self resized to outputSize, by linear interpolation; a scale of 0 is left out",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scales), (Output, out)) {
  Upsampling(ResizeFilter::kLinear, {scales}, alignCorners).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleLinear1dBackward,
                  (.header = "upsample_linear_1d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleLinear1d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scales), (Output, gradInput)) {
  Upsampling(ResizeFilter::kLinear, {scales}, alignCorners)
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(
    UpsampleBilinear2d,
    (.header = "upsample_bilinear_2d", .dtypes = kFloatTypes,
     .summary = "out = self resized to outputSize, by linear interpolation; a scale of 0 is left out",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scalesH), (Double, scalesW),
    (Output, out)) {
  Upsampling(ResizeFilter::kLinear, {scalesH, scalesW}, alignCorners).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleBilinear2dBackward,
                  (.header = "upsample_bilinear_2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleBilinear2d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kLinear, {scalesH, scalesW}, alignCorners)
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleBilinear2dBackwardV2,
                  (.header = "upsample_bilinear_2d_backward_v2", .dtypes = kFloatTypes,
                   .summary = "The same as UpsampleBilinear2dBackward", .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  FrontEndOfUpsampleBilinear2dBackward(planner, gradOutput, outputSize, inputSize, alignCorners, scalesH,
                                       scalesW, gradInput);
}

FOOTHILL_OPERATOR(
    UpsampleTrilinear3d,
    (.header = "upsample_trilinear_3d", .dtypes = kFloatTypes,
     .summary = "out = self resized to outputSize, by linear interpolation; a scale of 0 is left out",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scalesD), (Double, scalesH),
    (Double, scalesW), (Output, out)) {
  Upsampling(ResizeFilter::kLinear, {scalesD, scalesH, scalesW}, alignCorners)
      .Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleTrilinear3dBackward,
                  (.header = "upsample_trilinear_3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleTrilinear3d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scalesD), (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kLinear, {scalesD, scalesH, scalesW}, alignCorners)
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(
    UpsampleBicubic2d,
    (.header = "upsample_bicubic_2d", .dtypes = kFloatTypes,
     .summary = "out = self resized to outputSize, by cubic interpolation; a scale of 0 is left out",
     .formats = Formats::kChannelsFirst),
    (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scalesH), (Double, scalesW),
    (Output, out)) {
  Upsampling(ResizeFilter::kCubic, {scalesH, scalesW}, alignCorners).Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleBicubic2dBackward,
                  (.header = "upsample_bicubic_2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleBicubic2d",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kCubic, {scalesH, scalesW}, alignCorners)
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleBilinear2dAA,
                  (.header = "upsample_bilinear2d_aa", .dtypes = kFloatTypes,
                   .summary = "UpsampleBilinear2d with antialiasing", .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scalesH),
                  (Double, scalesW), (Output, out)) {
  Upsampling(ResizeFilter::kAntialiasedLinear, {scalesH, scalesW}, alignCorners)
      .Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleBilinear2dAABackward,
                  (.header = "upsample_bilinear2d_aa_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleBilinear2dAA",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kAntialiasedLinear, {scalesH, scalesW}, alignCorners)
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

FOOTHILL_OPERATOR(UpsampleBicubic2dAA,
                  (.header = "upsample_bicubic2d_aa", .dtypes = kFloatTypes,
                   .summary = "UpsampleBicubic2d with antialiasing", .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, outputSize), (Flag, alignCorners), (Double, scalesH),
                  (Double, scalesW), (Output, out)) {
  Upsampling(ResizeFilter::kAntialiasedCubic, {scalesH, scalesW}, alignCorners)
      .Plan(planner, self, outputSize, out);
}

FOOTHILL_OPERATOR(UpsampleBicubic2dAAGrad,
                  (.header = "upsample_bicubic2d_aa_grad", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of UpsampleBicubic2dAA",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (IntArray, outputSize), (IntArray, inputSize), (Flag, alignCorners),
                  (Double, scalesH), (Double, scalesW), (Output, gradInput)) {
  Upsampling(ResizeFilter::kAntialiasedCubic, {scalesH, scalesW}, alignCorners)
      .PlanBackward(planner, gradOutput, outputSize, inputSize, gradInput);
}

}  // namespace foothill
