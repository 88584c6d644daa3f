// Operators that fill a tensor with random numbers.
#include <cmath>
#include <cstring>
#include <limits>

#include "compute/reduce/reduce.h"
#include "ops/core/scalar_range.h"
#include "ops/random/random_source.h"

namespace foothill {
namespace {

// The next value of a float dtype below this finite one of it.
double NextBelow(double value, DType dtype) {
  const int64_t size = SizeOf(dtype);
  uint64_t bits = 0;
  std::memcpy(&bits, Scalar::Of(value == 0 ? -0.0 : value).To(dtype).data(), size);
  bits = value > 0 ? bits - 1 : bits + 1;
  return Scalar(&bits, dtype).As<double>();
}

Tensor Stretched(Planner& planner, const Tensor& x, double low, Scalar width,
                 double highest = std::numeric_limits<double>::infinity()) {
  return Pointwise(loops::Uniform).With({Scalar::Of(low), width, Scalar::Of(highest)}).Apply(planner, {x});
}

void PlanUniform(Planner& planner, const Tensor& self, double from, double to, const RandomSource& source) {
  if (!(from <= to)) Refuse("from is {} and to is {}, so the range is empty", from, to);
  const auto low = Scalar::Of(from).To(self.dtype).As<double>();
  const auto high = Scalar::Of(to).To(self.dtype).As<double>();
  const Scalar width = Scalar::Of(high - low).To(WidenedDType(self.dtype));
  if (!std::isfinite(width.As<double>()))
    Refuse("from is {} and to is {}, but both and their difference must be finite in {}", from, to,
           self.dtype);
  // Rounding must not reach the upper end. As in PyTorch, equal ends give that one value.
  const double highest = low < high ? NextBelow(high, self.dtype) : low;
  const Tensor units = source.UnitInterval(planner, WidenedDType(self.dtype), self.shape());
  Store(planner, self, Stretched(planner, units, low, width, highest));
}

// A builder, for results of the shape and dtype of `like`.
Tensor Normal(Planner& planner, const Tensor& like, float mean, float deviation, const RandomSource& source) {
  if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0)
    Refuse("mean is {} and std is {}, but both must be finite, and std not negative", mean, deviation);
  const DType dtype = like.dtype == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  const Tensor units = source.UnitInterval(planner, dtype, like.shape());
  if (dtype == DType::kFloat32)
    return Pointwise(loops::Normal).With({Scalar::Of(mean), Scalar::Of(deviation)}).Apply(planner, {units});
  const Tensor centred = Stretched(planner, units, 0x1p-53 - 1, Scalar::Of(2));
  return Stretched(planner, Pointwise(loops::Erfinv).Apply(planner, {centred}), mean,
                   Scalar::Of(M_SQRT2 * deviation));
}

// out = mean + numbers
void StoreAround(Planner& planner, const Tensor& out, Term mean, const Tensor& numbers) {
  Store(planner, out, Pointwise(loops::Add).With({Scalar::Of(1)}).Apply(planner, {numbers, mean}));
}

// The largest integer up to `limit` that a float dtype has.
int64_t RepresentableUpTo(int64_t limit, DType dtype) {
  const auto rounded = Scalar::Of(limit).To(dtype).As<double>();
  if (static_cast<long double>(rounded) <= static_cast<long double>(limit))
    return static_cast<int64_t>(rounded);
  return static_cast<int64_t>(NextBelow(rounded, dtype));
}

void StoreIntegers(Planner& planner, const Tensor& self, int64_t lowest, int64_t highest,
                   const RandomSource& source) {
  const uint64_t count = static_cast<uint64_t>(highest) - static_cast<uint64_t>(lowest) + 1;
  const Tensor integers = planner.Temporary(DType::kInt64, self.shape());
  source.AddStep(planner, {integers.As(Access::kWrite)}, RandomCost(self),
                 [lowest, count](std::span<const View> views, compute::RandomStream stream) {
                   compute::FillIntegers(views[0], stream, lowest, count);
                 });
  CheckWritable(self);
  planner.AddCopy(self, integers);
}

// From 0 up to the dtype's largest integer, or for a float to the end of its consecutive ones.
void PlanAnyIntegers(Planner& planner, const Tensor& self, const RandomSource& source) {
  const DType dtype = self.dtype;
  const int mantissa = dtype == DType::kFloat64   ? 53
                       : dtype == DType::kFloat32 ? 24
                       : dtype == DType::kFloat16 ? 11
                                                  : 8;
  const int64_t highest =
      kFloatTypes.Has(dtype) ? int64_t{1} << mantissa : Scalar::Of(HUGE_VAL).To(dtype).As<int64_t>();
  StoreIntegers(planner, self, 0, highest, source);
}

void PlanIntegers(Planner& planner, const Tensor& self, int64_t from, int64_t to,
                  const RandomSource& source) {
  if (from >= to) Refuse("from is {} and to is {}, so the range is empty", from, to);
  int64_t lowest = from;
  int64_t highest = to - 1;
  for (const int64_t end : {lowest, highest}) {
    const bool fits = self.dtype == DType::kBool ? end == 0 || end == 1
                      : kFloatTypes.Has(self.dtype)
                          ? std::isfinite(Scalar::Of(end).To(self.dtype).As<double>())
                          : RangeOf(Scalar::Of(end), self.dtype) == Range::kWithin;
    if (!fits)
      Refuse("from is {} and to is {}, but self has dtype {}, which cannot hold {}", from, to, self.dtype,
             end);
  }
  // Rounding must not leave the range.
  if (kFloatTypes.Has(self.dtype)) {
    if (lowest != INT64_MIN) lowest = -RepresentableUpTo(-lowest, self.dtype);
    highest = RepresentableUpTo(highest, self.dtype);
    if (lowest > highest)
      Refuse("from is {} and to is {}, but {} has no value in that range", from, to, self.dtype);
  }
  StoreIntegers(planner, self, lowest, highest, source);
}

void AddProbabilityCheck(Planner& planner, const Tensor& prob) {
  const Tensor distinct = prob.With(prob.layout.WithoutRepeats()).WithRankAtLeast(1);
  if (distinct.IsEmpty()) return;
  planner.AddStep(
      std::array{distinct.As(Access::kRead)}, distinct.AccessCost(), [](std::span<const View> views) {
        for (const double value : compute::ExtremesOf<double>(views[0])) {
          if (!(value >= 0 && value <= 1))
            Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "prob has the value {}, but must be from 0 to 1", value);
        }
      });
}

