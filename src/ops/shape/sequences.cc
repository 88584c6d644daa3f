// Tensors that are made from numbers alone.
#include <algorithm>
#include <cmath>

#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/shape/sequence.h"
#include "ops/core/builders.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

template <class T>
void CheckDirection(T start, T end, T step) {
  if (step == 0) Refuse("step is 0");
  if (step > 0 ? end < start : end > start) {
    Refuse("step is {}, so it leads from start away from end", step > 0 ? "positive" : "negative");
  }
}

uint64_t IntegerCount(int64_t start, int64_t end, int64_t step) {
  CheckDirection(start, end, step);
  const uint64_t sign = step > 0 ? 1 : -1;
  const uint64_t distance = (static_cast<uint64_t>(end) - static_cast<uint64_t>(start)) * sign;
  return distance == 0 ? 0 : (distance - 1) / (static_cast<uint64_t>(step) * sign) + 1;
}

template <class T>
uint64_t FloatCount(const Scalar& start, const Scalar& end, const Scalar& step) {
  return SaturatingTruncate<uint64_t>(std::ceil((end.As<T>() - start.As<T>()) / step.As<T>()));
}

uint64_t WholeIntegerSteps(int64_t start, int64_t end, int64_t step) {
  CheckDirection(start, end, step);
  const uint64_t sign = step > 0 ? 1 : -1;
  return (static_cast<uint64_t>(end) - static_cast<uint64_t>(start)) * sign /
         (static_cast<uint64_t>(step) * sign);
}

template <class T>
uint64_t WholeFloatSteps(const Scalar& start, const Scalar& end, const Scalar& step) {
  CheckDirection(start.As<T>(), end.As<T>(), step.As<T>());
  // The 1 is added first, as clients do, since the sum may round up.
  return SaturatingTruncate<uint64_t>((end.As<T>() - start.As<T>()) / step.As<T>() + 1) - 1;
}

// As in PyTorch, an integer result takes whole numbers. Other dtypes take any.
Scalar BoundFor(const Planner& planner, const ScalarArgument& number, DType dtype) {
  planner.CheckDType({number.name}, number.dtype(), kAllTypes - kComplexTypes);
  if (!std::isfinite(number.As<double>())) Refuse("{} is not finite", number.name);
  return kFloatTypes.Has(dtype) || KindOf(number.dtype()) != NumberKind::kFloat ? Scalar(number)
                                                                                : number.To(DType::kInt64);
}

}  // namespace

FOOTHILL_OPERATOR(Arange,
                  (.header = "arange", .dtypes = kFloatTypes | kIntegerTypes,
                   .summary = "out = start, start + step, ..., stopping before end"),
                  (Number, start), (Number, end), (Number, step), (Output, out)) {
  bool has_floats = false;
  bool is_single_precision = true;
  for (const ScalarArgument* number : {&start, &end, &step}) {
    const NumberKind kind = KindOf(number->dtype());
    BoundFor(planner, *number, out.dtype);
    if (kind == NumberKind::kInteger && number->As<double>() > 0 && number->As<int64_t>() < 0) {
      Refuse("{} is {}, which does not fit int64", number->name, number->As<uint64_t>());
    }
    has_floats = has_floats || kind == NumberKind::kFloat;
    is_single_precision = is_single_precision && number->dtype() == DType::kFloat32;
  }
  const Tensor line = Conformed(out, Shape::Of({out.shape().ElementCount()}), "a sequence has");
  CheckWritable(out);
  if (has_floats) CheckDirection(start.As<double>(), end.As<double>(), step.As<double>());
  const uint64_t count = has_floats
                             ? FloatCount<double>(start, end, step)
                             : IntegerCount(start.As<int64_t>(), end.As<int64_t>(), step.As<int64_t>());
  const Scalar first = BoundFor(planner, start, out.dtype);
  const Scalar stride = BoundFor(planner, step, out.dtype);
  // A caller that has only floats counts in floats, which may round to the other side of a whole number, and
  // one that wants integers may count in those.
  const auto given = static_cast<uint64_t>(line.shape()[0]);
  const bool is_truncated = has_floats && !kFloatTypes.Has(out.dtype);
  if (given != count && !(is_single_precision && given == FloatCount<float>(start, end, step)) &&
      !(is_truncated && stride.As<int64_t>() != 0 &&
        given == IntegerCount(first.As<int64_t>(), end.As<int64_t>(), stride.As<int64_t>()))) {
    Refuse("out has shape {}, but the result has shape [{}]", line.shape(), count);
  }
  const DType dtype = has_floats && !is_truncated ? DType::kFloat64 : DType::kInt64;
  planner.AddElementwiseStep(
      line, {}, [first = first.To(dtype), stride = stride.To(dtype)](std::span<const View> views) {
        compute::FillSequence(views[0], first, stride);
      });
}

