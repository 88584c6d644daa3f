// Activations that are made of pieces, such as ReLU, and their gradients. Hardtanh itself is among the
// clamps.
#include <algorithm>
#include <cmath>

#include "compute/elementwise/activation_loops.h"
#include "ops/core/builders.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

// As in any comparison, the number is rounded to the tensor's dtype.
Scalar ShrinkLimit(const Scalar& lambd, const Tensor& self) {
  return KindOf(lambd.dtype()) == NumberKind::kComplex ? lambd : lambd.To(self.dtype);
}

// The weight has one slope, or one for each index of axis 1. torch_npu adds axes of extent 1 to it.
Tensor SlopesAlongChannels(const Tensor& weight, const Tensor& self) {
  const int64_t channels = self.rank() > 1 ? self.shape()[1] : 1;
  const int64_t slopes = weight.shape().ElementCount();
  if (slopes != 1 &&
      (slopes != channels || std::ranges::count(weight.shape().extents(), 1) < weight.rank() - 1))
    Refuse("{} must have 1 element, or one for each of the {} channels along one axis", weight, channels);
  Layout along_channels = {.shape = self.shape()};
  if (slopes > 1)
    along_channels.strides[1] = Conformed(weight, Shape::Of({slopes}), "the slopes have").layout.strides[0];
  return weight.With(along_channels);
}

}  // namespace

FOOTHILL_OPERATOR(Relu,
                  (.header = "relu", .dtypes = kNumberTypes, .summary = "out = max(self, 0), or NaN",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Maximum).Plan(planner, {self, Scalar::Of(0)}, out);
}

FOOTHILL_OPERATOR(AddRelu,
                  (.header = "add_relu", .dtypes = kNumberTypes,
                   .summary = "out = max(self + alpha * other, 0), or NaN", .in_place = true),
                  (Input, self), (Input, other), (Number, alpha), (Output, out)) {
  const Tensor sum =
      Pointwise(loops::Add).With({Fitting(alpha, ResultType({self, other}))}).Apply(planner, {self, other});
  FrontEndOfRelu(planner, sum, out);
}

