// Triangular systems of equations.
#include "compute/linalg/triangular_solve.h"

#include <utility>

#include "compute/elementwise/elementwise.h"
#include "ops/core/cube.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

FOOTHILL_OPERATOR(
    TriangularSolve,
    (.header = "triangular_solve", .dtypes = {DType::kFloat32},
     .summary = "Solves A @ xOut = self with one triangle of A, or its transpose; mOut is a copy of A"),
    (Input, self), (Input, A), (Flag, upper), (Flag, transpose), (Flag, unitriangular), (Output, xOut),
    (Output, mOut)) {
  for (const Tensor* tensor : {&self, &A}) {
    if (tensor->rank() < 2) Refuse("{} has rank {}, but must have rank 2 or more", *tensor, tensor->rank());
  }
  const int64_t rows = self.shape()[self.rank() - 2];
  if (A.shape()[A.rank() - 2] != rows || A.shape()[A.rank() - 1] != rows)
    Refuse("{} must be square, with as many rows as {}", A, self);
  const Shape batches = BatchShape(self, A);
  CheckShape(xOut, MatricesShape(batches, rows, self.shape()[self.rank() - 1]), "the solution has");
  CheckShape(mOut, MatricesShape(batches, rows, rows), "A, once broadcast, has");
  CheckWritable(xOut);
  CheckWritable(mOut);
  if (mOut.IsEmpty()) return;
  const Operand operands[] = {xOut.As(Access::kWrite), mOut.As(Access::kWrite),
                              A.BroadcastTo(mOut.shape()).As(Access::kRead),
                              self.BroadcastTo(xOut.shape()).As(Access::kRead)};
  const compute::Triangle triangle = {.is_upper = upper != transpose, .has_unit_diagonal = unitriangular};
  planner.AddStep(operands, ProductCost(mOut, self, xOut, rows),
                  [triangle, transpose](std::span<const View> views) {
                    View matrix = views[2];
                    compute::Copy(views[1], matrix);
                    const int rank = matrix.layout.shape.rank;
                    if (transpose)
                      std::swap(matrix.layout.strides[rank - 2], matrix.layout.strides[rank - 1]);
                    if (!views[0].layout.shape.IsEmpty())
                      compute::SolveTriangular(views[0], matrix, views[3], triangle);
                  });
}

}  // namespace foothill
