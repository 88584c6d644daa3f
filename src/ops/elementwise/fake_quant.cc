// Quantization and its inverse in one, for training a model that is to be quantized.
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

void PlanFakeQuant(Planner& planner, const Tensor& self, const Tensor& scale, const Tensor& zero_point,
                   int64_t lowest, int64_t highest, const Tensor& out, const Tensor& mask) {
  // As in PyTorch, it multiplies by the reciprocal, and adds a float zero point before it rounds.
  const Tensor steps = Mul(planner, self, Pointwise(loops::Reciprocal).Apply(planner, {scale}));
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
  const int channels = CheckedAxis(axis, self.rank());
  Shape shape = self.shape();
  for (int other = 0; other < shape.rank; ++other) {
    if (other != channels) shape.dims[other] = 1;
  }
  PlanFakeQuant(planner, self, Conformed(scale, shape, "a number for each channel has"),
                Conformed(zeroPoint, shape, "a number for each channel has"), quantMin, quantMax, out, mask);
}

}  // namespace foothill
