// Matrix products.
#include <algorithm>

#include "compute/gemm/gemm.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

void CheckInnerSizes(const Tensor& a, const Tensor& b) {
  const int64_t left = a.shape()[a.rank() - 1];
  const int64_t right = b.shape()[std::max(b.rank() - 2, 0)];
  if (left != right)
    Refuse("the shapes of {} and {} cannot be multiplied: the inner sizes are {} and {}", a, b, left, right);
}

// The columns of the product, once the inner sizes are seen to match.
int64_t ProductColumns(const Tensor& a, const Tensor& b, int rank) {
  CheckRank(a, rank);
  CheckRank(b, rank);
  CheckInnerSizes(a, b);
  return b.shape()[rank - 1];
}

Tensor AsRow(const Tensor& vector) {
  CheckRank(vector, 1);
  return vector.WithUnitAxis(0);
}

Tensor AsColumn(const Tensor& vector) {
  CheckRank(vector, 1);
  return vector.WithUnitAxis(1);
}

// By the rules of torch.matmul: a vector is a matrix with one more axis, which the product lacks.
void PlanMatmul(Planner& planner, const Tensor& a, const Tensor& b, Tensor out, compute::Rounding rounding) {
  for (const Tensor* factor : {&a, &b}) {
    if (factor->rank() == 0) Refuse("{} has rank 0, but must have rank 1 or more", factor->name);
  }
  const Tensor left = a.rank() == 1 ? AsRow(a) : a;
  const Tensor right = b.rank() == 1 ? AsColumn(b) : b;
  CheckInnerSizes(a, b);
  Shape product = BatchShape(a, b);
  const int row_axis = product.rank;
  if (a.rank() > 1) product.dims[product.rank++] = a.shape()[a.rank() - 2];
  if (b.rank() > 1) product.dims[product.rank++] = b.shape()[b.rank() - 1];
  if (product.rank == 0) out = Conformed(out, product, "the product has");
  CheckShape(out, product, "the product has");
  CheckWritable(out);
  if (a.rank() == 1) out = out.WithUnitAxis(row_axis);
  if (b.rank() == 1) out = out.WithUnitAxis(row_axis + 1);
  PlanProduct(planner, left, right, nullptr, out, {.rounding = rounding});
}

// The arguments of out = beta * self + alpha * product.
struct ScaledSum {
  const Tensor& self;
  const ScalarArgument& beta;
  const ScalarArgument& alpha;
  const Tensor& out;

  compute::GemmOptions Check(const Planner& planner, const Tensor& a, const Tensor& b, const Shape& product,
                             compute::Rounding rounding) const {
    CheckSameDType(self, {&a, &b, &out});
    CheckScalarsAndShapes(planner, product);
    return {.alpha = alpha.As<float>(), .beta = beta.As<float>(), .rounding = rounding};
  }

  void CheckScalarsAndShapes(const Planner& planner, const Shape& product) const {
    for (const ScalarArgument* scalar : {&beta, &alpha})
      planner.CheckDType({scalar->name}, scalar->dtype(), kRealTypes);
    CheckBroadcastsTo(self, product, "the product");
    CheckShape(out, product, "the product has");
  }

  // As in BLAS, alpha 0 leaves the factors unread, so a NaN in them does not reach the result.
  Tensor Factor(Tensor factor, int depth_axis) const {
    if (alpha.As<double>() == 0) factor.layout.shape.dims[depth_axis] = 0;
    return factor;
  }
};

void PlanAddmm(Planner& planner, const ScaledSum& sum, const Tensor& a, const Tensor& b,
               compute::Rounding rounding) {
  const int64_t columns = ProductColumns(a, b, 2);
  const compute::GemmOptions options = sum.Check(planner, a, b, Shape::Of({a.shape()[0], columns}), rounding);
  PlanProduct(planner, sum.Factor(a, 1), sum.Factor(b, 0), options.beta != 0 ? &sum.self : nullptr, sum.out,
              options);
}

// For mixed dtypes, and for those that the GEMM lacks.
void PlanElementwiseAddr(Planner& planner, const ScaledSum& sum, const Tensor& column, const Tensor& row) {
  const DType dtype = Promote(sum.self.dtype, Promote(column.dtype, row.dtype));
  const Scalar& beta = Fitting(sum.beta, dtype);
  const Scalar& alpha = Fitting(sum.alpha, dtype);
  const Tensor product = Mul(planner, Pointwise(loops::Mul).In(dtype).Apply(planner, {column, alpha}), row);
  if (beta.As<double>() == 0) return Store(planner, sum.out, product);
  Store(planner, sum.out, Pointwise(loops::Add).With({beta}).Apply(planner, {product, sum.self}));
}

