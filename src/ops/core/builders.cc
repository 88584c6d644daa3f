#include "ops/core/builders.h"

#include "base/debug/dcheck.h"
#include "compute/elementwise/elementwise.h"
#include "compute/reduce/reduce.h"
#include "ops/core/cube.h"

namespace foothill {
namespace {

Tensor Totalled(PlanBuilder& plan, const Tensor& x, compute::AxisSet axes, compute::Total total) {
  FOOTHILL_DCHECK(kFloatTypes.Has(x.dtype));
  Shape shape = x.shape();
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (axis >= shape.rank) axes.reset(axis);
    if (axes[axis]) shape.dims[axis] = 1;
  }
  const Tensor result = plan.Temporary(WidenedDType(x.dtype), shape);
  if (result.IsEmpty()) return result;
  Cost cost = x.AccessCost();
  cost += result.AccessCost();
  plan.AddStep(
      std::array{result.As(Access::kWrite), x.As(Access::kRead)}, cost,
      [axes, total](std::span<const View> views) { compute::ReduceTotal(views[0], views[1], axes, total); });
  return result;
}

}  // namespace

Tensor Add(PlanBuilder& plan, Term a, Term b) {
  return Pointwise(loops::Add).With({Scalar::Of(1)}).Apply(plan, {a, b});
}

Tensor Sub(PlanBuilder& plan, Term a, Term b) {
  return Pointwise(loops::Add).With({Scalar::Of(-1)}).Apply(plan, {a, b});
}

Tensor Mul(PlanBuilder& plan, Term a, Term b) { return Pointwise(loops::Mul).Apply(plan, {a, b}); }

Tensor Div(PlanBuilder& plan, Term a, Term b) { return Pointwise(loops::Div).Apply(plan, {a, b}); }

Tensor Where(PlanBuilder& plan, const Tensor& condition, Term chosen, Term otherwise) {
  return Pointwise(loops::SWhere)
      .In(ResultType({chosen, otherwise}))
      .Apply(plan, {condition, chosen, otherwise});
}

Tensor Addcmul(PlanBuilder& plan, const Tensor& self, const Tensor& a, const Tensor& b, double value) {
  return Pointwise(loops::Addcmul).With({Scalar::Of(value)}).Apply(plan, {self, a, b});
}

Tensor Sum(PlanBuilder& plan, const Tensor& x, compute::AxisSet axes) {
  return Totalled(plan, x, axes, compute::Total::kSum);
}

Tensor Mean(PlanBuilder& plan, const Tensor& x, compute::AxisSet axes) {
  return Totalled(plan, x, axes, compute::Total::kMean);
}

Tensor Matmul(PlanBuilder& plan, const Tensor& a, const Tensor& b, compute::Rounding rounding) {
  const Shape shape = MatricesShape(BatchShape(a, b), a.shape()[a.rank() - 2], b.shape()[b.rank() - 1]);
  const Tensor result = plan.Temporary(DType::kFloat32, shape);
  PlanProduct(plan, a, b, nullptr, result, {.rounding = rounding});
  return result;
}

Tensor Cast(PlanBuilder& plan, const Tensor& x, DType dtype) {
  const Tensor result = plan.Temporary(dtype, x.shape());
  plan.AddCopy(result, x);
  return result;
}

Tensor Reshape(PlanBuilder& plan, const Tensor& x, const Shape& shape) {
  if (const std::optional<Layout> layout = x.layout.Reshaped(shape)) return x.With(*layout);
  return Cast(plan, x, x.dtype).With(Layout::Dense(shape));
}

void Fill(PlanBuilder& plan, const Tensor& out, const Scalar& value) {
  plan.AddElementwiseStep(out.With(out.layout.WithoutRepeats()), {},
                          [value](std::span<const View> views) { compute::Fill(views[0], value); });
}

void Store(PlanBuilder& plan, const Tensor& out, const Tensor& value) {
  CheckShape(out, value.shape(), "the result has");
  CheckHolds(out, value.dtype);
  CheckWritable(out);
  plan.AddCopy(out, value);
}

}  // namespace foothill
