// Matrix products.
#include "compute/gemm.h"
#include "ops/operator.h"
#include "ops/rules.h"

namespace foothill {
namespace {

constexpr DTypeSet kCubeTypes = kHalfTypes | DTypeSet{DType::kFloat32};

// What the chip's matrix unit does to float32 factors.
compute::Rounding CubeRounding(const Chip& chip, int8_t cube_math_type, const Tensor& a, const Tensor& b) {
  enum : int8_t { kKeepDType, kAllowLowerPrecision, kUseFloat16, kUseHFloat32 };
  using compute::Rounding;
  if (cube_math_type < kKeepDType || cube_math_type > kUseHFloat32) {
    Refuse(
        "cubeMathType is {}, but must be 0 (KEEP_DTYPE), 1 (ALLOW_FP32_DOWN_PRECISION), 2 (USE_FP16) or 3 "
        "(USE_HF32)",
        cube_math_type);
  }
  if (a.dtype != DType::kFloat32 && b.dtype != DType::kFloat32) return Rounding::kNone;
  if (cube_math_type == kUseFloat16) return Rounding::kFloat16;
  if (chip.family->cube_takes_float32)
    return cube_math_type == kKeepDType ? Rounding::kNone : Rounding::kHFloat32;
  if (cube_math_type == kAllowLowerPrecision) return Rounding::kFloat16;
  Refuse("cubeMathType is {}, but {} multiplies float32 only as float16, with cubeMathType 1 or 2",
         cube_math_type, chip.name);
}

// The columns of the product, once the inner sizes are seen to match.
int64_t ProductColumns(const Tensor& a, const Tensor& b, int rank) {
  CheckRank(a, rank);
  CheckRank(b, rank);
  if (a.shape()[rank - 1] != b.shape()[rank - 2]) {
    Refuse("the shapes of {} and {} cannot be multiplied: the inner sizes are {} and {}", a, b,
           a.shape()[rank - 1], b.shape()[rank - 2]);
  }
  return b.shape()[rank - 1];
}

// A matrix, or a batch of one, as `batches` matrices.
Operand AsBatch(const Tensor& tensor, int64_t batches, Access access) {
  const int rank = tensor.rank();
  return tensor.BroadcastTo(Shape::Of({batches, tensor.shape()[rank - 2], tensor.shape()[rank - 1]}))
      .As(access);
}

void PlanProduct(Planner& planner, const Tensor& a, const Tensor& b, const Tensor* addend, const Tensor& out,
                 const compute::GemmOptions& options) {
  CheckWritable(out);
  if (out.IsEmpty()) return;
  const int64_t batches = out.rank() == 3 ? out.shape()[0] : 1;
  SmallVector<Operand, 4> operands;
  operands.push_back(AsBatch(out, batches, Access::kWrite));
  operands.push_back(AsBatch(a, batches, Access::kRead));
  operands.push_back(AsBatch(b, batches, Access::kRead));
  if (addend != nullptr) operands.push_back(addend->BroadcastTo(out.shape()).As(Access::kReadInStep));
  const auto depth = static_cast<double>(a.shape()[a.rank() - 1]);
  Cost cost = Cost::OfMultiplyAdds(static_cast<double>(out.shape().ElementCount()) * depth);
  for (const Tensor* tensor : {&a, &b, &out}) cost += tensor->AccessCost();
  planner.AddStep(operands, cost, [options](std::span<const View> views) {
    compute::Gemm(views[0], views[1], views[2], views.size() > 3 ? &views[3] : nullptr, options);
  });
}

void PlanBaddbmm(Planner& planner, const Tensor& self, const Tensor& batch1, const Tensor& batch2,
                 const ScalarArgument& beta, const ScalarArgument& alpha, const Tensor& out,
                 int8_t cube_math_type) {
  for (const Tensor* tensor : {&batch1, &batch2, &out}) {
    if (tensor->dtype != self.dtype) {
      Refuse("{} has dtype {} and self has {}, but all tensors must have the same", tensor->name,
             tensor->dtype, self.dtype);
    }
  }
  for (const ScalarArgument* scalar : {&beta, &alpha})
    planner.CheckDType({scalar->name}, scalar->dtype(), kRealTypes);
  const int64_t columns = ProductColumns(batch1, batch2, 3);
  if (batch1.shape()[0] != batch2.shape()[0]) {
    Refuse("the shapes of {} and {} have different batch sizes, and these do not broadcast", batch1, batch2);
  }
  const Shape product = Shape::Of({batch1.shape()[0], batch1.shape()[1], columns});
  CheckBroadcastsTo(self, product, "the product");
  if (self.IsEmpty() != product.IsEmpty())
    Refuse("the product, of shape {}, is empty, but {} is not", product, self);
  CheckShape(out, product, "the product has");
  const compute::GemmOptions options = {
      .alpha = alpha.As<float>(),
      .beta = beta.As<float>(),
      .rounding = CubeRounding(planner.chip(), cube_math_type, batch1, batch2)};
  PlanProduct(planner, batch1, batch2, options.beta != 0 ? &self : nullptr, out, options);
}

}  // namespace

FOOTHILL_OPERATOR(Baddbmm,
                  (.header = "baddbmm", .dtypes = kCubeTypes,
                   .summary = "out = beta * self + alpha * (batch1 @ batch2); with beta 0, self is not read",
                   .formats = Formats::kNd),
                  (Input, self), (Input, batch1), (Input, batch2), (Number, beta), (Number, alpha),
                  (Output, out), (Int8, cubeMathType)) {
  PlanBaddbmm(planner, self, batch1, batch2, beta, alpha, out, cubeMathType);
}

FOOTHILL_OPERATOR(InplaceBaddbmm,
                  (.header = "baddbmm", .dtypes = kCubeTypes,
                   .summary = "self = beta * self + alpha * (batch1 @ batch2); with beta 0, self is not read",
                   .formats = Formats::kNd),
                  (InPlace, self), (Input, batch1), (Input, batch2), (Number, beta), (Number, alpha),
                  (Int8, cubeMathType)) {
  PlanBaddbmm(planner, self, batch1, batch2, beta, alpha, self, cubeMathType);
}

FOOTHILL_OPERATOR(BatchMatMul,
                  (.header = "batch_matmul", .dtypes = kCubeTypes,
                   .summary = "out = self @ mat2 for rank 3; a batch of 1 broadcasts",
                   .formats = Formats::kBaseOrNz),
                  (Input, self), (Input, mat2), (Output, out), (Int8, cubeMathType)) {
  const int64_t columns = ProductColumns(self, mat2, 3);
  const auto batches = Broadcast(Shape::Of({self.shape()[0]}), Shape::Of({mat2.shape()[0]}));
  if (!batches) Refuse("the shapes of {} and {} have different batch sizes, and neither is 1", self, mat2);
  CheckShape(out, Shape::Of({(*batches)[0], self.shape()[1], columns}), "the product has");
  PlanProduct(planner, self, mat2, nullptr, out,
              {.rounding = CubeRounding(planner.chip(), cubeMathType, self, mat2)});
}

FOOTHILL_OPERATOR(Mm,
                  (.header = "mm", .dtypes = kCubeTypes, .summary = "out = self @ mat2 for rank 2",
                   .formats = Formats::kBaseOrNz),
                  (Input, self), (Input, mat2), (Output, out), (Int8, cubeMathType)) {
  const int64_t columns = ProductColumns(self, mat2, 2);
  CheckShape(out, Shape::Of({self.shape()[0], columns}), "the product has");
  PlanProduct(planner, self, mat2, nullptr, out,
              {.rounding = CubeRounding(planner.chip(), cubeMathType, self, mat2)});
}

}  // namespace foothill
