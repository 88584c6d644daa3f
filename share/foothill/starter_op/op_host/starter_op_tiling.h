// What the tiling function tells the kernel. The kernel gets a plain struct with the same fields.
#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(StarterOpTilingData)
TILING_DATA_FIELD_DEF(uint64_t, length);
TILING_DATA_FIELD_DEF(float, alpha);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(StarterOp, StarterOpTilingData)

}  // namespace optiling
