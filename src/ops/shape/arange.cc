// Evenly spaced values.
#include <cmath>

#include "compute/shape/sequence.h"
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

}  // namespace

FOOTHILL_OPERATOR(Arange,
                  (.header = "arange", .dtypes = kFloatTypes | kIntegerTypes,
                   .summary = "out = start, start + step, ..., stopping before end"),
                  (Number, start), (Number, end), (Number, step), (Output, out)) {
  bool has_floats = false;
  bool is_single_precision = true;
  for (const ScalarArgument* number : {&start, &end, &step}) {
    const NumberKind kind = KindOf(number->dtype());
    if (kind > KindOf(out.dtype)) {
      Refuse("{} has dtype {}, which out, of dtype {}, cannot hold", number->name, number->dtype(),
             out.dtype);
    }
    if (!std::isfinite(number->As<double>())) Refuse("{} is not finite", number->name);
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
  // A caller that has only floats counts in floats, which may round to the other side of a whole number.
  const auto given = static_cast<uint64_t>(line.shape()[0]);
  if (given != count && !(is_single_precision && given == FloatCount<float>(start, end, step))) {
    Refuse("out has shape {}, but the result has shape [{}]", line.shape(), count);
  }
  const DType dtype = has_floats ? DType::kFloat64 : DType::kInt64;
  planner.AddElementwiseStep(line, {},
                             [first = start.To(dtype), stride = step.To(dtype)](std::span<const View> views) {
                               compute::FillSequence(views[0], first, stride);
                             });
}

}  // namespace foothill
