// What the tiling function tells the kernel. Both sides include it.
#pragma once

#include <cstdint>

struct StarterOpTilingData {
  uint64_t length;
  uint64_t length_per_core;  // a multiple of 32 bytes, so that no two cores write one block
  float alpha;
};
