// Factorizations of one matrix in float64, on the calling thread.
#pragma once

#include <cstdint>
#include <vector>

namespace foothill::compute {

// Column-major.
struct DoubleMatrix {
  DoubleMatrix() = default;
  DoubleMatrix(int64_t row_count, int64_t col_count)
      : rows(row_count), cols(col_count), values(rows * cols) {}

  double& operator()(int64_t row, int64_t col) { return values[col * rows + row]; }

  int64_t rows = 0;
  int64_t cols = 0;
  std::vector<double> values;
};

// In all of these `a` is not empty.

// Reads the lower triangle, and replaces `a` by its lower factor. False if it is not positive definite.
bool FactorCholesky(DoubleMatrix& a);

// Replaces `a` by its inverse. False if a pivot is 0.
bool InvertMatrix(DoubleMatrix& a);

struct SignedLogarithm {
  double sign;
  double logarithm;
};
SignedLogarithm LogDeterminant(const DoubleMatrix& a);

// Replaces `a` by R, and returns so many columns of Q. The signs are LAPACK's.
DoubleMatrix FactorQr(DoubleMatrix& a, int64_t q_cols);

struct SingularFactors {
  DoubleMatrix u;
  DoubleMatrix s;  // one column, descending
  DoubleMatrix v;
};
// `a` has finite float32 values, and no more columns than rows. With `u_cols` 0 only `s` is computed. The
// errors are near 2^-26 of the largest singular value, which serves for float32 results and no wider ones.
SingularFactors FactorSvd(const DoubleMatrix& a, int64_t u_cols);

}  // namespace foothill::compute
