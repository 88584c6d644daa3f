// Reductions over some axes, or all.
#include "compute/reduce/reduce.h"

#include <cmath>

#include "ops/core/along_axes.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

using compute::Total;
using Views = std::span<const View>;

constexpr std::span<const int64_t> kAllAxes;

void PlanTotal(Planner& planner, const AlongAxes& along, bool keep_dim, DType dtype, const Tensor& out,
               Total total) {
  CheckNamesDTypeOf(out, dtype);
  if (total == Total::kMean) planner.CheckDType(out.name, dtype, kFloatTypes);
  along.Plan(
      planner, {along.Reduced(out, keep_dim)}, Access::kRead, 1,
      [axes = along.axes(), total](Views views) { compute::ReduceTotal(views[0], views[1], axes, total); });
}

void PlanTruth(Planner& planner, const AlongAxes& along, bool keep_dim, const Tensor& out, bool all) {
  along.Plan(
      planner, {along.Reduced(out, keep_dim)}, Access::kRead, 2,
      [axes = along.axes(), all](Views views) { compute::ReduceTruth(views[0], views[1], axes, all); });
}

Tensor ExtremeValues(const AlongAxes& along, bool keep_dim, const Tensor& out) {
  along.CheckHasElements();
  CheckHolds(out, along.input().dtype);
  return along.Reduced(out, keep_dim);
}

Tensor ExtremePositions(const AlongAxes& along, bool keep_dim, const Tensor& indices) {
  along.CheckHasElements();
  along.CheckHoldsPositions(indices);
  return along.Reduced(indices, keep_dim);
}

void PlanExtreme(Planner& planner, const AlongAxes& along, bool keep_dim, const Tensor& out, bool largest) {
  along.Plan(planner, {ExtremeValues(along, keep_dim, out)}, Access::kRead, 1,
             [axes = along.axes(), largest](Views views) {
               compute::ReduceExtreme(&views[0], nullptr, views[1], axes, largest);
             });
}

void PlanPosition(Planner& planner, const AlongAxes& along, bool keep_dim, const Tensor& out, bool largest) {
  along.Plan(planner, {ExtremePositions(along, keep_dim, out)}, Access::kRead, 2,
             [axes = along.axes(), largest](Views views) {
               compute::ReduceExtreme(nullptr, &views[0], views[1], axes, largest);
             });
}

void PlanExtremeAndPosition(Planner& planner, const AlongAxes& along, bool keep_dim, const Tensor& values,
                            const Tensor& indices, bool largest) {
  along.Plan(planner, {ExtremeValues(along, keep_dim, values), ExtremePositions(along, keep_dim, indices)},
             Access::kRead, 2, [axes = along.axes(), largest](Views views) {
               compute::ReduceExtreme(&views[0], &views[1], views[2], axes, largest);
             });
}

void PlanSpread(Planner& planner, const AlongAxes& along, bool keep_dim, const Tensor& out,
                const Tensor* mean, compute::SpreadOptions options) {
  const auto body = [axes = along.axes(), options](Views views) {
    compute::ReduceSpread(views[0], views.size() > 2 ? &views[1] : nullptr, views.back(), axes, options);
  };
  if (mean == nullptr) return along.Plan(planner, {along.Reduced(out, keep_dim)}, Access::kRead, 2, body);
  along.Plan(planner, {along.Reduced(out, keep_dim), along.Reduced(*mean, keep_dim)}, Access::kRead, 2, body);
}

void PlanNorm(Planner& planner, const AlongAxes& along, const ScalarArgument& p, bool keep_dim,
              const Tensor& out) {
  planner.CheckDType({p.name}, p.dtype(), kRealTypes);
  const auto order = p.As<double>();
  if (std::isnan(order)) Refuse("{} is NaN, but must be a number or an infinity", p.name);
  if (order < 0 || std::isinf(order)) along.CheckHasElements();
  const bool needs_powers = order != 0 && order != 1 && order != 2 && !std::isinf(order);
  along.Plan(
      planner, {along.Reduced(out, keep_dim)}, Access::kRead, needs_powers ? 64 : 1,
      [axes = along.axes(), order](Views views) { compute::ReduceNorm(views[0], views[1], axes, order); });
}

}  // namespace