void PlanBernoulli(Planner& planner, const Tensor& self, Term prob, const RandomSource& source) {
  const DType dtype = self.dtype == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  const Tensor units = source.UnitInterval(planner, dtype, self.shape());
  Pointwise(loops::Lt).Plan(planner, {units, prob}, self);
}

}  // namespace

FOOTHILL_OPERATOR(InplaceUniform,
                  (.header = "uniform", .dtypes = kFloatTypes,
                   .summary = "self = random numbers, uniform from `from` up to but not including `to`"),
                  (InPlace, self), (Double, from), (Double, to), (Int64, seed), (Int64, offset)) {
  PlanUniform(planner, self, from, to, {seed, offset});
}

FOOTHILL_OPERATOR(
    InplaceUniformTensor,
    (.header = "uniform", .dtypes = kFloatTypes,
     .summary = "InplaceUniform, with the seed seedTensor and the offset offsetTensor + offset"),
    (InPlace, self), (Double, from), (Double, to), (AnyInput, seedTensor), (AnyInput, offsetTensor),
    (Int64, offset)) {
  PlanUniform(planner, self, from, to, {planner, seedTensor, offsetTensor, offset});
}

FOOTHILL_OPERATOR(InplaceNormal,
                  (.header = "normal", .dtypes = kRealTypes,
                   .summary = "self = normally distributed random numbers, converted as by Cast"),
                  (InPlace, self), (Float, mean), (Float, std), (Int64, seed), (Int64, offset)) {
  const Tensor numbers = Normal(planner, self, mean, std, {seed, offset});
  Store(planner, self, kFloatTypes.Has(self.dtype) ? numbers : Cast(planner, numbers, self.dtype));
}

