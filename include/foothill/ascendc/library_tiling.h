// The tiling structs of the kernel library, as a kernel sees them. tiling/tiling_api.h has the host's
// classes.
#pragma once

#include <stdint.h>

// M, N, Ka and Kb describe the whole matrices, and so give the distances between rows. One core multiplies
// singleCoreM x singleCoreK by singleCoreK x singleCoreN, in base blocks.
// clang-format off
#define FOOTHILL_CUBE_TILING_FIELDS(FIELD)                                                                \
  FIELD(usedCoreNum) FIELD(M) FIELD(N) FIELD(Ka) FIELD(Kb)                                                \
  FIELD(singleCoreM) FIELD(singleCoreN) FIELD(singleCoreK) FIELD(baseM) FIELD(baseN) FIELD(baseK)         \
  FIELD(depthA1) FIELD(depthB1) FIELD(stepM) FIELD(stepN) FIELD(isBias) FIELD(transLength)                \
  FIELD(iterateOrder) FIELD(shareMode) FIELD(shareL1Size) FIELD(shareL0CSize) FIELD(shareUbSize)          \
  FIELD(batchM) FIELD(batchN) FIELD(singleBatchM) FIELD(singleBatchN) FIELD(stepKa) FIELD(stepKb)         \
  FIELD(dbL0A) FIELD(dbL0B) FIELD(dbL0C)
// clang-format on
#define FOOTHILL_UNPAD_TILING_FIELDS(FIELD) FIELD(srcHeight) FIELD(srcWidth)
#define FOOTHILL_TOPK_TILING_FIELDS(FIELD) FIELD(tmpLocalSize) FIELD(allDataSize)

namespace AscendC {
enum class TopKMode : uint8_t { TOPK_NORMAL };
}

namespace AscendC::tiling {

#define FOOTHILL_FIELD(name) int32_t name = 0;
struct alignas(8) TCubeTiling {
  FOOTHILL_CUBE_TILING_FIELDS(FOOTHILL_FIELD)
};
struct alignas(8) UnPadTiling {
  FOOTHILL_UNPAD_TILING_FIELDS(FOOTHILL_FIELD)
};
struct alignas(8) TopkTiling {
  FOOTHILL_TOPK_TILING_FIELDS(FOOTHILL_FIELD)
};
#undef FOOTHILL_FIELD

}  // namespace AscendC::tiling