FOOTHILL_OPERATOR(Threshold,
                  (.header = "threshold", .dtypes = kNumberTypes,
                   .summary = "out = value where self <= threshold, else self", .in_place = true),
                  (Input, self), (Number, threshold), (Number, value), (Output, out)) {
  const Scalar filler =
      KindOf(value.dtype()) == NumberKind::kInteger ? FillValue(value, self.dtype) : Scalar(value);
  Pointwise(loops::Threshold).With({InRange(threshold, self.dtype), filler}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(ThresholdBackward,
                  (.header = "threshold_backward", .dtypes = kNumberTypes,
                   .summary = "gradInput = 0 where self <= threshold, else gradOutput"),
                  (Input, gradOutput), (Input, self), (Number, threshold), (Output, gradInput)) {
  Pointwise(loops::ThresholdBackward)
      .With({InRange(threshold, ResultType({gradOutput, self}))})
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(LeakyRelu,
                  (.header = "leaky_relu", .dtypes = kFloatTypes,
                   .summary = "out = self where it is positive, else self * negativeSlope", .in_place = true),
                  (Input, self), (Number, negativeSlope), (Output, out)) {
  Pointwise(loops::Prelu).Plan(planner, {self, negativeSlope}, out);
}

FOOTHILL_OPERATOR(
    LeakyReluBackward,
    (.header = "leaky_relu_backward", .dtypes = kFloatTypes,
     .summary = "gradInput = gradOutput where self is positive, else gradOutput * negativeSlope"),
    (Input, gradOutput), (Input, self), (Number, negativeSlope), (Flag, selfIsResult), (Output, gradInput)) {
  if (selfIsResult && negativeSlope.As<double>() < 0) {
    Refuse("negativeSlope is {}, so the result does not tell the sign of the input",
           negativeSlope.As<double>());
  }
  Pointwise(loops::PreluBackward).Plan(planner, {gradOutput, self, negativeSlope}, gradInput);
}

FOOTHILL_OPERATOR(Prelu,
                  (.header = "prelu", .dtypes = kFloatTypes,
                   .summary = "out = self where it is positive, else self * the weight of its channel",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (Input, weight), (Output, out)) {
  Pointwise(loops::Prelu).Plan(planner, {self, SlopesAlongChannels(weight, self)}, out);
}

FOOTHILL_OPERATOR(PreluBackward,
                  (.header = "prelu_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput and gradWeight = the gradients of Prelu",
                   .formats = Formats::kChannelsFirst),
                  (Input, gradOutput), (Input, self), (Input, weight), (Output, gradInput),
                  (Output, gradWeight)) {
  CheckShape(gradOutput, self.shape(), "self has");
  CheckShape(gradWeight, weight.shape(), "weight has");
  const Tensor slopes = SlopesAlongChannels(weight, self);
  const Tensor terms = Pointwise(loops::PreluWeightTerms).Apply(planner, {gradOutput, self});
  const compute::AxisSet channels = weight.shape().ElementCount() == 1 ? 0 : 0b10;
  const Tensor sums = Sum(planner, terms, ~channels);
  Pointwise(loops::PreluBackward).Plan(planner, {gradOutput, self, slopes}, gradInput);
  Store(planner, gradWeight, Reshape(planner, sums, weight.shape()));
}

FOOTHILL_OPERATOR(HardtanhBackward,
                  (.header = "hardtanh_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput where min < self < max, else 0"),
                  (Input, gradOutput), (Input, self), (Number, min), (Number, max), (Output, gradInput)) {
  Pointwise(loops::HardtanhBackward)
      .With({min, max, Scalar::Of(1)})
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Hardsigmoid,
                  (.header = "hardsigmoid", .dtypes = kFloatTypes | DTypeSet{DType::kInt32},
                   .summary = "out = clamp(self / 6 + 1 / 2, 0, 1)", .in_place = true),
                  (Input, self), (Output, out)) {
  // An integer result is truncated.
  if (out.dtype == DType::kInt32 && self.dtype == out.dtype) {
    Pointwise(loops::Le).Plan(planner, {Scalar::Of(3), self}, out);
  } else {
    Pointwise(loops::Hardsigmoid).Plan(planner, {self}, out);
  }
}

FOOTHILL_OPERATOR(HardsigmoidBackward,
                  (.header = "hardsigmoid_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput / 6 where |self| < 3, else 0"),
                  (Input, gradOutput), (Input, self), (Output, gradInput)) {
  Pointwise(loops::HardtanhBackward)
      .With({Scalar::Of(-3), Scalar::Of(3), Scalar::Of(1.0 / 6)})
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Hardswish,
                  (.header = "hardswish", .dtypes = kFloatTypes, .summary = "out = self * hardsigmoid(self)",
                   .in_place = true),
                  (Input, self), (Output, out)) {
  Pointwise(loops::Hardswish).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(
    HardswishBackward,
    (.header = "hardswish_backward", .dtypes = kFloatTypes,
     .summary = "gradInput = gradOutput * the slope of Hardswish at self; -0.5 at -3, and 1.5 at 3"),
    (Input, gradOutput), (Input, self), (Output, gradInput)) {
  const bool is_double = ResultType({gradOutput, self}) == DType::kFloat64;
  const double past_three = is_double ? std::nextafter(3.0, 4.0) : std::nextafter(3.0F, 4.0F);
  Pointwise(loops::HardswishBackward)
      .With({Scalar::Of(past_three)})
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(HardswishBackwardV2,
                  (.header = "hardswish_backward_v2", .dtypes = kFloatTypes,
                   .summary = "gradInput = gradOutput * the slope of Hardswish at self; 0 at -3, and 1 at 3"),
                  (Input, gradOutput), (Input, self), (Output, gradInput)) {
  Pointwise(loops::HardswishBackward).With({Scalar::Of(3)}).Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Hardshrink,
                  (.header = "hardshrink", .dtypes = kFloatTypes,
                   .summary = "out = 0 where |self| <= lambd, else self"),
                  (Input, self), (Number, lambd), (Output, out)) {
  Pointwise(loops::Hardshrink).With({ShrinkLimit(lambd, self)}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(HardshrinkBackward,
                  (.header = "hardshrink_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = 0 where |self| <= lambd, else gradOutput"),
                  (Input, gradOutput), (Input, self), (Number, lambd), (Output, gradInput)) {
  Pointwise(loops::HardshrinkBackward)
      .With({ShrinkLimit(lambd, self)})
      .Plan(planner, {gradOutput, self}, gradInput);
}

FOOTHILL_OPERATOR(Softshrink,
                  (.header = "softshrink", .dtypes = kFloatTypes,
                   .summary = "out = self, moved toward 0 by up to lambd"),
                  (Input, self), (Number, lambd), (Output, out)) {
  if (!(lambd.As<double>() >= 0)) Refuse("lambd is {}, but must not be negative", lambd.As<double>());
  Pointwise(loops::Softshrink).With({lambd}).Plan(planner, {self}, out);
}

FOOTHILL_OPERATOR(SoftshrinkBackward,
                  (.header = "softshrink_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = 0 where |self| <= lambd, else gradOutput"),
                  (Input, gradOutput), (Input, self), (Number, lambd), (Output, gradInput)) {
  FrontEndOfHardshrinkBackward(planner, gradOutput, self, lambd, gradInput);
}

}  // namespace foothill