FOOTHILL_OPERATOR(InplaceNormalTensor,
                  (.header = "normal", .dtypes = kFloatTypes,
                   .summary = "InplaceNormal, with the seed seedTensor and the offset offsetTensor + offset"),
                  (InPlace, self), (Float, mean), (Float, std), (AnyInput, seedTensor),
                  (AnyInput, offsetTensor), (Int64, offset)) {
  Store(planner, self, Normal(planner, self, mean, std, {planner, seedTensor, offsetTensor, offset}));
}

FOOTHILL_OPERATOR(NormalFloatFloat,
                  (.header = "normal_out", .dtypes = kFloatTypes,
                   .summary = "out = normally distributed random numbers"),
                  (Float, mean), (Float, std), (Int64, seed), (Int64, offset), (Output, out)) {
  FrontEndOfInplaceNormal(planner, out, mean, std, seed, offset);
}

FOOTHILL_OPERATOR(NormalTensorFloat,
                  (.header = "normal_out", .dtypes = kFloatTypes,
                   .summary = "NormalFloatFloat, with a mean for each element"),
                  (Input, mean), (Float, std), (Int64, seed), (Int64, offset), (Output, out)) {
  CheckShape(out, mean.shape(), "mean has");
  StoreAround(planner, out, mean, Normal(planner, out, 0, std, {seed, offset}));
}

FOOTHILL_OPERATOR(NormalFloatTensor,
                  (.header = "normal_out", .dtypes = kFloatTypes,
                   .summary = "NormalFloatFloat, with a std for each element"),
                  (Float, mean), (Input, std), (Int64, seed), (Int64, offset), (Output, out)) {
  CheckShape(out, std.shape(), "std has");
  StoreAround(planner, out, Scalar::Of(mean), Mul(planner, Normal(planner, out, 0, 1, {seed, offset}), std));
}

FOOTHILL_OPERATOR(NormalTensorTensor,
                  (.header = "normal_out", .dtypes = kFloatTypes,
                   .summary = "NormalFloatFloat, with a mean and a std for each element"),
                  (Input, mean), (Input, std), (Int64, seed), (Int64, offset), (Output, out)) {
  CheckShape(out, BroadcastShape(mean, std), "mean and std broadcast to");
  Store(planner, out, Addcmul(planner, mean, Normal(planner, out, 0, 1, {seed, offset}), std, 1));
}

FOOTHILL_OPERATOR(InplaceRandom,
                  (.header = "random", .dtypes = kRealTypes,
                   .summary = "self = random integers, uniform from `from` up to but not including `to`"),
                  (InPlace, self), (Int64, from), (Int64, to), (Int64, seed), (Int64, offset)) {
  PlanIntegers(planner, self, from, to, {seed, offset});
}

FOOTHILL_OPERATOR(InplaceRandomTensor,
                  (.header = "random", .dtypes = kRealTypes,
                   .summary = "InplaceRandom, with the seed seedTensor and the offset offsetTensor + offset"),
                  (InPlace, self), (Int64, from), (Int64, to), (AnyInput, seedTensor),
                  (AnyInput, offsetTensor), (Int64, offset)) {
  PlanIntegers(planner, self, from, to, {planner, seedTensor, offsetTensor, offset});
}

FOOTHILL_OPERATOR(InplaceRandomWithoutFromTo,
                  (.header = "random", .dtypes = kRealTypes,
                   .summary = "self = random integers, from 0 up to the last consecutive one of its dtype"),
                  (InPlace, self), (Int64, seed), (Int64, offset)) {
  PlanAnyIntegers(planner, self, {seed, offset});
}

