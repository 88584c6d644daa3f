// Each kind of Eigen expression costs seconds to compile, so this file uses few, and plain loops for the
// rest.
#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <span>

#include "acl/error_codes/rt_error_codes.h"
#include "base/util/error.h"
#include "compute/linalg/factorizations.h"

namespace foothill::compute {
namespace {

using Eigen::MatrixXd;

MatrixXd ToEigen(const DoubleMatrix& a) {
  MatrixXd result(a.rows, a.cols);
  std::ranges::copy(a.values, result.data());
  return result;
}

DoubleMatrix FromEigen(const MatrixXd& a) {
  DoubleMatrix result(a.rows(), a.cols());
  std::copy_n(a.data(), a.size(), result.values.data());
  return result;
}

MatrixXd Product(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd result(a.rows(), b.cols());
  result.noalias() = a * b;
  return result;
}

}  // namespace

bool FactorCholesky(DoubleMatrix& a) {
  const Eigen::LLT<MatrixXd> factors(ToEigen(a));
  if (factors.info() != Eigen::Success) return false;
  a = FromEigen(factors.matrixLLT());
  for (int64_t col = 0; col < a.cols; ++col) {
    if (std::isnan(a(col, col))) return false;
    std::fill_n(&a(0, col), col, 0.0);
  }
  return true;
}

bool InvertMatrix(DoubleMatrix& a) {
  const Eigen::PartialPivLU<MatrixXd> factors(ToEigen(a));
  DoubleMatrix permuted(a.rows, a.cols);
  for (int64_t at = 0; at < a.rows; ++at) {
    if (factors.matrixLU()(at, at) == 0) return false;
    permuted(factors.permutationP().indices()[at], at) = 1;
  }
  MatrixXd inverse = ToEigen(permuted);
  factors.matrixLU().triangularView<Eigen::UnitLower>().solveInPlace(inverse);
  factors.matrixLU().triangularView<Eigen::Upper>().solveInPlace(inverse);
  a = FromEigen(inverse);
  return true;
}

SignedLogarithm LogDeterminant(const DoubleMatrix& a) {
  const Eigen::PartialPivLU<MatrixXd> factors(ToEigen(a));
  SignedLogarithm result = {static_cast<double>(factors.permutationP().determinant()), 0};
  for (int64_t at = 0; at < a.rows; ++at) {
    const double pivot = factors.matrixLU()(at, at);
    result.sign *= pivot > 0 ? 1 : pivot < 0 ? -1 : pivot;
    result.logarithm += std::log(std::abs(pivot));
  }
  if (result.sign == 0) result.sign = 0;  // and not -0
  return result;
}

DoubleMatrix FactorQr(DoubleMatrix& a, int64_t q_cols) {
  // Eigen squares each column as it is. Scaling one by a power of two scales that of R, and leaves Q alone.
  std::vector<int> exponents(a.cols);
  const auto scale_columns = [&](int sign) {
    for (int64_t col = 0; col < a.cols; ++col) {
      for (double& value : std::span(&a(0, col), a.rows)) value = std::ldexp(value, sign * exponents[col]);
    }
  };
  for (int64_t col = 0; col < a.cols; ++col) {
    double largest = 0;
    for (const double value : std::span(&a(0, col), a.rows)) largest = std::max(largest, std::abs(value));
    if (std::isfinite(largest)) std::frexp(largest, &exponents[col]);
  }
  scale_columns(-1);
  const Eigen::HouseholderQR<MatrixXd> factors(ToEigen(a));
  a = FromEigen(factors.matrixQR());
  scale_columns(1);
  for (int64_t col = 0; col < std::min(a.cols, a.rows - 1); ++col)
    std::fill_n(&a(col + 1, col), a.rows - col - 1, 0.0);
  DoubleMatrix identity(a.rows, q_cols);
  if (q_cols == 0) return identity;
  for (int64_t at = 0; at < q_cols; ++at) identity(at, at) = 1;
  MatrixXd q = ToEigen(identity);
  factors.householderQ().applyThisOnTheLeft(q);
  return FromEigen(q);
}

// V holds the eigenvectors of A^T A. Squaring loses half of float64's digits, which leaves more than float32
// has. The columns of A V are then orthogonal, so their QR factorization gives U, whatever the rank.
// Eigen's BDCSVD takes twice as long to compile as all of this file.
SingularFactors FactorSvd(const DoubleMatrix& a, int64_t u_cols) {
  const MatrixXd matrix = ToEigen(a);
  // Negated, since eigenvalues ascend.
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(
      Product(-matrix.transpose(), matrix), u_cols > 0 ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success)
    Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "the singular values did not converge");
  SingularFactors result;
  result.s = DoubleMatrix(a.cols, 1);
  for (int64_t at = 0; at < a.cols; ++at)
    result.s(at, 0) = std::sqrt(std::max(0.0, -solver.eigenvalues()[at]));
  if (u_cols == 0) return result;
  result.v = FromEigen(solver.eigenvectors());
  DoubleMatrix r = FromEigen(Product(matrix, solver.eigenvectors()));
  result.u = FactorQr(r, u_cols);
  for (int64_t col = 0; col < a.cols; ++col) {
    for (int64_t row = 0; r(col, col) < 0 && row < a.rows; ++row) result.u(row, col) = -result.u(row, col);
  }
  return result;
}

}  // namespace foothill::compute
