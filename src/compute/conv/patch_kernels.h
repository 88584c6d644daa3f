// The pieces of a convolution that are compiled per instruction set, besides the GEMM's.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>

#include "compute/conv/convolution.h"
#include "compute/core/per_isa.h"
#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {

// Along one axis, tap t of output i reads input origin + i * step + t * tap_step, or 0 if there is none.
struct TapAxis {
  int64_t inputs = 0;
  int64_t outputs = 0;
  int64_t taps;
  int64_t origin;
  int64_t step;  // positive
  int64_t tap_step;
  int64_t byte_stride = 0;  // of the input
};

// From the lowest input that an output reads to the highest.
inline int64_t Span(const TapAxis& axis) { return (axis.taps - 1) * std::abs(axis.tap_step); }

// The lowest input that output 0 reads.
inline int64_t Lowest(const TapAxis& axis) { return axis.origin - (axis.tap_step < 0 ? Span(axis) : 0); }

inline bool IsPointwise(const TapAxis& axis) {
  return axis.taps == 1 && axis.origin == 0 && axis.step == 1 && axis.inputs == axis.outputs;
}

using Window = std::array<TapAxis, kSpatialAxes>;

// Of an ordinary convolution. The views and `weight` have rank 5.
Window WindowOf(const View& out, const View& input, const Shape& weight, const ConvolutionOptions& options);

// An image as a matrix with a row for each channel and tap, and a column for each output position.
struct Patches {
  std::byte* data;
  DType dtype;
  Rounding rounding;
  int64_t channel_stride;  // in bytes
  Window axes;
};

// sums[line][col] = the sum over taps of weights[tap] * image[line * line_stride + col * step +
// offsets[tap]]. Whole vectors of columns are computed and written.
struct FilteredBand {
  const float* image;
  int64_t line_stride;
  int64_t step;  // 1 or 2
  const float* weights;
  const int64_t* offsets;
  int64_t taps;
  float* sums;
  int64_t sums_stride;
  int64_t lines;
  int64_t cols;
};

struct PatchKernels {
  // As GemmKernels::pack, for a block of that matrix.
  void (*pack)(const Panels& to, const Patches& patches, const Submatrix& block);
  void (*filter)(const FilteredBand& band);
};

FOOTHILL_PER_ISA(PatchKernels, PatchKernels)

}  // namespace foothill::compute
