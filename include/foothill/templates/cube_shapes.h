// What the host tells the kernel templates that use the cube unit. Both sides include this.
#pragma once

#include <stdint.h>

namespace foothill {

// out[batch] = functor(a[batch] @ b[batch], addend[batch]), with a of m x k and b of k x n. All are dense but
// for the addend.
struct FusedMatmulShape {
  // TileFusedMatmul chooses a tile of up to so many columns and elements.
  static constexpr uint32_t kWidestTile = 256;
  static constexpr uint32_t kLargestTile = 96 * kWidestTile;
  // A tile that always fits, for a tiling of your own.
  static constexpr uint32_t kTileRows = 64;
  static constexpr uint32_t kTileCols = 128;

  uint32_t batches;
  uint32_t m;
  uint32_t n;
  uint32_t k;
  // In elements. Each is 0 to repeat; the row stride is otherwise at least a row, and the column stride 1.
  uint64_t addend_batch_stride;
  uint32_t addend_row_stride;
  uint32_t addend_col_stride;
};

// The channels come last: x is [batches, height, width, channels], the weights are [filters, kernel height,
// kernel width, channels], and out is [batches, height, width, filters].
struct ConvolutionShape {
  static constexpr uint32_t kTilePixels = 64;

  struct Axis {
    uint32_t size;
    uint32_t kernel;
    uint32_t stride = 1;
    uint32_t padding = 0;
    uint32_t dilation = 1;
    uint32_t out_size = 0;  // TileConvolution sets it
  };

  uint32_t batches;
  uint32_t channels;
  uint32_t filters;
  Axis height;
  Axis width;
};

}  // namespace foothill
