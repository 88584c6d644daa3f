#include "compute/gemm/fractal_product.h"

#include "compute/core/kernels.h"
#include "compute/gemm/fractals.h"

namespace foothill::compute {
namespace {

constexpr int64_t kFractalWidth = 32;

}  // namespace

int64_t FractalProduct::ScratchSize() const { return (rows + kMaxPanelCols) * PaddedStride(depth); }

// All of A is widened first. Each panel of B then stays in the first-level cache while the rows pass over it.
void FractalProduct::Multiply(const Strips& out, const Strips& addend, float* scratch) const {
  const GemmKernels& kernels = ActiveKernels().gemm;
  const int64_t size = SizeOf(dtype);
  const int64_t steps = kFractalWidth / size;
  const int64_t stride = PaddedStride(depth);
  for (int64_t row = 0; row < rows; row += kFractalRows) {
    auto* fractal = const_cast<std::byte*>(a) + row / kFractalRows * a_band_step;
    for (int64_t first = 0; first < depth; first += steps, fractal += kFractalRows * kFractalWidth) {
      kernels.pack({scratch + row * stride + first, stride, kernels.panel_cols},
                   {{fractal, kFractalWidth, size}, dtype}, rounding, kFractalRows, steps);
    }
  }
  const Panels panel = {scratch + rows * stride, kernels.panel_cols, 0};
  for (int64_t col = 0; col < cols; col += kernels.panel_cols) {
    const int64_t width = std::min(kernels.panel_cols, cols - col);
    for (int64_t first = 0; first < depth; first += steps) {
      auto* const band = const_cast<std::byte*>(b) + (first / steps * cols + col) * kFractalWidth;
      kernels.pack({panel.data + first * panel.row_stride, panel.row_stride, 0},
                   {{band, size, kFractalWidth}, dtype}, rounding, steps, width);
    }
    kernels.multiply_into_strips({scratch, stride, 1, panel.data, rows, width, depth}, col, out, addend);
  }
}

}  // namespace foothill::compute
