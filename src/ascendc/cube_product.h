// The arithmetic of the cube unit, on the operators' GEMM.
#pragma once

#include "base/types/view.h"
#include "compute/gemm/gemm.h"

namespace foothill::ascendc {

// Sums are float32, and int32 for factors of int8.
inline DType SumTypeOf(DType factor) { return factor == DType::kInt8 ? DType::kInt32 : DType::kFloat32; }

// out = a @ b + addend, on matrices. `addend` may be null, or `out` itself. For int8, `out` has the type of
// the sums.
void CubeProduct(const View& out, const View& a, const View& b, const View* addend,
                 compute::Rounding rounding);

// A part of a matrix.
View PartOf(const View& matrix, int64_t row, int64_t rows, int64_t col, int64_t cols);

// `pitch` counts elements.
View MatrixAt(void* data, DType dtype, int64_t rows, int64_t cols, int64_t pitch, bool is_transposed = false);

}  // namespace foothill::ascendc