// PyTorch's reads the vectors whatever alpha is.
void PlanAddr(Planner& planner, const ScaledSum& sum, const Tensor& vec1, const Tensor& vec2) {
  const Tensor a = AsColumn(vec1);
  const Tensor b = AsRow(vec2);
  const Shape product = Shape::Of({a.shape()[0], b.shape()[1]});
  if (!kCubeTypes.Has(a.dtype) || b.dtype != a.dtype || sum.self.dtype != a.dtype ||
      sum.out.dtype != a.dtype) {
    sum.CheckScalarsAndShapes(planner, product);
    return PlanElementwiseAddr(planner, sum, a, b);
  }
  const compute::GemmOptions options = sum.Check(planner, a, b, product, compute::Rounding::kNone);
  PlanProduct(planner, a, b, options.beta != 0 ? &sum.self : nullptr, sum.out, options);
}

// The shape of batch1 @ batch2, which do not broadcast.
Shape BatchProductShape(const Tensor& batch1, const Tensor& batch2) {
  const int64_t columns = ProductColumns(batch1, batch2, 3);
  if (batch1.shape()[0] != batch2.shape()[0]) {
    Refuse("the shapes of {} and {} have different batch sizes, and these do not broadcast", batch1, batch2);
  }
  return Shape::Of({batch1.shape()[0], batch1.shape()[1], columns});
}

}  // namespace

FOOTHILL_OPERATOR(Baddbmm,
                  (.header = "baddbmm", .dtypes = kCubeTypes,
                   .summary = "out = beta * self + alpha * (batch1 @ batch2); with beta 0, self is not read",
                   .in_place = true, .formats = Formats::kNd),
                  (Input, self), (Input, batch1), (Input, batch2), (Number, beta), (Number, alpha),
                  (Output, out), (Int8, cubeMathType)) {
  const Shape product = BatchProductShape(batch1, batch2);
  if (BroadcastsTo(self.shape(), product) && self.IsEmpty() != product.IsEmpty())
    Refuse("the product, of shape {}, is empty, but {} is not", product, self);
  const ScaledSum sum = {self, beta, alpha, out};
  const compute::GemmOptions options =
      sum.Check(planner, batch1, batch2, product, CubeRounding(planner.chip(), cubeMathType, batch1, batch2));
  PlanProduct(planner, sum.Factor(batch1, 2), sum.Factor(batch2, 1), options.beta != 0 ? &self : nullptr, out,
              options);
}

FOOTHILL_OPERATOR(BatchMatMul,
                  (.header = "batch_matmul", .dtypes = kCubeTypes,
                   .summary = "out = self @ mat2 for rank 3; a batch of 1 broadcasts",
                   .formats = Formats::kBaseOrNz),
                  (Input, self), (Input, mat2), (Output, out), (Int8, cubeMathType)) {
  CheckRank(self, 3);
  CheckRank(mat2, 3);
  PlanMatmul(planner, self, mat2, out, CubeRounding(planner.chip(), cubeMathType, self, mat2));
}

FOOTHILL_OPERATOR(Mm,
                  (.header = "mm", .dtypes = kCubeTypes, .summary = "out = self @ mat2 for rank 2",
                   .formats = Formats::kBaseOrNz),
                  (Input, self), (Input, mat2), (Output, out), (Int8, cubeMathType)) {
  CheckRank(self, 2);
  CheckRank(mat2, 2);
  PlanMatmul(planner, self, mat2, out, CubeRounding(planner.chip(), cubeMathType, self, mat2));
}

FOOTHILL_OPERATOR(Matmul,
                  (.header = "matmul", .dtypes = kCubeTypes,
                   .summary = "out = self @ mat2 for ranks from 1; batch axes broadcast",
                   .formats = Formats::kBaseOrNz),
                  (Input, self), (Input, mat2), (Output, out), (Int8, cubeMathType)) {
  PlanMatmul(planner, self, mat2, out, CubeRounding(planner.chip(), cubeMathType, self, mat2));
}

