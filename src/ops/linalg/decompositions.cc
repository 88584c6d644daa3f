// Decompositions, and what follows from them.
#include "compute/linalg/decompositions.h"

#include <algorithm>

#include "compute/core/subviews.h"
#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"

namespace foothill {
namespace {

constexpr DTypeSet kDecomposedTypes = {DType::kFloat32, DType::kFloat64};

void VisitLowerTriangles(std::span<const View> /*views*/, const View& whole, PartVisit visit) {
  const int axis = whole.layout.shape.rank - 2;
  for (int64_t row = 0; row < whole.layout.shape[axis]; ++row)
    VisitSlice(visit, compute::SliceOf(whole, axis, row, 1), axis + 1, 0, row + 1);
}

struct MatrixBatch {
  explicit MatrixBatch(const Tensor& given) : input(given) {
    CheckRankBetween(input, 2, kMaxRank);
    batches = BatchShape(input, input);
    rows = input.shape()[batches.rank];
    cols = input.shape()[batches.rank + 1];
  }

  void CheckSquare() const {
    if (rows != cols) Refuse("{} must be square in its last two axes", input);
  }

  void CheckResult(const Tensor& out, int64_t out_rows, int64_t out_cols) const {
    CheckMoveOutput(out, input, MatricesShape(batches, out_rows, out_cols));
  }

  // A step whose views are the input and then the outputs.
  template <class Body>
  AddedStep Plan(Planner& planner, std::span<const Tensor> outs, const Body& body) const {
    SmallVector<Operand, 4> operands;
    operands.push_back(input.As(Access::kRead));
    for (const Tensor& out : outs) operands.push_back(out.As(Access::kWrite));
    // In float64, on one core and with narrow vectors.
    constexpr double kSlowness = 20;
    const auto area = static_cast<double>(input.shape().ElementCount());
    return planner.AddStep(
        operands, Cost::OfMultiplyAdds(kSlowness * area * static_cast<double>(std::min(rows, cols))), body);
  }

  // The same, with temporaries for the outputs, so that a fault leaves those as they were.
  template <class Body>
  void PlanFallible(Planner& planner, std::span<const Tensor> outs, const Body& body,
                    bool reads_upper_triangle = true) const {
    SmallVector<Tensor, 3> results;
    for (const Tensor& out : outs) results.push_back(planner.Temporary(out.dtype, out.shape()));
    const AddedStep step = Plan(planner, results, body);
    if (!reads_upper_triangle) step.UsesOnly(input, VisitLowerTriangles);
    for (size_t index = 0; index < outs.size(); ++index) planner.AddCopy(outs[index], results[index]);
  }

