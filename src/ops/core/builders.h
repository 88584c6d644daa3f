// What a composite operator is made of. Each builder adds a step, and returns the temporary that it writes:
//
//   Store(planner, out, Mul(planner, y, Sub(planner, grad, Sum(planner, Mul(planner, grad, y), axes))));
//
// Operands broadcast and promote as in PyTorch, but half types widen to float32, and Store narrows once. Any
// other element-wise loop is a builder too, as Pointwise(loops::Exp).Apply(planner, {x}).
#pragma once

#include "compute/gemm/gemm.h"
#include "ops/core/along_axes.h"
#include "ops/core/pointwise.h"

namespace foothill {

// One of the two may be a Scalar.
Tensor Add(PlanBuilder& plan, Term a, Term b);
Tensor Sub(PlanBuilder& plan, Term a, Term b);
Tensor Mul(PlanBuilder& plan, Term a, Term b);
Tensor Div(PlanBuilder& plan, Term a, Term b);
// `condition` is bool, as from Pointwise(loops::Lt).
Tensor Where(PlanBuilder& plan, const Tensor& condition, Term chosen, Term otherwise);
// self + value * a * b
Tensor Addcmul(PlanBuilder& plan, const Tensor& self, const Tensor& a, const Tensor& b, double value);

// Of floats. The axes stay, with extent 1. Those past the rank are ignored, so `~axes` means all others.
Tensor Sum(PlanBuilder& plan, const Tensor& x, compute::AxisSet axes);
Tensor Mean(PlanBuilder& plan, const Tensor& x, compute::AxisSet axes);

// a @ b, of float32 or half types, in float32. Both have rank 2 or more, and their batch axes broadcast.
Tensor Matmul(PlanBuilder& plan, const Tensor& a, const Tensor& b,
              compute::Rounding rounding = compute::Rounding::kNone);

// A dense copy, converted as by aclnnCast.
Tensor Cast(PlanBuilder& plan, const Tensor& x, DType dtype);
// The elements in row-major order, as many as `shape` has. It adds no step if strides can express that.
Tensor Reshape(PlanBuilder& plan, const Tensor& x, const Shape& shape);

// `out` may be a temporary that no step has written yet.
void Fill(PlanBuilder& plan, const Tensor& out, const Scalar& value);

// Checks that `out` has the shape of `value` and can hold it. If nothing else uses `value`, the element-wise
// step that makes it writes `out` itself.
void Store(PlanBuilder& plan, const Tensor& out, const Tensor& value);

}  // namespace foothill
