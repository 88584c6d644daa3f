// What the gradients of normalisations and softmaxes share.
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "compute/core/row_matrix.h"
#include "compute/norm/gradient_kernels.h"

namespace foothill::compute {

inline constexpr int64_t kGradientTaskElements = 1 << 15;

// A half type is widened beforehand only if the dtypes of the `large` views differ.
inline DType GradientDType(std::initializer_list<const View*> large,
                           std::initializer_list<const View*> small = {}) {
  DType dtype = (*large.begin())->dtype;
  for (const View* view : large) {
    if (view != nullptr) dtype = Promote(dtype, view->dtype);
  }
  for (const View* view : small) {
    if (view != nullptr && view->dtype == DType::kFloat64) dtype = view->dtype;
  }
  return dtype;
}

// One thread's access to rows of the gradient and of the input.
class GradientRows {
 public:
  GradientRows(const RowMatrix& grad, const RowMatrix& x, DType dtype)
      : grad_stage_(grad, dtype), x_stage_(x, dtype) {}

  void Read(const RowWindow& window) {
    grad_ = grad_stage_.Read(window);
    x_ = x_stage_.Read(window);
    cols_ = window.cols;
  }

  // Where the results of the window go. The caller ends with FenceBypassedStores if it `may_bypass`.
  Plane TargetIn(RowStage& stage, const RowWindow& window, bool may_bypass) {
    const Plane target = stage.Target(window);
    bypass_cache_ = may_bypass && stage.TargetsOwnLines();
    return target;
  }

  GradientRun Row(int64_t row, double centre = 0) const {
    return {grad_.At(row, 0), x_.At(row, 0), cols_, centre, nullptr, bypass_cache_};
  }

 private:
  RowStage grad_stage_;
  RowStage x_stage_;
  Plane grad_{};
  Plane x_{};
  int64_t cols_ = 0;
  bool bypass_cache_ = false;
};

// The column sums of one chunk of rows. A few rows at a time are added in the loops' dtype, and then in
// float64.
class ChunkColumns {
 public:
  // `totals` has room for the sums and then the dots. If it is null, nothing is summed.
  ChunkColumns(double* totals, int64_t cols, DType dtype)
      : totals_(totals),
        cols_(cols),
        bytes_(cols * SizeOf(WidenedDType(dtype))),
        drain_(ActiveGradientLoops()[dtype].drain) {
    if (totals == nullptr) return;
    std::fill_n(totals, 2 * cols, 0.0);
    running_ = buffer_.Reserve(2 * bytes_);
    std::memset(running_, 0, 2 * bytes_);
  }

  void StartRow() {
    constexpr int64_t kRowsInFloat = 32;
    if (rows_ == kRowsInFloat) Drain();
    ++rows_;
  }

  // Those from a column on, which is given in bytes.
  ColumnSums From(int64_t skipped = 0, double scale = 1) const {
    return totals_ != nullptr ? ColumnSums{running_ + skipped, running_ + bytes_ + skipped, scale}
                              : ColumnSums{};
  }

  void Drain() {
    if (totals_ != nullptr) drain_(totals_, running_, 2 * cols_);
    rows_ = 0;
  }

 private:
  double* totals_;
  int64_t cols_;
  int64_t bytes_;
  decltype(GradientLoops::drain) drain_;
  GrowingBuffer buffer_;
  std::byte* running_ = nullptr;
  int64_t rows_ = 0;
};

}  // namespace foothill::compute