  const Tensor& input;
  Shape batches;
  int64_t rows;
  int64_t cols;
};

Tensor MatricesTransposed(const Tensor& tensor) {
  return tensor.Transposed(tensor.rank() - 2, tensor.rank() - 1);
}

// The orthogonal factor of an empty matrix, which is square or empty itself.
void FillIdentity(Planner& planner, const Tensor& out) {
  if (out.IsEmpty()) return;
  Fill(planner, out, Scalar::Of(0));
  const int axis = out.rank() - 2;
  Tensor diagonal = out.Selected(axis + 1, 0);
  diagonal.layout.strides[axis] += out.layout.strides[axis + 1];
  Fill(planner, diagonal, Scalar::Of(1));
}

}  // namespace

FOOTHILL_OPERATOR(LinalgCholesky,
                  (.header = "linalg_cholesky", .dtypes = kDecomposedTypes,
                   .summary = "out = the lower factor L of self = L @ L^T, or its transpose if upper"),
                  (Input, self), (Flag, upper), (Output, out)) {
  const MatrixBatch given(self);
  given.CheckSquare();
  given.CheckResult(out, given.rows, given.rows);
  if (self.IsEmpty()) return;
  const Tensor lower = upper ? MatricesTransposed(self) : self;
  MatrixBatch(lower).PlanFallible(
      planner, std::array{upper ? MatricesTransposed(out) : out},
      [](std::span<const View> views) { compute::Cholesky(views[1], views[0]); },
      /*reads_upper_triangle=*/false);
}

FOOTHILL_OPERATOR(Inverse,
                  (.header = "inverse", .dtypes = kFloatTypes,
                   .summary = "out = the inverse of each matrix of self"),
                  (Input, self), (Output, out)) {
  const MatrixBatch matrices(self);
  matrices.CheckSquare();
  matrices.CheckResult(out, matrices.rows, matrices.rows);
  if (self.IsEmpty()) return;
  matrices.PlanFallible(planner, {&out, 1},
                        [](std::span<const View> views) { compute::Inverse(views[1], views[0]); });
}

FOOTHILL_OPERATOR(Slogdet,
                  (.header = "slogdet", .dtypes = kDecomposedTypes,
                   .summary = "The sign of each determinant, and the logarithm of its magnitude"),
                  (Input, self), (Output, signOut), (Output, logOut)) {
  const MatrixBatch matrices(self);
  matrices.CheckSquare();
  for (const Tensor* out : {&signOut, &logOut}) CheckMoveOutput(*out, self, matrices.batches);
  if (self.IsEmpty()) {
    Fill(planner, signOut, Scalar::Of(1));
    return Fill(planner, logOut, Scalar::Of(0));
  }
  const auto as_matrices = [](const Tensor& out) {
    return out.WithUnitAxis(out.rank()).WithUnitAxis(out.rank());
  };
  matrices.Plan(planner, std::array{as_matrices(signOut), as_matrices(logOut)},
                [](std::span<const View> views) { compute::Slogdet(views[1], views[2], views[0]); });
}

FOOTHILL_OPERATOR(
    LinalgQr,
    (.header = "linalg_qr", .dtypes = kFloatTypes,
     .summary = "self = Q @ R; mode 0 is the reduced form, 1 the complete one, and 2 gives R alone"),
    (Input, self), (Int64, mode), (Output, Q), (Output, R)) {
  enum : int8_t { kReduced, kComplete, kOnlyR };
  if (mode < kReduced || mode > kOnlyR)
    Refuse("mode is {}, but must be 0 (reduced), 1 (complete) or 2 (r)", mode);
  const MatrixBatch matrices(self);
  const int64_t inner = mode == kComplete ? matrices.rows : std::min(matrices.rows, matrices.cols);
  matrices.CheckResult(R, inner, matrices.cols);
  if (mode == kOnlyR) {
    if (!self.IsEmpty())
      matrices.Plan(planner, {&R, 1},
                    [](std::span<const View> views) { compute::Qr(nullptr, views[1], views[0]); });
    return;
  }
  matrices.CheckResult(Q, matrices.rows, inner);
  if (self.IsEmpty()) return FillIdentity(planner, Q);
  matrices.Plan(planner, std::array{Q, R},
                [](std::span<const View> views) { compute::Qr(&views[1], views[2], views[0]); });
}

FOOTHILL_OPERATOR(Svd,
                  (.header = "svd", .dtypes = {DType::kFloat32},
                   .summary = "input = u @ diag(sigma) @ v^T; u and v are written only with computeUV"),
                  (Input, input), (Flag, fullMatrices), (Flag, computeUV), (Output, sigma), (Output, u),
                  (Output, v)) {
  const MatrixBatch given(input);
  const int64_t count = std::min(given.rows, given.cols);
  Shape values = given.batches;
  values.dims[values.rank++] = count;
  CheckMoveOutput(sigma, input, values);
  if (computeUV) {
    given.CheckResult(u, given.rows, fullMatrices ? given.rows : count);
    given.CheckResult(v, given.cols, fullMatrices ? given.cols : count);
  }
  if (input.IsEmpty()) {
    if (!computeUV) return;
    FillIdentity(planner, u);
    return FillIdentity(planner, v);
  }
  const bool is_wide = given.cols > given.rows;
  const Tensor tall = is_wide ? MatricesTransposed(input) : input;
  const Tensor outs[] = {sigma.WithUnitAxis(values.rank), is_wide ? v : u, is_wide ? u : v};
  MatrixBatch(tall).PlanFallible(planner, std::span(outs).first(computeUV ? 3 : 1),
                                 [](std::span<const View> views) {
                                   const bool has_vectors = views.size() > 2;
                                   compute::Svd(views[1], has_vectors ? &views[2] : nullptr,
                                                has_vectors ? &views[3] : nullptr, views[0]);
                                 });
}

}  // namespace foothill
