// Convolutions over one to three axes, summed in float32.
#pragma once

#include <array>
#include <cstdint>

#include "base/types/view.h"
#include "compute/gemm/gemm.h"

namespace foothill::compute {

inline constexpr int kSpatialAxes = 3;

struct ConvolutionOptions {
  std::array<int64_t, kSpatialAxes> stride = {1, 1, 1};
  std::array<int64_t, kSpatialAxes> padding = {0, 0, 0};
  std::array<int64_t, kSpatialAxes> dilation = {1, 1, 1};
  int64_t groups = 1;
  bool transposed = false;
  Rounding rounding = Rounding::kNone;
  // Its rounding errors go with all inputs under a filter, even those whose weight is 0.
  bool allows_winograd = false;
};

// As torch.convolution, on views of rank 5 with any strides. `bias` is null or has rank 1. `out` is not
// empty, and no input shares memory with it.
void Convolve(const View& out, const View& input, const View& weight, const View* bias,
              const ConvolutionOptions& options);

}  // namespace foothill::compute
