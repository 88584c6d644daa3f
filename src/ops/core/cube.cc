#include "ops/core/cube.h"

#include "ops/core/rules.h"

namespace foothill {

compute::Rounding CubeRounding(const Chip& chip, int8_t cube_math_type, const Tensor& a, const Tensor& b) {
  enum : int8_t { kKeepDType, kAllowLowerPrecision, kUseFloat16, kUseHFloat32, kUseFloat32Sums };
  using compute::Rounding;
  if (cube_math_type < kKeepDType || cube_math_type > kUseFloat32Sums) {
    Refuse(
        "cubeMathType is {}, but must be 0 (KEEP_DTYPE), 1 (ALLOW_FP32_DOWN_PRECISION), 2 (USE_FP16), 3 "
        "(USE_HF32) or 4 (USE_FP32_ADD)",
        cube_math_type);
  }
  if (a.dtype != DType::kFloat32 && b.dtype != DType::kFloat32) return Rounding::kNone;
  if (cube_math_type == kUseFloat16) return Rounding::kFloat16;
  // Sums are always in float32 here.
  if (chip.family->cube_takes_float32)
    return cube_math_type == kKeepDType || cube_math_type == kUseFloat32Sums ? Rounding::kNone
                                                                             : Rounding::kHFloat32;
  if (cube_math_type == kAllowLowerPrecision) return Rounding::kFloat16;
  Refuse("cubeMathType is {}, but {} multiplies float32 only as float16, with cubeMathType 1 or 2",
         cube_math_type, chip.name);
}

void CheckSameDType(const Tensor& model, std::initializer_list<const Tensor*> tensors) {
  for (const Tensor* tensor : tensors) {
    if (tensor != nullptr && tensor->dtype != model.dtype) {
      Refuse("{} has dtype {} and {} has {}, but they must have the same", tensor->name, tensor->dtype,
             model.name, model.dtype);
    }
  }
}

void RefuseIfGiven(std::initializer_list<std::optional<Tensor>> options) {
  for (const std::optional<Tensor>& option : options) {
    if (option) Refuse("{} is given, but Foothill does not implement it; pass null", option->name);
  }
}

Shape BatchShape(const Tensor& a, const Tensor& b) {
  const auto batches_of = [](const Tensor& tensor) {
    Shape shape;
    for (; shape.rank < tensor.rank() - 2; ++shape.rank) shape.dims[shape.rank] = tensor.shape()[shape.rank];
    return shape;
  };
  const std::optional<Shape> batches = Broadcast(batches_of(a), batches_of(b));
  if (!batches) Refuse("the shapes of {} and {} have different batch sizes, and neither is 1", a, b);
  return *batches;
}

Shape MatricesShape(Shape batches, int64_t rows, int64_t columns) {
  batches.dims[batches.rank++] = rows;
  batches.dims[batches.rank++] = columns;
  return batches;
}

Cost ProductCost(const Tensor& a, const Tensor& b, const Tensor& out, int64_t depth) {
  Cost cost =
      Cost::OfMultiplyAdds(static_cast<double>(out.shape().ElementCount()) * static_cast<double>(depth));
  for (const Tensor* tensor : {&a, &b, &out}) cost += tensor->AccessCost();
  return cost;
}

void PlanProduct(PlanBuilder& plan, const Tensor& a, const Tensor& b, const Tensor* addend, const Tensor& out,
                 const compute::GemmOptions& options) {
  CheckWritable(out);
  if (out.IsEmpty()) return;
  const int64_t depth = a.shape()[a.rank() - 1];
  const auto with_depth_on = [&](int axis) {
    Shape shape = out.shape();
    shape.dims[axis] = depth;
    return shape;
  };
  SmallVector<Operand, 4> operands;
  operands.push_back(out.As(Access::kWrite));
  operands.push_back(a.BroadcastTo(with_depth_on(out.rank() - 1)).As(Access::kRead));
  operands.push_back(b.BroadcastTo(with_depth_on(out.rank() - 2)).As(Access::kRead));
  if (addend != nullptr) operands.push_back(addend->BroadcastTo(out.shape()).As(Access::kReadInStep));
  plan.AddStep(operands, ProductCost(a, b, out, depth), [options](std::span<const View> views) {
    compute::Gemm(views[0], views[1], views[2], views.size() > 3 ? &views[3] : nullptr, options);
  });
}

}  // namespace foothill
