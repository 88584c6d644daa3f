// The product of two matrices in fractals, on the register tile of the other products.
#pragma once

#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {

// A fractal is 16 rows of 32 bytes. `rows` and `cols` are multiples of 16, and both factors have whole
// fractals.
struct FractalProduct {
  // For Multiply, in floats.
  int64_t ScratchSize() const;
  // out = a @ b + addend, whose data may be null. It runs on the calling thread.
  void Multiply(const Strips& out, const Strips& addend, float* scratch) const;

  const std::byte* a;   // Zz
  int64_t a_band_step;  // in bytes
  const std::byte* b;   // Zn, packed
  DType dtype;          // float32, float16 or bfloat16
  Rounding rounding;
  int64_t rows;
  int64_t cols;
  int64_t depth;
};

}  // namespace foothill::compute
