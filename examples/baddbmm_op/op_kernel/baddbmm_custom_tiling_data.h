// Shared by the tiling function and the kernel.
#pragma once

#include "foothill/ascendc/library_tiling.h"
#include "foothill/templates/cube_shapes.h"

struct BaddbmmCustomTilingData {
  foothill::FusedMatmulShape shape;
  AscendC::tiling::TCubeTiling product;
  float beta;
  float alpha;
};
