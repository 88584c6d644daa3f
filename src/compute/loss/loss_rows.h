// What the losses that look classes up share.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/core/row_matrix.h"

namespace foothill::compute {

// Single elements of a float dtype, for loops that touch too few to gain from staging.
struct LossElements {
  double Load(const std::byte* from) const {
    if (dtype == DType::kFloat32) return LoadUnaligned<float>(from);
    if (dtype == DType::kFloat64) return LoadUnaligned<double>(from);
    return dtype == DType::kFloat16 ? LoadUnaligned<Float16>(from).Widen()
                                    : LoadUnaligned<BFloat16>(from).Widen();
  }

  void Store(double value, std::byte* to) const {
    if (dtype == DType::kFloat32) return StoreUnaligned(static_cast<float>(value), to);
    if (dtype == DType::kFloat64) return StoreUnaligned(value, to);
    if (dtype == DType::kFloat16) return StoreUnaligned(Convert<Float16>(value), to);
    StoreUnaligned(Convert<BFloat16>(value), to);
  }

  DType dtype;
};

// The elements of a view as T, in row-major order.
template <class T>
class LossValues {
 public:
  explicit LossValues(const View& view) : dense_(view, kDTypeOf<T>) {}
  const std::byte* At(int64_t index) const { return dense_.view().data + index * sizeof(T); }
  T operator[](int64_t index) const { return LoadUnaligned<T>(At(index)); }

 private:
  DenseInput dense_;
};

// A view as a matrix with a column for each position of `axis`, and its rows in row-major order.
inline RowMatrix ClassRowsOf(const View& view, int axis) {
  return RowSplit({.shape = view.layout.shape}, AxisSet().set(axis), RowSplit::Order::kByIndex)(view);
}

// One thread's writer of rows of a gradient of logits: the probabilities times a factor, plus some terms.
class LogitGradientRows {
 public:
  LogitGradientRows(const RowMatrix& out, const RowMatrix& log_probabilities);

  // The terms start at 0, and stay from row to row.
  void SetTerm(int64_t col, double value) { elements_.Store(value, terms_ + col * SizeOf(elements_.dtype)); }
  void Write(int64_t row, double factor);
  void Fill(int64_t row, double value);

 private:
  LossElements elements_;
  int64_t cols_;
  RowStage out_stage_;
  RowStage in_stage_;
  GrowingBuffer buffer_;
  std::byte* terms_;
};

}  // namespace foothill::compute
