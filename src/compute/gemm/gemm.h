// Batched matrix products in float32, float16 and bfloat16, on views of any strides.
#pragma once

#include <cstdint>

#include "base/types/view.h"
#include "base/util/function_ref.h"

namespace foothill::compute {

// What a float32 factor is rounded to before it is multiplied. Half types are used as they are.
enum class Rounding : uint8_t {
  kNone,
  kHFloat32,  // float32's range with 11 stored mantissa bits
  kFloat16,
};

struct GemmOptions {
  float alpha = 1;
  float beta = 0;
  Rounding rounding = Rounding::kNone;
};

// out[i] = alpha * a[i] @ b[i] + beta * addend[i], summed in float32 and narrowed once.
//
// The views have the same batch axes, if any, and each may have its own dtype; `out` is not empty. `addend`
// is null or has the shape of `out`, and may be the very same elements. No other input shares memory with
// `out`.
void Gemm(const View& out, const View& a, const View& b, const View* addend, const GemmOptions& options);

// The same, but the products of all batches go into one sum. The factors have rank 3 and the others rank 2.
void SumOfProducts(const View& out, const View& a, const View& b, const View* addend, GemmOptions options);

// A part of one matrix. Batches are numbered in row-major order.
struct Submatrix {
  int64_t batch;
  int64_t row;
  int64_t rows;
  int64_t col;
  int64_t cols;
};

struct Panels;

// Writes a block of a factor as GemmKernels::pack would. Several threads call it at once, and it may not use
// ThreadScratch.
using BlockMaker = FunctionRef<void(const Panels& to, const Submatrix& block)>;

// The same product with a `b` that never exists as a whole.
void Gemm(const View& out, const View& a, BlockMaker b, const View* addend, const GemmOptions& options);

}  // namespace foothill::compute
