// The tiling classes of the kernel library, and the tiling functions of its vector part. Library calls need
// no scratch here; the sizes are what a kernel can hand to InitBuffer.
#pragma once

#include "../foothill/ascendc/library_tiling.h"
#include "../graph/tensor.h"
#include "../register/tilingdata_base.h"
#include "platform/platform_ascendc.h"

namespace optiling {

#define FOOTHILL_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
BEGIN_TILING_DATA_DEF(TCubeTiling)
FOOTHILL_CUBE_TILING_FIELDS(FOOTHILL_FIELD)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(UnPadTiling)
FOOTHILL_UNPAD_TILING_FIELDS(FOOTHILL_FIELD)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(TopkTiling)
FOOTHILL_TOPK_TILING_FIELDS(FOOTHILL_FIELD)
END_TILING_DATA_DEF
#undef FOOTHILL_FIELD

}  // namespace optiling

namespace AscendC {

// A record of 8 bytes for each score.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t count,
                               uint32_t /*elementSize*/) {
  return 8 * ((count + 31) / 32 * 32);
}

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*count*/,
                                 uint32_t /*elementSize*/) {
  return 0;
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                                  const ge::Shape& /*srcShape*/, uint32_t /*elementSize*/, uint32_t& largest,
                                  uint32_t& least) {
  largest = least = 32;
}

// The shape is that of a matrix.
inline void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t /*scratchSize*/, uint32_t /*elementSize*/,
                            optiling::UnPadTiling& tiling) {
  tiling.set_srcHeight(static_cast<int32_t>(srcShape.GetDim(0)));
  tiling.set_srcWidth(static_cast<int32_t>(srcShape.GetDim(1)));
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner,
                                 int32_t /*outter*/, bool /*reusesSource*/, bool /*hasIndices*/,
                                 TopKMode /*mode*/, bool /*isLargest*/, uint32_t /*elementSize*/,
                                 uint32_t& largest, uint32_t& least) {
  largest = least = 16 * static_cast<uint32_t>(inner);
  return inner > 0 && inner % 32 == 0;
}

inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t inner,
                           int32_t outter, int32_t k, uint32_t elementSize, bool /*hasIndices*/,
                           TopKMode /*mode*/, bool /*isLargest*/, optiling::TopkTiling& tiling) {
  if (inner % 32 != 0 || outter < 1 || k < 1 || k > inner || (elementSize != 2 && elementSize != 4))
    return false;
  tiling.set_tmpLocalSize(16 * inner / static_cast<int32_t>(elementSize));
  tiling.set_allDataSize(inner * outter);
  return true;
}

}  // namespace AscendC