FOOTHILL_OPERATOR(Range,
                  (.header = "range", .dtypes = kFloatTypes | kIntegerTypes,
                   .summary = "out = start, start + step, ..., up to and including end"),
                  (Number, start), (Number, end), (Number, step), (Output, out)) {
  const Scalar first = BoundFor(planner, start, out.dtype);
  const Scalar last = BoundFor(planner, end, out.dtype);
  const Scalar stride = BoundFor(planner, step, out.dtype);
  const Tensor line = Conformed(out, Shape::Of({out.shape().ElementCount()}), "a sequence has");
  CheckWritable(out);
  const bool is_float = kFloatTypes.Has(out.dtype);
  const uint64_t steps =
      is_float ? WholeFloatSteps<double>(first, last, stride)
               : WholeIntegerSteps(first.As<int64_t>(), last.As<int64_t>(), stride.As<int64_t>());
  // torch_npu counts in float32 for the narrower dtypes, which may round to the other side of a whole number.
  const auto given = static_cast<uint64_t>(line.shape()[0]) - 1;
  if (line.IsEmpty() ||
      (given != steps && !(is_float && given == WholeFloatSteps<float>(first, last, stride))))
    Refuse("out has shape {}, but the result has one element and {} more", line.shape(), steps);
  const DType dtype = is_float ? DType::kFloat64 : DType::kInt64;
  planner.AddElementwiseStep(
      line, {}, [first = first.To(dtype), stride = stride.To(dtype)](std::span<const View> views) {
        compute::FillSequence(views[0], first, stride);
      });
}

FOOTHILL_OPERATOR(Linspace,
                  (.header = "linspace", .dtypes = kFloatTypes | kIntegerTypes,
                   .summary = "out = `steps` evenly spaced values from start to end, with both"),
                  (Number, start), (Number, end), (Int64, steps), (Output, out)) {
  if (steps < 0) Refuse("steps is {}, but must not be negative", steps);
  const Tensor line = Conformed(out, Shape::Of({steps}), "the result has");
  CheckWritable(out);
  const auto first = BoundFor(planner, start, out.dtype).As<double>();
  const auto last = BoundFor(planner, end, out.dtype).As<double>();
  const double step = steps > 1 ? (last - first) / static_cast<double>(steps - 1) : 0;
  // Each half counts from its own end, so both ends are exact.
  planner.AddElementwiseStep(line, {}, [=](std::span<const View> views) {
    const int64_t half = std::max<int64_t>(steps / 2, 1);
    compute::FillSequence(compute::SliceOf(views[0], 0, 0, half), Scalar::Of(first), Scalar::Of(step));
    if (half == steps) return;
    compute::FillSequence(compute::SliceOf(views[0], 0, steps - 1, steps - half, -1), Scalar::Of(last),
                          Scalar::Of(-step));
  });
}

FOOTHILL_OPERATOR(LogSpace,
                  (.header = "logspace", .dtypes = kFloatTypes | kIntegerTypes,
                   .summary = "out = base to the power of `steps` evenly spaced values from start to end"),
                  (Number, start), (Number, end), (Int64, steps), (Double, base), (Output, out)) {
  if (steps < 0) Refuse("steps is {}, but must not be negative", steps);
  const Tensor line = ConformedOutput(out, Shape::Of({steps}), "the result has");
  // PyTorch does not truncate the exponent of a single element.
  const DType dtype = steps == 1 ? DType::kFloat64 : out.dtype;
  const Tensor exponents = planner.Temporary(DType::kFloat64, line.shape());
  FrontEndOfLinspace(planner, {BoundFor(planner, start, dtype), start.name},
                     {BoundFor(planner, end, dtype), end.name}, steps, exponents);
  planner.AddCopy(line, Pointwise(loops::Pow).Apply(planner, {Scalar::Of(base), exponents}));
}

FOOTHILL_OPERATOR(
    Eye,
    (.header = "eye", .dtypes = kAllTypes,
     .summary = "out = a matrix of n rows and m columns, with 1 on its diagonal and 0 elsewhere"),
    (Int64, n), (Int64, m), (Output, out)) {
  if (n < 0 || m < 0) Refuse("n is {} and m is {}, but neither may be negative", n, m);
  CheckShape(out, Shape::Of({n, m}), "n and m give");
  CheckWritable(out);
  planner.AddElementwiseStep(out, {}, [length = std::min(n, m)](std::span<const View> views) {
    const auto& strides = views[0].layout.strides;
    compute::Fill(views[0], Scalar::Of(0).To(views[0].dtype));
    compute::Fill(
        {views[0].data, views[0].dtype, {Shape::Of({length}), {length > 1 ? strides[0] + strides[1] : 0}}},
        Scalar::Of(1).To(views[0].dtype));
  });
}

}  // namespace foothill
