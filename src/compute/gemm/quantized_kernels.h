// The pieces of a product with integer weights that are compiled per instruction set, besides the GEMM's.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compute/core/per_isa.h"
#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {

// Dot products take this many terms at a time.
inline constexpr int64_t kDotStep = 32;

// One row of floats times some dense columns of weights, each of which starts on a whole byte.
struct QuantizedDots {
  // For int4, each two vectors have their even elements in the first and their odd ones in the second.
  const float* x;
  const std::byte* weights;
  int64_t bits;
  int64_t column_bytes;  // from one column to the next
  Matrix scales;
  int64_t group_size;  // a multiple of kDotStep, like `depth`
  int64_t depth;
  int64_t cols;
  float* sums;
};

struct QuantizedKernels {
  // Converts the `count` integers at positions first, first + stride and so on.
  void (*unpack)(float* to, const std::byte* data, int64_t bits, int64_t first, int64_t stride,
                 int64_t count);
  // row = (row + offsets) * scales for rows of one panel, up to a whole vector past `cols`.
  void (*rescale)(float* panel, int64_t rows, int64_t cols, const float* offsets, const float* scales);
  void (*dots)(const QuantizedDots& dots);
};

FOOTHILL_PER_ISA(QuantizedKernels, QuantizedKernels)

}  // namespace foothill::compute