FOOTHILL_OPERATOR(ReduceSum,
                  (.header = "reduce_sum", .dtypes = kRealTypes,
                   .summary = "out = the sum over dims of self as dtype"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (DataType, dtype), (Output, out)) {
  PlanTotal(planner, {self, dims}, keepDim, dtype, out, Total::kSum);
}

FOOTHILL_OPERATOR(ReduceNansum,
                  (.header = "reduce_nansum", .dtypes = kRealTypes,
                   .summary = "out = the sum over dims of self as dtype, with NaN as 0"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (DataType, dtype), (Output, out)) {
  PlanTotal(planner, {self, dims}, keepDim, dtype, out, Total::kSumWithoutNaN);
}

FOOTHILL_OPERATOR(Mean,
                  (.header = "mean", .dtypes = kRealTypes,
                   .summary = "out = the mean over dims of self as dtype, a float"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (DataType, dtype), (Output, out)) {
  PlanTotal(planner, {self, dims}, keepDim, dtype, out, Total::kMean);
}

FOOTHILL_OPERATOR(Prod,
                  (.header = "prod", .dtypes = kRealTypes,
                   .summary = "out = the product of all of self as dtype"),
                  (Input, self), (DataType, dtype), (Output, out)) {
  PlanTotal(planner, {self, kAllAxes}, /*keep_dim=*/false, dtype, out, Total::kProduct);
}

FOOTHILL_OPERATOR(ProdDim,
                  (.header = "prod", .dtypes = kRealTypes,
                   .summary = "out = the product along dim of self as dtype"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (DataType, dtype), (Output, out)) {
  PlanTotal(planner, {self, dim}, keepDim, dtype, out, Total::kProduct);
}

FOOTHILL_OPERATOR(All,
                  (.header = "all", .dtypes = kRealTypes,
                   .summary = "out = whether every element over dims is nonzero"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (Output, out)) {
  PlanTruth(planner, {self, dims}, keepDim, out, /*all=*/true);
}

FOOTHILL_OPERATOR(Any,
                  (.header = "any", .dtypes = kRealTypes,
                   .summary = "out = whether any element over dims is nonzero"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (Output, out)) {
  PlanTruth(planner, {self, dims}, keepDim, out, /*all=*/false);
}

FOOTHILL_OPERATOR(Amax,
                  (.header = "amax", .dtypes = kRealTypes, .summary = "out = the largest element over dims"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (Output, out)) {
  PlanExtreme(planner, {self, dims}, keepDim, out, /*largest=*/true);
}

FOOTHILL_OPERATOR(Max,
                  (.header = "max", .dtypes = kRealTypes, .summary = "out = the largest element of self"),
                  (Input, self), (Output, out)) {
  PlanExtreme(planner, {self, kAllAxes}, /*keep_dim=*/false, out, /*largest=*/true);
}

FOOTHILL_OPERATOR(ArgMax,
                  (.header = "argmax", .dtypes = kRealTypes,
                   .summary = "out = the first position of the largest along dim"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (IndexOutput, out)) {
  PlanPosition(planner, {self, dim}, keepDim, out, /*largest=*/true);
}

FOOTHILL_OPERATOR(MaxDim,
                  (.header = "max_dim", .dtypes = kRealTypes,
                   .summary = "the largest element along dim, and its first position"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (Output, values), (IndexOutput, indices)) {
  PlanExtremeAndPosition(planner, {self, dim}, keepDim, values, indices, /*largest=*/true);
}

FOOTHILL_OPERATOR(Amin,
                  (.header = "amin", .dtypes = kRealTypes, .summary = "out = the smallest element over dims"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (Output, out)) {
  PlanExtreme(planner, {self, dims}, keepDim, out, /*largest=*/false);
}

FOOTHILL_OPERATOR(Min,
                  (.header = "min", .dtypes = kRealTypes, .summary = "out = the smallest element of self"),
                  (Input, self), (Output, out)) {
  PlanExtreme(planner, {self, kAllAxes}, /*keep_dim=*/false, out, /*largest=*/false);
}

FOOTHILL_OPERATOR(ArgMin,
                  (.header = "argmin", .dtypes = kRealTypes,
                   .summary = "out = the first position of the smallest along dim"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (IndexOutput, out)) {
  PlanPosition(planner, {self, dim}, keepDim, out, /*largest=*/false);
}

FOOTHILL_OPERATOR(MinDim,
                  (.header = "min_dim", .dtypes = kRealTypes,
                   .summary = "the smallest element along dim, and its first position"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (Output, values), (IndexOutput, indices)) {
  PlanExtremeAndPosition(planner, {self, dim}, keepDim, values, indices, /*largest=*/false);
}

FOOTHILL_OPERATOR(Aminmax,
                  (.header = "aminmax", .dtypes = kRealTypes,
                   .summary = "the smallest and the largest element over dims"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (Output, minOut), (Output, maxOut)) {
  const AlongAxes along(self, dims);
  along.Plan(planner, {ExtremeValues(along, keepDim, minOut), ExtremeValues(along, keepDim, maxOut)},
             Access::kRead, 2, [axes = along.axes()](Views views) {
               compute::ReduceExtreme(&views[0], nullptr, views[2], axes, /*largest=*/false);
               compute::ReduceExtreme(&views[1], nullptr, views[2], axes, /*largest=*/true);
             });
}

FOOTHILL_OPERATOR(AminmaxAll,
                  (.header = "aminmax_all", .dtypes = kRealTypes,
                   .summary = "the smallest and the largest element of self"),
                  (Input, self), (Output, minOut), (Output, maxOut)) {
  FrontEndOfAminmax(planner, self, kAllAxes, /*keepDim=*/false, minOut, maxOut);
}

FOOTHILL_OPERATOR(AminmaxDim,
                  (.header = "aminmax_dim", .dtypes = kRealTypes,
                   .summary = "the smallest and the largest element along dim"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (Output, minOut), (Output, maxOut)) {
  FrontEndOfAminmax(planner, self, {&dim, 1}, keepDim, minOut, maxOut);
}

FOOTHILL_OPERATOR(LogSumExp,
                  (.header = "logsumexp", .dtypes = kRealTypes,
                   .summary = "out = log(the sum over dims of e^self)"),
                  (Input, self), (IntArray, dims), (Flag, keepDim), (Output, out)) {
  CheckHolds(out, DType::kFloat32);
  const Tensor floats = kFloatTypes.Has(self.dtype)
                            ? self
                            : planner.Temporary(WidenedDType(out.dtype), self.shape(), self.name);
  if (floats.argument != self.argument) planner.AddCopy(floats, self);
  const AlongAxes along(floats, dims);
  along.Plan(planner, {along.Reduced(out, keepDim)}, Access::kRead, 8,
             [axes = along.axes()](Views views) { compute::ReduceLogSumExp(views[0], views[1], axes); });
}

FOOTHILL_OPERATOR(Std,
                  (.header = "std", .dtypes = kFloatTypes,
                   .summary = "out = the standard deviation over dims"),
                  (Input, self), (IntArray, dims), (Int64, correction), (Flag, keepDim), (Output, out)) {
  PlanSpread(planner, {self, dims}, keepDim, out, nullptr, {.correction = correction, .takes_root = true});
}

FOOTHILL_OPERATOR(VarCorrection,
                  (.header = "var", .dtypes = kFloatTypes, .summary = "out = the variance over dims"),
                  (Input, self), (IntArray, dims), (Int64, correction), (Flag, keepDim), (Output, out)) {
  PlanSpread(planner, {self, dims}, keepDim, out, nullptr, {.correction = correction, .takes_root = false});
}

FOOTHILL_OPERATOR(VarMean,
                  (.header = "var_mean", .dtypes = kFloatTypes,
                   .summary = "out = the variance over dims, with the mean"),
                  (Input, self), (IntArray, dims), (Int64, correction), (Flag, keepDim), (Output, out),
                  (Output, meanOut)) {
  PlanSpread(planner, {self, dims}, keepDim, out, &meanOut, {.correction = correction, .takes_root = false});
}

FOOTHILL_OPERATOR(StdMeanCorrection,
                  (.header = "std_mean_correction", .dtypes = kFloatTypes,
                   .summary = "out = the standard deviation over dims, with the mean"),
                  (Input, self), (IntArray, dims), (Int64, correction), (Flag, keepDim), (Output, out),
                  (Output, meanOut)) {
  PlanSpread(planner, {self, dims}, keepDim, out, &meanOut, {.correction = correction, .takes_root = true});
}

FOOTHILL_OPERATOR(Norm, (.header = "norm", .dtypes = kFloatTypes, .summary = "out = the p-norm over dims"),
                  (Input, self), (Number, p), (IntArray, dims), (Flag, keepDim), (Output, out)) {
  PlanNorm(planner, {self, dims}, p, keepDim, out);
}

FOOTHILL_OPERATOR(LinalgVectorNorm,
                  (.header = "linalg_vector_norm", .dtypes = kFloatTypes,
                   .summary = "out = the p-norm over dims of self as dtype"),
                  (Input, self), (Number, p), (IntArray, dims), (Flag, keepDim), (DataType, dtype),
                  (Output, out)) {
  CheckNamesDTypeOf(out, dtype);
  if (compute::ConversionMatters(self.dtype, dtype)) {
    Refuse("dtype is {}, which cannot hold every value of self, of dtype {}", dtype, self.dtype);
  }
  PlanNorm(planner, {self, dims}, p, keepDim, out);
}

}  // namespace foothill
