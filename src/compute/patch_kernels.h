// The piece of a convolution that is compiled per instruction set, besides the GEMM's.
#pragma once

#include <array>
#include <cstdint>

#include "compute/convolution.h"
#include "compute/gemm_kernels.h"
#include "compute/per_isa.h"

namespace foothill::compute {

// Along one axis, tap t of output i reads input origin + i * step + t * tap_step, or 0 if there is none.
struct WindowAxis {
  int64_t inputs;
  int64_t outputs;
  int64_t taps;
  int64_t origin;
  int64_t step;  // positive
  int64_t tap_step;
  int64_t byte_stride;  // of the input
};

// An image as a matrix with a row for each channel and tap, and a column for each output position.
struct Patches {
  std::byte* data;
  DType dtype;
  Rounding rounding;
  int64_t channel_stride;  // in bytes
  std::array<WindowAxis, kSpatialAxes> axes;
};

struct PatchKernels {
  // As GemmKernels::pack, for a block of that matrix.
  void (*pack)(const Panels& to, const Patches& patches, const Submatrix& block);
};

FOOTHILL_PER_ISA(PatchKernels, PatchKernels)

}  // namespace foothill::compute
