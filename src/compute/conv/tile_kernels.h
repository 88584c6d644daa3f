// The pieces of a convolution with channels last that are compiled per instruction set, besides the GEMM's.
#pragma once

#include <cstdint>

#include "compute/core/per_isa.h"
#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {

// A matrix for each tap, or for each of the points of Winograd's algorithm.
struct Points {
  Panels first;
  int64_t stride;  // in floats
};

// For each row of some Points, several runs of floats that lie anywhere.
struct Runs {
  float* data;
  const int32_t* starts;  // [row, run], in floats from `data`
  int64_t rows;
  int64_t cols;  // whole vectors are read and written
};

// Winograd's F(2x2, 3x3) takes 16 multiplications for four outputs, in place of 36.
inline constexpr int64_t kWinogradPoints = 16;
// Each output has this point's sum as a term, so it can carry the bias.
inline constexpr int64_t kPointOfEveryOutput = 5;

struct TileKernels {
  // Each run becomes a point. They are written in order, so they may overlap.
  void (*copy)(const Points& to, const Runs& from, int64_t count);
  // From 4 x 4 inputs, from 3 x 3 taps, and from the gradients of 2 x 2 outputs.
  void (*transform_inputs)(const Points& to, const Runs& from);
  void (*transform_taps)(const Points& to, const Runs& from);
  void (*transform_gradients)(const Points& to, const Runs& from);
  // To 2 x 2 outputs, and to the gradients of 3 x 3 taps. They return whether all are finite.
  bool (*restore_outputs)(const Runs& to, const Points& from);
  bool (*restore_taps)(const Runs& to, const Points& from);
};

FOOTHILL_PER_ISA(TileKernels, TileKernels)

}  // namespace foothill::compute
