#include "compute/linalg/decompositions.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/linalg/factorizations.h"

namespace foothill::compute {
namespace {

int64_t MatrixRowsOf(const View& view) { return view.layout.shape[view.layout.shape.rank - 2]; }
int64_t MatrixColsOf(const View& view) { return view.layout.shape[view.layout.shape.rank - 1]; }

View MatrixInBatch(const View& view, int64_t number) {
  const Plane plane = NthMatrixOf(view, number);
  const int64_t size = SizeOf(view.dtype);
  return {plane.data,
          view.dtype,
          {Shape::Of({MatrixRowsOf(view), MatrixColsOf(view)}),
           {plane.row_stride / size, plane.col_stride / size}}};
}

// Its first rows and columns.
View CornerOf(DoubleMatrix& matrix, const Shape& shape) {
  return {reinterpret_cast<std::byte*>(matrix.values.data()),
          DType::kFloat64,
          {shape, {shape[0] > 1 ? 1 : 0, shape[1] > 1 ? matrix.rows : 0}}};
}

void StoreMatrix(const View& out, int64_t number, DoubleMatrix& matrix) {
  const View to = MatrixInBatch(out, number);
  Copy(to, CornerOf(matrix, to.layout.shape));
}

// `decompose` gets a copy of a matrix and its number, and returns whether it could. If not, the matrix
// `flaw`.
void DecomposeEach(const View& a, const char* flaw, FunctionRef<bool(DoubleMatrix&, int64_t)> decompose) {
  constexpr int64_t kDecomposedPerTask = 1024;
  const int64_t elements = MatrixRowsOf(a) * MatrixColsOf(a);
  const int64_t count = a.layout.shape.ElementCount() / elements;
  std::atomic<int64_t> first_flawed = count;
  ParallelFor(count, CeilDiv(kDecomposedPerTask, elements), [&](int64_t begin, int64_t end) {
    for (int64_t number = begin; number < std::min(end, first_flawed.load()); ++number) {
      const View from = MatrixInBatch(a, number);
      DoubleMatrix matrix(MatrixRowsOf(a), MatrixColsOf(a));
      Copy(CornerOf(matrix, from.layout.shape), from);
      if (decompose(matrix, number)) continue;
      int64_t known = first_flawed;
      while (number < known && !first_flawed.compare_exchange_weak(known, number)) {
      }
    }
  });
  if (first_flawed == count) return;
  if (a.layout.shape.rank == 2) Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "the matrix {}", flaw);
  Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "matrix {} of the batch {}", first_flawed.load(), flaw);
}

}  // namespace

void Cholesky(const View& lower, const View& a) {
  DecomposeEach(a, "is not positive-definite", [&](DoubleMatrix& matrix, int64_t number) {
    if (!FactorCholesky(matrix)) return false;
    StoreMatrix(lower, number, matrix);
    return true;
  });
}

void Inverse(const View& out, const View& a) {
  DecomposeEach(a, "is singular", [&](DoubleMatrix& matrix, int64_t number) {
    if (!InvertMatrix(matrix)) return false;
    StoreMatrix(out, number, matrix);
    return true;
  });
}

void Slogdet(const View& sign, const View& logarithm, const View& a) {
  DecomposeEach(a, "", [&](const DoubleMatrix& matrix, int64_t number) {
    const SignedLogarithm result = LogDeterminant(matrix);
    Fill(MatrixInBatch(sign, number), Scalar::Of(result.sign));
    Fill(MatrixInBatch(logarithm, number), Scalar::Of(result.logarithm));
    return true;
  });
}

void Qr(const View* q, const View& r, const View& a) {
  DecomposeEach(a, "", [&](DoubleMatrix& matrix, int64_t number) {
    DoubleMatrix orthogonal = FactorQr(matrix, q != nullptr ? MatrixColsOf(*q) : 0);
    if (q != nullptr) StoreMatrix(*q, number, orthogonal);
    StoreMatrix(r, number, matrix);
    return true;
  });
}

void Svd(const View& s, const View* u, const View* v, const View& a) {
  DecomposeEach(a, "has a value that is not finite", [&](const DoubleMatrix& matrix, int64_t number) {
    if (!std::ranges::all_of(matrix.values, [](double value) { return std::isfinite(value); })) return false;
    SingularFactors factors = FactorSvd(matrix, u != nullptr ? MatrixColsOf(*u) : 0);
    StoreMatrix(s, number, factors.s);
    if (u == nullptr) return true;
    StoreMatrix(*u, number, factors.u);
    StoreMatrix(*v, number, factors.v);
    return true;
  });
}

}  // namespace foothill::compute
