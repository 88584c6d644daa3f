// The tiling structs of the kernel library, as a kernel sees them, and the scratch that its calls need.
// tiling/tiling_api.h has the host's classes.
#pragma once

#include <stdint.h>

// M, N, Ka and Kb describe the whole matrices, and so give the distances between rows. One core multiplies
// singleCoreM x singleCoreK by singleCoreK x singleCoreN, in base blocks. The layouts are those of batches.
// clang-format off
#define FOOTHILL_CUBE_TILING_FIELDS(FIELD)                                                                \
  FIELD(usedCoreNum) FIELD(M) FIELD(N) FIELD(Ka) FIELD(Kb)                                                \
  FIELD(singleCoreM) FIELD(singleCoreN) FIELD(singleCoreK) FIELD(baseM) FIELD(baseN) FIELD(baseK)         \
  FIELD(depthA1) FIELD(depthB1) FIELD(stepM) FIELD(stepN) FIELD(isBias) FIELD(transLength)                \
  FIELD(iterateOrder) FIELD(shareMode) FIELD(shareL1Size) FIELD(shareL0CSize) FIELD(shareUbSize)          \
  FIELD(batchM) FIELD(batchN) FIELD(singleBatchM) FIELD(singleBatchN) FIELD(stepKa) FIELD(stepKb)         \
  FIELD(dbL0A) FIELD(dbL0B) FIELD(dbL0C) FIELD(BatchNum) FIELD(depthAL1CacheUB) FIELD(depthBL1CacheUB)    \
  FIELD(ALayoutInfoB) FIELD(ALayoutInfoS) FIELD(ALayoutInfoN) FIELD(ALayoutInfoG) FIELD(ALayoutInfoD)     \
  FIELD(BLayoutInfoB) FIELD(BLayoutInfoS) FIELD(BLayoutInfoN) FIELD(BLayoutInfoG) FIELD(BLayoutInfoD)     \
  FIELD(CLayoutInfoB) FIELD(CLayoutInfoS1) FIELD(CLayoutInfoN) FIELD(CLayoutInfoG) FIELD(CLayoutInfoS2)
#define FOOTHILL_SOFTMAX_TILING_FIELDS(FIELD)                                                             \
  FIELD(srcM) FIELD(srcK) FIELD(srcSize) FIELD(outMaxM) FIELD(outMaxK) FIELD(outMaxSize)                  \
  FIELD(splitM) FIELD(splitK) FIELD(splitSize) FIELD(reduceM) FIELD(reduceK) FIELD(reduceSize)            \
  FIELD(rangeM) FIELD(tailM) FIELD(tailSplitSize) FIELD(tailReduceSize)
#define FOOTHILL_NORM_TILING_FIELDS(FIELD) FIELD(bLength) FIELD(sLength) FIELD(hLength) FIELD(originalHLength)
#define FOOTHILL_RMS_NORM_TILING_FIELDS(FIELD)                                                            \
  FOOTHILL_NORM_TILING_FIELDS(FIELD) FOOTHILL_FLOAT(reciprocalOfHLength) FIELD(mainBshLength)             \
  FIELD(mainBsLength) FIELD(mainBsLengthAlign) FIELD(loopRound) FIELD(inputTailPos) FIELD(tailBshLength)  \
  FIELD(tailBsLength)
#define FOOTHILL_SEPARATE_TILING_FIELDS(FIELD) FIELD(aLength) FIELD(rLength)
#define FOOTHILL_PAD_TILING_FIELDS(FIELD) FIELD(srcHeight) FIELD(srcWidth) FIELD(srcOriWidth)
#define FOOTHILL_UNPAD_TILING_FIELDS(FIELD) FIELD(srcHeight) FIELD(srcWidth)
#define FOOTHILL_TOPK_TILING_FIELDS(FIELD) FIELD(tmpLocalSize) FIELD(allDataSize)

// Each struct, with its list of fields and a macro for one field of their type. FOOTHILL_FLOAT must be defined too.
#define FOOTHILL_LIBRARY_TILINGS(STRUCT, SIGNED, UNSIGNED)                   \
  STRUCT(TCubeTiling, FOOTHILL_CUBE_TILING_FIELDS, SIGNED)                   \
  STRUCT(UnPadTiling, FOOTHILL_UNPAD_TILING_FIELDS, SIGNED)                  \
  STRUCT(TopkTiling, FOOTHILL_TOPK_TILING_FIELDS, SIGNED)                    \
  STRUCT(PadTiling, FOOTHILL_PAD_TILING_FIELDS, UNSIGNED)                    \
  STRUCT(SoftMaxTiling, FOOTHILL_SOFTMAX_TILING_FIELDS, UNSIGNED)            \
  STRUCT(LogSoftMaxTiling, FOOTHILL_SOFTMAX_TILING_FIELDS, UNSIGNED)         \
  STRUCT(RmsNormTiling, FOOTHILL_RMS_NORM_TILING_FIELDS, UNSIGNED)           \
  STRUCT(LayerNormTiling, FOOTHILL_NORM_TILING_FIELDS, UNSIGNED)             \
  STRUCT(LayerNormSeparateTiling, FOOTHILL_SEPARATE_TILING_FIELDS, UNSIGNED)
// clang-format on

namespace AscendC {
enum class TopKMode : uint8_t { TOPK_NORMAL };
enum class ReducePattern : uint8_t { AR, RA };
}  // namespace AscendC

namespace AscendC::tiling {

#define FOOTHILL_STRUCT(Name, FIELDS, FIELD) \
  struct alignas(8) Name {                   \
    FIELDS(FIELD)                            \
  };
#define FOOTHILL_SIGNED(name) int32_t name = 0;
#define FOOTHILL_UNSIGNED(name) uint32_t name = 0;
#define FOOTHILL_FLOAT(name) float name = 0;
FOOTHILL_LIBRARY_TILINGS(FOOTHILL_STRUCT, FOOTHILL_SIGNED, FOOTHILL_UNSIGNED)
#undef FOOTHILL_FLOAT
#undef FOOTHILL_UNSIGNED
#undef FOOTHILL_SIGNED
#undef FOOTHILL_STRUCT

}  // namespace AscendC::tiling

namespace foothill::abi {

// The vendor's sizes are not published. These are what any way to compute in float would need, so that a
// kernel whose sizes came from a device does not fault.
constexpr uint32_t ScratchForRows(uint64_t cols) {
  return static_cast<uint32_t>(((cols < (1 << 28) ? cols : 1 << 28) * sizeof(float) + 31) / 32 * 32);
}
constexpr uint32_t ScratchForElements(uint64_t count) { return ScratchForRows(count < 64 ? count : 64); }

// All rows in one step.
template <class Tiling>
constexpr Tiling SoftMaxTilingOf(uint32_t rows, uint32_t cols, uint32_t statistic_cols) {
  const uint32_t size = rows * cols;
  const uint32_t statistics = rows * statistic_cols;
  return {rows, cols, size, rows,           statistic_cols, statistics, rows,
          cols, size, rows, statistic_cols, statistics,     1};
}

}  // namespace foothill::abi
