// Running totals and extremes along an axis.
#include "compute/reduce/scan.h"

#include "ops/core/along_axes.h"
#include "ops/core/builders.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

constexpr double kScanPasses = 4;

void PlanRunningTotal(Planner& planner, const AlongAxes& along, DType dtype, const Tensor& out,
                      bool multiplies) {
  CheckNamesDTypeOf(out, dtype);
  along.Plan(planner, {along.Alike(out)}, Access::kReadInStep, kScanPasses,
             [axis = along.axis(), multiplies](std::span<const View> views) {
               compute::ScanTotal(views[0], views[1], axis, multiplies);
             });
}

// The real parts, or for 1 the imaginary ones.
View PartOfComplex(View view, int part) {
  view.dtype = view.dtype == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
  view.data += part * SizeOf(view.dtype);
  for (int64_t& stride : view.layout.strides) stride *= 2;
  return view;
}

void PlanRunningExtreme(Planner& planner, const AlongAxes& along, const Tensor& values, const Tensor& indices,
                        bool largest) {
  CheckHolds(values, along.input().dtype);
  along.CheckHoldsPositions(indices);
  along.Plan(planner, {along.Alike(values), along.Alike(indices)}, Access::kReadInStep, kScanPasses,
             [axis = along.axis(), largest](std::span<const View> views) {
               compute::ScanExtreme(views[0], views[1], views[2], axis, largest);
             });
}

}  // namespace

FOOTHILL_OPERATOR(Cumsum,
                  (.header = "cumsum", .dtypes = kArithmeticTypes,
                   .summary = "out = the running sum along dim of self as dtype"),
                  (Input, self), (Int64, dim), (DataType, dtype), (Output, out)) {
  CheckNamesDTypeOf(out, dtype);
  const bool is_complex = kComplexTypes.Has(self.dtype) || kComplexTypes.Has(dtype);
  const AlongAxes along(is_complex && self.dtype != dtype ? Cast(planner, self, dtype) : self, dim);
  if (!kComplexTypes.Has(dtype)) return PlanRunningTotal(planner, along, dtype, out, /*multiplies=*/false);
  along.Plan(planner, {along.Alike(out)}, Access::kReadInStep, kScanPasses,
             [axis = along.axis()](std::span<const View> views) {
               for (const int part : {0, 1})
                 compute::ScanTotal(PartOfComplex(views[0], part), PartOfComplex(views[1], part), axis,
                                    /*multiplies=*/false);
             });
}

FOOTHILL_OPERATOR(Cumprod,
                  (.header = "cumprod", .dtypes = kRealTypes,
                   .summary = "out = the running product along dim of self as dtype"),
                  (Input, self), (Number, dim), (DataType, dtype), (Output, out)) {
  planner.CheckDType({dim.name}, dim.dtype(), kIntegerTypes);
  PlanRunningTotal(planner, {self, dim.As<int64_t>()}, dtype, out, /*multiplies=*/true);
}

FOOTHILL_OPERATOR(Cummax,
                  (.header = "cummax", .dtypes = kRealTypes,
                   .summary = "the largest so far along dim, and its last position"),
                  (Input, self), (Int64, dim), (Output, values), (IndexOutput, indices)) {
  PlanRunningExtreme(planner, {self, dim}, values, indices, /*largest=*/true);
}

FOOTHILL_OPERATOR(Cummin,
                  (.header = "cummin", .dtypes = kRealTypes,
                   .summary = "the smallest so far along dim, and its last position"),
                  (Input, self), (Int64, dim), (Output, values), (IndexOutput, indices)) {
  PlanRunningExtreme(planner, {self, dim}, values, indices, /*largest=*/false);
}

}  // namespace foothill
