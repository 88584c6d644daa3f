// The arithmetic of the cube unit, on the operators' GEMM.
#pragma once

#include "base/types/view.h"
#include "compute/gemm/gemm.h"

namespace foothill::ascendc {

// Sums are float32, and int32 for integer factors.
inline DType SumTypeOf(DType factor) {
  return factor == static_cast<DType>(ACL_INT4) || factor == DType::kInt8 || factor == DType::kUInt8
             ? DType::kInt32
             : DType::kFloat32;
}

// out = a @ b + addend, on matrices. `addend` may be null, or `out` itself. For factors of 8 bits, `out`
// has 32.
void CubeProduct(const View& out, const View& a, const View& b, const View* addend,
                 compute::Rounding rounding);

// A part of a matrix.
View PartOf(const View& matrix, int64_t row, int64_t rows, int64_t col, int64_t cols);

View Transposed(View matrix);

// `pitch` counts elements.
View MatrixAt(void* data, DType dtype, int64_t rows, int64_t cols, int64_t pitch);

}  // namespace foothill::ascendc