FOOTHILL_OPERATOR(
    InplaceRandomWithoutFromToTensor,
    (.header = "random", .dtypes = kRealTypes,
     .summary = "InplaceRandomWithoutFromTo, with the seed seedTensor and the offset offsetTensor + offset"),
    (InPlace, self), (AnyInput, seedTensor), (AnyInput, offsetTensor), (Int64, offset)) {
  PlanAnyIntegers(planner, self, {planner, seedTensor, offsetTensor, offset});
}

FOOTHILL_OPERATOR(SimThreadExponential,
                  (.header = "sim_thread_exponential", .dtypes = kFloatTypes,
                   .summary = "self = exponentially distributed random numbers, of rate lambd"),
                  (InPlace, self), (Int64, count), (Double, lambd), (Int64, seed), (Int64, offset)) {
  if (count != self.shape().ElementCount())
    Refuse("count is {}, but must be the number of elements of {}", count, self);
  if (!(lambd > 0)) Refuse("lambd is {}, but must be positive", lambd);
  const Tensor units =
      RandomSource(seed, offset).UnitInterval(planner, WidenedDType(self.dtype), self.shape());
  // A unit of 0 counts as the next one, since callers divide by the result.
  const Tensor negated =
      Stretched(planner, units, 0, Scalar::Of(-1), self.dtype == DType::kFloat64 ? -0x1p-53 : -0x1p-24);
  Store(planner, self, Div(planner, Pointwise(loops::Log1p).Apply(planner, {negated}), Scalar::Of(-lambd)));
}

FOOTHILL_OPERATOR(InplaceBernoulli,
                  (.header = "bernoulli", .dtypes = kRealTypes,
                   .summary = "self = 1 with probability prob, else 0"),
                  (InPlace, self), (Number, prob), (Int64, seed), (Int64, offset)) {
  planner.CheckDType({prob.name}, prob.dtype(), kRealTypes);
  PlanBernoulli(planner, self, Scalar::Of(CheckedProbability(prob.As<double>(), prob.name)), {seed, offset});
}

FOOTHILL_OPERATOR(InplaceBernoulliTensor,
                  (.header = "bernoulli", .dtypes = kRealTypes,
                   .summary = "self = 1 with the probability that prob has there, else 0"),
                  (InPlace, self), (Input, prob), (Int64, seed), (Int64, offset)) {
  CheckBroadcastsTo(prob, self.shape(), "self");
  AddProbabilityCheck(planner, prob);
  PlanBernoulli(planner, self, prob, {seed, offset});
}

FOOTHILL_OPERATOR(RReluWithNoise,
                  (.header = "rrelu_with_noise", .dtypes = kFloatTypes,
                   .summary = "out = LeakyRelu of self, in training with random slopes, which noise gets",
                   .in_place = true),
                  (Input, self), (InPlace, noise), (Number, lower), (Number, upper), (Flag, training),
                  (Int64, seed), (Int64, offset), (Output, out)) {
  const auto low = lower.As<double>();
  const auto high = upper.As<double>();
  if (!(low <= high) || !std::isfinite(high - low))
    Refuse("lower is {} and upper is {}, but they must be finite and in order", low, high);
  if (!training) {
    Pointwise(loops::Prelu).Plan(planner, {self, Scalar::Of((low + high) / 2)}, out);
    return;
  }
  const Tensor units =
      RandomSource(seed, offset).UnitInterval(planner, WidenedDType(self.dtype), self.shape());
  const Tensor is_leaky = Pointwise(loops::Le).Apply(planner, {self, Scalar::Of(0)});
  // The result is made of the rounded slopes, as its gradient will be.
  const Tensor slopes =
      Cast(planner,
           Where(planner, is_leaky, Stretched(planner, units, low, Scalar::Of(high - low)), Scalar::Of(1)),
           noise.dtype);
  Pointwise(loops::Mul).Plan(planner, {self, slopes}, out);
  Store(planner, noise, slopes);
}

}  // namespace foothill
