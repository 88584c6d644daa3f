// Dropout, in two parts: making a mask of bits, and applying it.
#include "ops/random/dropout.h"

#include <algorithm>

#include "compute/random/sampling.h"
#include "ops/core/move_rules.h"
#include "ops/random/random_source.h"

namespace foothill {
namespace {

// Returns how many of its bytes are needed.
int64_t CheckDropoutMask(const Planner& planner, const Tensor& mask, std::span<const int64_t> extents) {
  planner.CheckDType(mask.name, mask.dtype, {DType::kUInt8});
  CheckRank(mask, 1);
  if (std::ranges::any_of(extents, [](int64_t extent) { return extent < 0; }))
    Refuse("shape is [{}], with a negative extent", Join(extents));
  const int64_t count = ExtentProduct(extents, "shape");
  const int64_t bytes = count / 8 + (count % 8 != 0 ? 1 : 0);
  if (mask.shape()[0] < bytes)
    Refuse("{} is too short: a bit for each element of shape [{}] takes {} bytes", mask, Join(extents),
           bytes);
  return bytes;
}

void PlanDropoutMask(Planner& planner, std::span<const int64_t> shape, double prob, DType dtype,
                     const Tensor& out, const RandomSource& source) {
  planner.CheckDType({"probDataType"}, dtype, kFloatTypes);
  CheckDropoutMask(planner, out, shape);
  const bool is_dense = out.layout == Layout::Dense(out.shape());
  const Tensor bits = is_dense ? out : planner.Temporary(DType::kUInt8, out.shape());
  // The bits are those of InplaceBernoulli, so that dropout in place, which uses that, drops the same.
  const auto p = static_cast<float>(1 - CheckedProbability(prob, "prob"));
  source.AddStep(planner, {bits.As(Access::kWrite)}, {8 * RandomCost(out).nanoseconds},
                 [p](std::span<const View> views, compute::RandomStream stream) {
                   compute::FillKeepBits(views[0], stream, p);
                 });
  if (!is_dense) Store(planner, out, bits);
}

}  // namespace

Tensor DropoutBits(Planner& planner, const Tensor& mask, std::span<const int64_t> extents) {
  const Tensor used = mask.Sliced(0, 0, CheckDropoutMask(planner, mask, extents));
  if (used.layout == Layout::Dense(used.shape())) return used;
  const Tensor dense = planner.Temporary(DType::kUInt8, used.shape());
  planner.AddCopy(dense, used);
  return dense;
}

FOOTHILL_OPERATOR(DropoutGenMask,
                  (.header = "dropout_gen_mask", .dtypes = {DType::kUInt8},
                   .summary = "DropoutGenMaskV2, without probDataType"),
                  (IntArray, shape), (Double, prob), (Int64, seed), (Int64, offset), (Output, out)) {
  PlanDropoutMask(planner, shape, prob, DType::kFloat32, out, {seed, offset});
}

FOOTHILL_OPERATOR(DropoutGenMaskV2,
                  (.header = "dropout_gen_mask", .dtypes = {DType::kUInt8},
                   .summary = "out = a bit for each element of `shape`, which is 0 with probability prob"),
                  (IntArray, shape), (Double, prob), (Int64, seed), (Int64, offset), (DataType, probDataType),
                  (Output, out)) {
  PlanDropoutMask(planner, shape, prob, probDataType, out, {seed, offset});
}

FOOTHILL_OPERATOR(
    DropoutGenMaskV2Tensor,
    (.header = "dropout_gen_mask", .dtypes = {DType::kUInt8},
     .summary = "DropoutGenMaskV2, with the seed seedTensor and the offset offsetTensor + offset"),
    (IntArray, shape), (Double, prob), (AnyInput, seedTensor), (AnyInput, offsetTensor), (Int64, offset),
    (DataType, probDataType), (Output, out)) {
  PlanDropoutMask(planner, shape, prob, probDataType, out, {planner, seedTensor, offsetTensor, offset});
}

FOOTHILL_OPERATOR(DropoutDoMask,
                  (.header = "dropout_do_mask", .dtypes = kFloatTypes,
                   .summary = "out = self * its bit of mask / (1 - prob)"),
                  (Input, self), (AnyInput, mask), (Double, prob), (Output, out)) {
  const double scale = CheckedProbability(prob, "prob") < 1 ? 1 / (1 - prob) : 0;
  const Tensor bits = DropoutBits(planner, mask, self.shape().extents());
  const Tensor keeps = planner.Temporary(DType::kBool, self.shape());
  AddUnaryStep(planner, keeps, bits,
               [](std::span<const View> views) { compute::UnpackBits(views[0], views[1]); });
  Pointwise(loops::DropoutDoMask).With({Scalar::Of(scale)}).Plan(planner, {self, keeps}, out);
}

FOOTHILL_OPERATOR(DropoutV3,
                  (.header = "dropout_v3", .dtypes = kFloatTypes,
                   .summary = "maskOut = DropoutGenMask for self, and out = DropoutDoMask with it"),
                  (Input, self), (OptionalAnyInput, noiseShape), (Double, prob), (Int64, seed),
                  (Int64, offset), (Output, out), (AnyOutput, maskOut)) {
  if (noiseShape) Refuse("noiseShape is not supported, and must be null");
  const Tensor bits = planner.Temporary(maskOut.dtype, maskOut.shape(), maskOut.name);
  FrontEndOfDropoutGenMask(planner, self.shape().extents(), prob, seed, offset, bits);
  FrontEndOfDropoutDoMask(planner, self, bits, prob, out);
  Store(planner, maskOut, bits);
}

FOOTHILL_OPERATOR(MaskedScale,
                  (.header = "masked_scale", .dtypes = kFloatTypes, .summary = "out = self * mask * scale"),
                  (Input, self), (AnyInput, mask), (Double, scale), (Output, out)) {
  planner.CheckDType(mask.name, mask.dtype, kRealTypes);
  Pointwise(loops::DropoutDoMask).In(self.dtype).With({Scalar::Of(scale)}).Plan(planner, {self, mask}, out);
}

}  // namespace foothill
