// What Foothill knows about each simulated chip.
#pragma once

#include <cstdint>

#include "base/types/dtype.h"
#include "base/util/integer.h"

namespace foothill {

struct ChipFamily {
  const char* name;
  bool has_bfloat16;
  bool cube_takes_float32;  // as it is, or as HF32
  int core_version;         // __CCE_AICORE__
  int vector_cores_per_cube;
  // The memories of one core.
  uint32_t unified_buffer_bytes;
  uint32_t reserved_local_bytes;  // of the Unified Buffer and of L1; tiling is not told of them
  uint32_t l1_bytes;
  uint32_t operand_buffer_bytes;  // L0A, and L0B
  uint32_t result_buffer_bytes;   // L0C
};

// Only Atlas A2 has these two.
inline constexpr uint32_t kBiasTableBytes = kKiB;
inline constexpr uint32_t kFixpipeBufferBytes = 2 * kKiB;

inline constexpr ChipFamily kAtlasA2 = {"Atlas A2", true, true,       220,       2,
                                        192 * kKiB, 256,  512 * kKiB, 64 * kKiB, 128 * kKiB};
inline constexpr ChipFamily kAtlasTraining = {"Atlas training", false, false, 100,       1,
                                              256 * kKiB,       0,     kMiB,  64 * kKiB, 256 * kKiB};
inline constexpr ChipFamily kAtlasInference = {"Atlas inference", false, false, 200,       1,
                                               256 * kKiB,        0,     kMiB,  64 * kKiB, 256 * kKiB};

struct Chip {
  const char* name;
  const ChipFamily* family;
  const char* config;  // its name in an operator's AddConfig
  uint64_t memory_bytes;
  uint64_t l2_bytes;
  int cube_cores;

  constexpr int vector_cores() const { return cube_cores * family->vector_cores_per_cube; }

  // The part of `dtypes` that this chip has.
  constexpr DTypeSet Supported(DTypeSet dtypes) const {
    return family->has_bfloat16 ? dtypes : dtypes - DTypeSet{DType::kBFloat16};
  }
};

// The first is the default.
inline constexpr Chip kChips[] = {
    {"Ascend910B3", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 20},
    {"Ascend910B1", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910B2", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910B4", &kAtlasA2, "ascend910b", 32 * kGiB, 96 * kMiB, 20},
    {"Ascend910_9391", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910A", &kAtlasTraining, "ascend910", 32 * kGiB, 32 * kMiB, 32},
    {"Ascend310P3", &kAtlasInference, "ascend310p", 24 * kGiB, 16 * kMiB, 8},
};

}  // namespace foothill
