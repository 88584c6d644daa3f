// Writes the results of sums that are in memory.
#include <algorithm>
#include <cstring>

#include "compute/gemm/gemm_tile_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> ResultOf(D d, const float* sums, const Epilogue& epilogue, int64_t row, int64_t col) {
  auto value = hn::Mul(hn::Set(d, epilogue.alpha), hn::LoadU(d, sums + col));
  const Matrix& addend = epilogue.addend;
  if (addend.data != nullptr) {
    const std::byte* from = addend.At(row, col);
    const auto old = addend.col_stride == 0 ? hn::Set(d, hn::GetLane(LoadAny(OneFloat(), addend.dtype, from)))
                                            : LoadAny(d, addend.dtype, from);
    value = hn::MulAdd(hn::Set(d, epilogue.beta), old, value);
  }
  return value;
}

template <class D>
HWY_INLINE void StoreAny(hn::Vec<D> value, D d, DType dtype, std::byte* to) {
  if (dtype == DType::kFloat32) return StoreNarrowed<float>(value, d, to);
  if (dtype == DType::kFloat16) return StoreNarrowed<Float16>(value, d, to);
  StoreNarrowed<BFloat16>(value, d, to);
}

// For rows of at least one vector. The last overlaps the one before it, and so is read before any is written.
template <class D>
HWY_INLINE void FinishRows(D d, const float* sums, int64_t row_stride, int64_t rows, int64_t cols,
                           const Epilogue& epilogue) {
  constexpr int64_t kStep = hn::MaxLanes(D());
  const Matrix& out = epilogue.out;
  for (int64_t row = 0; row < rows; ++row, sums += row_stride) {
    const auto last = ResultOf(d, sums, epilogue, row, cols - kStep);
    for (int64_t col = 0; col < cols - kStep; col += kStep)
      StoreAny(ResultOf(d, sums, epilogue, row, col), d, out.dtype, out.At(row, col));
    StoreAny(last, d, out.dtype, out.At(row, cols - kStep));
  }
}

// For float32 outputs with gaps between them, as a phase of a transposed convolution has. Only the stores are
// made one at a time.
void FinishWithGaps(const float* sums, int64_t row_stride, int64_t rows, int64_t cols,
                    const Epilogue epilogue) {
  const Floats d;
  for (int64_t row = 0; row < rows; ++row, sums += row_stride) {
    for (int64_t next = 0; next < cols; next += kFloatLanes) {
      const int64_t col = std::min(next, cols - kFloatLanes);
      float results[kFloatLanes];
      hn::StoreU(ResultOf(d, sums, epilogue, row, col), d, results);
      std::byte* to = epilogue.out.At(row, col);
#pragma GCC unroll 16
      for (int64_t lane = 0; lane < kFloatLanes; ++lane, to += epilogue.out.col_stride)
        std::memcpy(to, results + lane, sizeof(float));
    }
  }
}

}  // namespace

// For any strides and widths. It computes exactly what a Tile does for itself.
void FinishSums(const float* sums, int64_t row_stride, int64_t rows, int64_t cols, const Epilogue& given) {
  const Epilogue epilogue = given;  // a local cannot be changed by the stores
  const bool has_vectors = HasVectors(epilogue);
  if (has_vectors && cols >= kFloatLanes) return FinishRows(Floats(), sums, row_stride, rows, cols, epilogue);
  if constexpr (kFloatLanes > 4) {
    if (has_vectors && cols >= 4)
      return FinishRows(hn::CappedTag<float, 4>(), sums, row_stride, rows, cols, epilogue);
  }
  if (epilogue.out.dtype == DType::kFloat32 && cols >= kFloatLanes && epilogue.out.col_stride != 0 &&
      (epilogue.addend.data == nullptr || epilogue.addend.col_stride == 0))
    return FinishWithGaps(sums, row_stride, rows, cols, epilogue);
  FinishRows(OneFloat(), sums, row_stride, rows, cols, epilogue);
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