FOOTHILL_OPERATOR(Mv,
                  (.header = "mv", .dtypes = kCubeTypes,
                   .summary = "out = self @ vec for a matrix and a vector"),
                  (Input, self), (Input, vec), (Output, out), (Int8, cubeMathType)) {
  CheckRank(self, 2);
  CheckRank(vec, 1);
  PlanMatmul(planner, self, vec, out, CubeRounding(planner.chip(), cubeMathType, self, vec));
}

FOOTHILL_OPERATOR(Dot,
                  (.header = "dot", .dtypes = kCubeTypes,
                   .summary = "out = sum(self * tensor) for two vectors"),
                  (Input, self), (Input, tensor), (Output, out)) {
  CheckRank(self, 1);
  CheckRank(tensor, 1);
  CheckSameDType(self, {&tensor, &out});
  PlanMatmul(planner, self, tensor, out, compute::Rounding::kNone);
}

FOOTHILL_OPERATOR(Addmm,
                  (.header = "addmm", .dtypes = kCubeTypes,
                   .summary = "out = beta * self + alpha * (mat1 @ mat2); with beta 0, self is not read",
                   .in_place = true, .formats = Formats::kBaseOrNz),
                  (Input, self), (Input, mat1), (Input, mat2), (Number, beta), (Number, alpha), (Output, out),
                  (Int8, cubeMathType)) {
  PlanAddmm(planner, {self, beta, alpha, out}, mat1, mat2,
            CubeRounding(planner.chip(), cubeMathType, mat1, mat2));
}

FOOTHILL_OPERATOR(Addr,
                  (.header = "addr", .dtypes = kRealTypes,
                   .summary = "out = beta * self + alpha * outer(vec1, vec2); with beta 0, self is not read",
                   .in_place = true),
                  (Input, self), (Input, vec1), (Input, vec2), (Number, beta), (Number, alpha),
                  (Output, out)) {
  PlanAddr(planner, {self, beta, alpha, out}, vec1, vec2);
}

FOOTHILL_OPERATOR(Addmv,
                  (.header = "addmv", .dtypes = kCubeTypes,
                   .summary = "out = beta * self + alpha * (mat @ vec); with beta 0, self is not read"),
                  (Input, self), (Input, mat), (Input, vec), (Number, alpha), (Number, beta), (Output, out),
                  (Int8, cubeMathType)) {
  CheckRank(mat, 2);
  const Tensor column = AsColumn(vec);
  CheckInnerSizes(mat, vec);
  const ScaledSum sum = {self, beta, alpha, out};
  const compute::GemmOptions options = sum.Check(planner, mat, vec, Shape::Of({mat.shape()[0]}),
                                                 CubeRounding(planner.chip(), cubeMathType, mat, vec));
  const Tensor addend = AsColumn(self.BroadcastTo(out.shape()));
  PlanProduct(planner, sum.Factor(mat, 1), sum.Factor(column, 0), options.beta != 0 ? &addend : nullptr,
              AsColumn(out), options);
}

FOOTHILL_OPERATOR(
    Addbmm,
    (.header = "addbmm", .dtypes = kCubeTypes,
     .summary =
         "out = beta * self + alpha * sum(batch1 @ batch2) over the batches; with beta 0, self is not read"),
    (Input, self), (Input, batch1), (Input, batch2), (Number, beta), (Number, alpha), (Output, out),
    (Int8, cubeMathType)) {
  const Shape products = BatchProductShape(batch1, batch2);
  const ScaledSum sum = {self, beta, alpha, out};
  const compute::GemmOptions options =
      sum.Check(planner, batch1, batch2, Shape::Of({products[1], products[2]}),
                CubeRounding(planner.chip(), cubeMathType, batch1, batch2));
  CheckWritable(out);
  if (out.IsEmpty()) return;
  SmallVector<Operand, 4> operands;
  operands.push_back(out.As(Access::kWrite));
  operands.push_back(sum.Factor(batch1, 2).As(Access::kRead));
  operands.push_back(sum.Factor(batch2, 1).As(Access::kRead));
  if (options.beta != 0) operands.push_back(self.BroadcastTo(out.shape()).As(Access::kReadInStep));
  const int64_t depth = batch1.shape().ElementCount() / products[1];
  planner.AddStep(operands, ProductCost(batch1, batch2, out, depth), [options](std::span<const View> views) {
    compute::SumOfProducts(views[0], views[1], views[2], views.size() > 3 ? &views[3] : nullptr, options);
  });
}

}  // namespace foothill
