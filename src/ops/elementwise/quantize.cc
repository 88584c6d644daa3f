// Quantization, and fake quantization, which undoes it again, for training a model that is to be quantized.
#include "ops/core/builders.h"

namespace foothill {
namespace {

void CheckFakeQuant(const Planner& planner, const Tensor& self, const Tensor& zero_point, int64_t lowest,
                    int64_t highest, const Tensor& mask) {
  planner.CheckDType(zero_point.name, zero_point.dtype, kNumberTypes);
  planner.CheckDType(mask.name, mask.dtype, {DType::kBool, DType::kUInt8});
  CheckShape(mask, self.shape(), "self has");
  CheckWritable(mask);
  if (lowest > highest) Refuse("quantMin is {} and quantMax is {}, so the range is empty", lowest, highest);
}

Tensor ForEachChannel(const Tensor& numbers, const Tensor& self, int64_t axis) {
  const int channels = CheckedAxis(axis, self.rank());
  Shape shape = self.shape();
  for (int other = 0; other < shape.rank; ++other) {
    if (other != channels) shape.dims[other] = 1;
  }
  return Conformed(numbers, shape, "a number for each channel has");
}

// As in PyTorch, it multiplies by the reciprocal.
Tensor InSteps(Planner& planner, const Tensor& x, const Tensor& scale) {
  return Mul(planner, x, Pointwise(loops::Reciprocal).Apply(planner, {scale}));
}

void PlanFakeQuant(Planner& planner, const Tensor& self, const Tensor& scale, const Tensor& zero_point,
                   int64_t lowest, int64_t highest, const Tensor& out, const Tensor& mask) {
  // As in PyTorch, a float zero point is added before the rounding.
  const Tensor steps = InSteps(planner, self, scale);
  const Tensor zero = Cast(planner, zero_point, steps.dtype);
  const Pointwise round(loops::Round);
  const Tensor level = kFloatTypes.Has(zero_point.dtype) ? round.Apply(planner, {Add(planner, steps, zero)})
                                                         : Add(planner, round.Apply(planner, {steps}), zero);
  const Tensor clamped =
      Pointwise(loops::Clamp).With({Scalar::Of(lowest), Scalar::Of(highest)}).Apply(planner, {level});
  Store(planner, out, Mul(planner, Sub(planner, clamped, zero), scale));
  Pointwise(loops::Eq).Plan(planner, {level, clamped}, mask);
}

}  // namespace

FOOTHILL_OPERATOR(Quantize,
                  (.header = "quantize", .dtypes = kFloatTypes,
                   .summary = "out = round(x / scales) + zeroPoints, saturated; each has one element, or one "
                              "for each index of axis"),
                  (Input, x), (Input, scales), (OptionalAnyInput, zeroPoints), (DataType, dtype),
                  (Int32, axis), (AnyOutput, out)) {
  if (dtype != out.dtype) Refuse("dtype is {}, but out has dtype {}", dtype, out.dtype);
  planner.CheckDType(out.name, out.dtype, {DType::kInt8, DType::kUInt8, DType::kInt32});
  CheckShape(out, x.shape(), "x has");
  CheckWritable(out);
  const auto spread = [&](const Tensor& numbers, DType to) {
    return Cast(planner,
                numbers.shape().ElementCount() == 1 ? numbers.With({}) : ForEachChannel(numbers, x, axis),
                to);
  };
  Tensor levels =
      Pointwise(loops::Round).Apply(planner, {InSteps(planner, x, spread(scales, WidenedDType(x.dtype)))});
  if (zeroPoints) {
    planner.CheckDType(zeroPoints->name, zeroPoints->dtype, kIntegerTypes);
    const DType exact = dtype == DType::kInt32 ? DType::kFloat64 : levels.dtype;
    levels = Pointwise(loops::Add)
                 .In(exact)
                 .With({Scalar::Of(1)})
                 .Apply(planner, {levels, spread(*zeroPoints, exact)});
  }
  planner.AddCopy(out, levels);
}

FOOTHILL_OPERATOR(FakeQuantPerTensorAffineCachemask,
                  (.header = "fake_quant_per_tensor_affine_cachemask", .dtypes = kFloatTypes,
                   .summary = "out = self, quantized and dequantized; mask = where it was not clamped"),
                  (Input, self), (Input, scale), (AnyInput, zeroPoint), (Float, fakeQuantEnabled),
                  (Int64, quantMin), (Int64, quantMax), (Output, out), (AnyOutput, mask)) {
  CheckFakeQuant(planner, self, zeroPoint, quantMin, quantMax, mask);
  const Tensor step = Conformed(scale, {}, "a number has");
  const Tensor zero = Conformed(zeroPoint, {}, "a number has");
  if (fakeQuantEnabled >= 1) return PlanFakeQuant(planner, self, step, zero, quantMin, quantMax, out, mask);
  Store(planner, out, self);
  Fill(planner, mask, Scalar::Of(1));
}

FOOTHILL_OPERATOR(
    FakeQuantPerChannelAffineCachemask,
    (.header = "fake_quant_per_channel_affine_cachemask", .dtypes = kFloatTypes,
     .summary = "FakeQuantPerTensorAffineCachemask, with a scale and a zero point for each index of axis"),
    (Input, self), (Input, scale), (AnyInput, zeroPoint), (Int64, axis), (Int64, quantMin), (Int64, quantMax),
    (Output, out), (AnyOutput, mask)) {
  CheckFakeQuant(planner, self, zeroPoint, quantMin, quantMax, mask);
  PlanFakeQuant(planner, self, ForEachChannel(scale, self, axis), ForEachChannel(zeroPoint, self, axis),
                quantMin, quantMax, out, mask);
}

}  // namespace foothill
