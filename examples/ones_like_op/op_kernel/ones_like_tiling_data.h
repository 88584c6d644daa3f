// Shared by the tiling function and the kernel. Lengths count elements.
#pragma once

#include <cstdint>

// The first formerNum cores each take formerLength elements, and the other tailNum one fewer. A core writes
// TileNum tiles, all of TileLength but the last.
struct OnesLikeTilingData {
  uint64_t formerNum;
  uint64_t tailNum;
  uint64_t formerLength;
  uint64_t tailLength;
  uint64_t formerTileNum;
  uint64_t formerTileLength;
  uint64_t formerLastTileLength;
  uint64_t tailTileNum;
  uint64_t tailTileLength;
  uint64_t tailLastTileLength;
};
