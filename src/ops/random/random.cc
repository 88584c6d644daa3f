// Random numbers. Each distribution is a composite on numbers from [0, 1).
#include <cmath>
#include <cstring>

#include "compute/random/philox.h"
#include "ops/core/builders.h"

namespace foothill {
namespace {

// A builder, for results of the shape and dtype of `like`.
Tensor UnitInterval(Planner& planner, const Tensor& like, int64_t seed, int64_t offset) {
  const Tensor units = planner.Temporary(WidenedDType(like.dtype), like.shape());
  const compute::RandomStream stream = {static_cast<uint64_t>(seed), static_cast<uint64_t>(offset)};
  planner.AddElementwiseStep(
      units, {}, [stream](std::span<const View> views) { compute::FillUnitInterval(views[0], stream); });
  return units;
}

// The next value of a float dtype below this finite one of it.
double NextBelow(double value, DType dtype) {
  const int64_t size = SizeOf(dtype);
  uint64_t bits = 0;
  std::memcpy(&bits, Scalar::Of(value == 0 ? -0.0 : value).To(dtype).data(), size);
  bits = value > 0 ? bits - 1 : bits + 1;
  return Scalar(&bits, dtype).As<double>();
}

}  // namespace

FOOTHILL_OPERATOR(InplaceUniform,
                  (.header = "uniform", .dtypes = kFloatTypes,
                   .summary = "self = random numbers, uniform from `from` up to but not including `to`"),
                  (InPlace, self), (Double, from), (Double, to), (Int64, seed), (Int64, offset)) {
  if (!(from <= to)) Refuse("from is {} and to is {}, so the range is empty", from, to);
  const auto low = Scalar::Of(from).To(self.dtype).As<double>();
  const auto high = Scalar::Of(to).To(self.dtype).As<double>();
  const Scalar width = Scalar::Of(high - low).To(WidenedDType(self.dtype));
  if (!std::isfinite(width.As<double>()))
    Refuse("from is {} and to is {}, but both and their difference must be finite in {}", from, to,
           self.dtype);
  // Rounding must not reach the upper end. As in PyTorch, equal ends give that one value.
  const double highest = low < high ? NextBelow(high, self.dtype) : low;
  const Tensor units = UnitInterval(planner, self, seed, offset);
  Store(
      planner, self,
      Pointwise(loops::Uniform).With({Scalar::Of(low), width, Scalar::Of(highest)}).Apply(planner, {units}));
}

}  // namespace foothill
