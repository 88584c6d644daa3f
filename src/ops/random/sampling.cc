// Random choices among positions.
#include "compute/random/sampling.h"

#include "ops/core/move_rules.h"
#include "ops/core/scalar_range.h"
#include "ops/random/random_source.h"

namespace foothill {
namespace {

void PlanMultinomial(Planner& planner, const Tensor& self, int64_t samples, bool replaces, const Tensor& out,
                     const RandomSource& source) {
  CheckRankBetween(self, 1, 2);
  const int64_t categories = self.shape()[self.rank() - 1];
  if (samples < 1) Refuse("numsamples is {}, but must be positive", samples);
  if (categories < (replaces ? 1 : samples))
    Refuse("numsamples is {}, but {} has only {} categories to draw from", samples, self, categories);
  if (out.dtype == DType::kInt32 && categories - 1 > INT32_MAX)
    Refuse("out has dtype int32, which cannot hold the positions of {}", self);
  Shape shape = self.shape();
  shape.dims[shape.rank - 1] = samples;
  CheckShape(out, shape, "the samples have");
  CheckWritable(out);
  Cost cost = RandomCost(self);
  cost += {32 * RandomCost(out).nanoseconds};
  source.AddStep(planner,
                 {out.WithRankAtLeast(2).As(Access::kWrite), self.WithRankAtLeast(2).As(Access::kRead)}, cost,
                 [replaces](std::span<const View> views, compute::RandomStream stream) {
                   compute::SampleCategories(views[0], views[1], replaces, stream);
                 });
}

// Whether the dtype has every integer from 0 to `highest`.
bool CountsUpTo(DType dtype, int64_t highest) {
  if (!kFloatTypes.Has(dtype)) return RangeOf(Scalar::Of(highest), dtype) == Range::kWithin;
  const int digits = dtype == DType::kBFloat16  ? 8
                     : dtype == DType::kFloat16 ? 11
                     : dtype == DType::kFloat32 ? 24
                                                : 53;
  return highest <= int64_t{1} << digits;
}

}  // namespace

FOOTHILL_OPERATOR(Multinomial,
                  (.header = "multinomial", .dtypes = kFloatTypes,
                   .summary = "out = for each row of self, positions drawn with its values as their weights"),
                  (Input, self), (Int64, numsamples), (Flag, replacement), (Int64, seed), (Int64, offset),
                  (IndexOutput, out)) {
  PlanMultinomial(planner, self, numsamples, replacement, out, {seed, offset});
}

FOOTHILL_OPERATOR(MultinomialTensor,
                  (.header = "multinomial", .dtypes = kFloatTypes,
                   .summary = "Multinomial, with the seed seedTensor and the offset offsetTensor + offset"),
                  (Input, self), (Int64, numsamples), (Flag, replacement), (AnyInput, seedTensor),
                  (AnyInput, offsetTensor), (Int64, offset), (IndexOutput, out)) {
  PlanMultinomial(planner, self, numsamples, replacement, out, {planner, seedTensor, offsetTensor, offset});
}

FOOTHILL_OPERATOR(Randperm,
                  (.header = "randperm", .dtypes = kNumberTypes,
                   .summary = "out = 0 to n - 1, in a random order"),
                  (Int64, n), (Int64, seed), (Int64, offset), (Output, out)) {
  if (n < 0) Refuse("n is {}, but must not be negative", n);
  CheckShape(out, Shape::Of({n}), "the result has");
  if (n > 0 && !CountsUpTo(out.dtype, n - 1))
    Refuse("out has dtype {}, which cannot hold every integer up to {}", out.dtype, n - 1);
  const Tensor order = planner.Temporary(DType::kInt64, out.shape());
  RandomSource(seed, offset)
      .AddStep(planner, {order.As(Access::kWrite)}, {4 * RandomCost(out).nanoseconds},
               [](std::span<const View> views, compute::RandomStream stream) {
                 compute::FillPermutation(views[0], stream);
               });
  Store(planner, out, order);
}

}  // namespace foothill
