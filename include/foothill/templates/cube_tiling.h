// The host side of the kernel templates that use the cube unit.
#pragma once

#include <numeric>
#include <tuple>

#include "cube_shapes.h"
#include "tiling/tiling_api.h"

namespace foothill {

// With `blocks` 0 there is none, and the log says why.
struct CubeLaunch {
  uint32_t blocks = 0;
  uint64_t workspace_bytes = 0;
  AscendC::tiling::TCubeTiling tiling;
};

namespace detail {

inline CubeLaunch LaunchFor(matmul_tiling::MatmulApiTiling& product,
                            const platform_ascendc::PlatformAscendC& platform, uint64_t tiles,
                            uint64_t bytes_per_core) {
  CubeLaunch launch;
  if (product.GetTiling(launch.tiling) != 0) return launch;
  const uint64_t cores = std::clamp<uint64_t>(tiles, 1, platform.GetCoreNumAiv());
  launch.blocks = platform.CalcTschBlockDim(cores, platform.GetCoreNumAic(), platform.GetCoreNumAiv());
  launch.workspace_bytes = platform.GetLibApiWorkSpaceSize() + cores * bytes_per_core;
  return launch;
}

inline CubeLaunch Refused(const char* rule) {
  FOOTHILL_LOG(kError, "tiling", "%s", rule);
  return {};
}

inline constexpr uint64_t kLongestExtent = uint64_t{1} << 28;

inline bool SetOutSize(ConvolutionShape::Axis& axis) {
  const uint64_t padded = axis.size + uint64_t{2} * axis.padding;
  const uint64_t reach = (axis.kernel - uint64_t{1}) * axis.dilation + 1;
  if (axis.kernel == 0 || axis.stride == 0 || axis.dilation == 0 || reach > padded || padded > kLongestExtent)
    return false;
  axis.out_size = static_cast<uint32_t>((padded - reach) / axis.stride + 1);
  return true;
}

struct MatmulTile {
  uint32_t rows;
  uint32_t cols;
  double count;  // in all batches
};

// The tile with which the busiest block ends first, by the figures of `foothill profile`, in cycles.
inline MatmulTile QuickestTile(const platform_ascendc::PlatformAscendC& platform, uint32_t batches,
                               uint32_t m, uint32_t n, uint32_t k, uint32_t element_size) {
  constexpr uint32_t kFractal = 16;
  constexpr uint32_t kTallest = 128;
  constexpr uint32_t kLine = 512;
  const auto pieces = [](double length, double piece) { return std::ceil(length / piece); };
  MatmulTile best = {};
  double least = 0;
  for (uint32_t cols = kFractal; cols <= FusedMatmulShape::kWidestTile && cols < n + kFractal;
       cols += kFractal) {
    const uint32_t tallest =
        std::min({m, kTallest, FusedMatmulShape::kLargestTile / cols / kFractal * kFractal});
    for (uint32_t rows = 1; rows <= tallest; ++rows) {
      const double count = batches * pieces(m, rows) * pieces(n, cols);
      const double loads = 1.0 * (rows + cols) * k * element_size / 157;
      const double products =
          pieces(rows, kFractal) * pieces(cols, kFractal) * pieces(k, kFractal) * (element_size == 4 ? 4 : 1);
      const double on_cube = 1600 + std::max(loads, products);
      // Tiles that are narrower than a line of memory take turns on it.
      const double width = std::min(cols, n) * element_size;
      const bool is_aligned = (cols < n ? std::gcd(cols, n) : rows * n) * element_size % kLine == 0;
      const double copied = rows * (cols < n && width < kLine ? kLine : width) * (is_aligned ? 1 : 1.4);
      const double on_vector = 600 + 0.05 * rows * cols + 0.025 * copied;
      // The cube serves the vector cores of its block in turn.
      const double turns = pieces(count, platform.GetCoreNumAic());
      const double cycles = std::max(turns * on_cube + on_vector,
                                     pieces(count, platform.GetCoreNumAiv()) * (on_vector + on_cube));
      if (least > 0 && cycles >= least) continue;
      least = cycles;
      best = {rows, cols, count};
    }
  }
  return best;
}

}  // namespace detail

inline CubeLaunch TileFusedMatmul(const platform_ascendc::PlatformAscendC& platform,
                                  const FusedMatmulShape& shape, matmul_tiling::DataType dtype) {
  using namespace matmul_tiling;
  if (std::max({shape.m, shape.n, shape.k, shape.addend_row_stride}) > detail::kLongestExtent)
    return detail::Refused("an extent or a stride is above 2^28");
  if (shape.addend_col_stride > 1 ||
      (shape.addend_col_stride == 1 && shape.addend_row_stride != 0 && shape.addend_row_stride < shape.n))
    return detail::Refused("the addend's rows must be dense, or repeat one value, and must not overlap");
  // An empty product is never run, but still needs a tiling.
  const auto [m, n, k] = std::tuple(std::max(shape.m, 1U), std::max(shape.n, 1U), std::max(shape.k, 1U));
  MatmulApiTiling product(platform);
  product.SetAType(TPosition::GM, matmul_tiling::CubeFormat::ND, dtype);
  product.SetBType(TPosition::GM, matmul_tiling::CubeFormat::ND, dtype);
  product.SetCType(TPosition::VECIN, matmul_tiling::CubeFormat::ND_ALIGN, DataType::DT_FLOAT);
  product.SetOrgShape(m, n, k);
  const detail::MatmulTile tile = detail::QuickestTile(platform, std::max(shape.batches, 1U), m, n, k,
                                                       dtype == DataType::DT_FLOAT ? 4 : 2);
  product.SetShape(tile.rows, tile.cols, k);
  product.SetFixSplit((tile.rows + 15) / 16 * 16, tile.cols);
  // A block for each tile, as far as there are cubes.
  const uint64_t tiles = static_cast<uint64_t>(std::min<double>(tile.count, platform.GetCoreNumAic()));
  return detail::LaunchFor(product, platform, tiles * (platform.GetCoreNumAiv() / platform.GetCoreNumAic()),
                           0);
}

inline CubeLaunch TileConvolution(const platform_ascendc::PlatformAscendC& platform, ConvolutionShape& shape,
                                  matmul_tiling::DataType dtype) {
  using namespace matmul_tiling;
  if (!detail::SetOutSize(shape.height) || !detail::SetOutSize(shape.width))
    return detail::Refused(
        "kernel, stride and dilation must be at least 1, and the kernel must fit in the padded image");
  const double depth = 1.0 * shape.height.kernel * shape.width.kernel * shape.channels;
  const double pixels = 1.0 * shape.batches * shape.height.out_size * shape.width.out_size;
  if (std::max({depth, 1.0 * shape.filters, 1.0 * shape.channels * shape.width.stride}) >
      detail::kLongestExtent)
    return detail::Refused("a filter's size, their count, or a stride in elements is above 2^28");
  MatmulApiTiling product(platform);
  product.SetAType(TPosition::GM, matmul_tiling::CubeFormat::ND, dtype);
  product.SetBType(TPosition::GM, matmul_tiling::CubeFormat::ND, dtype, true);
  product.SetCType(TPosition::GM, matmul_tiling::CubeFormat::ND, dtype);
  product.SetBiasType(TPosition::GM, matmul_tiling::CubeFormat::ND, DataType::DT_FLOAT);
  product.SetBias(true);
  product.SetShape(shape.kTilePixels, static_cast<int32_t>(shape.filters), static_cast<int32_t>(depth));
  product.SetOrgShape(shape.kTilePixels, static_cast<int32_t>(shape.filters), static_cast<int32_t>(depth));
  const uint64_t patch_bytes = static_cast<uint64_t>(depth) * (dtype == DataType::DT_FLOAT ? 4 : 2);
  return detail::LaunchFor(product, platform,
                           static_cast<uint64_t>(std::min(std::ceil(pixels / shape.kTilePixels), 1e9)),
                           shape.kTilePixels * patch_bytes);
}

}  // namespace foothill
