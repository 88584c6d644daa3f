// What Foothill knows about each simulated chip.
#pragma once

#include <cstdint>

#include "base/dtype.h"
#include "base/integer.h"

namespace foothill {

struct ChipFamily {
  const char* name;
  bool has_bfloat16;
  bool cube_takes_float32;  // as it is, or as HF32
  uint32_t unified_buffer_bytes;
  int core_version;  // __CCE_AICORE__
};

inline constexpr ChipFamily kAtlasA2 = {"Atlas A2", true, true, 192 * kKiB, 220};
inline constexpr ChipFamily kAtlasTraining = {"Atlas training", false, false, 256 * kKiB, 100};
inline constexpr ChipFamily kAtlasInference = {"Atlas inference", false, false, 256 * kKiB, 200};

struct Chip {
  const char* name;
  const ChipFamily* family;
  uint64_t memory_bytes;

  // The part of `dtypes` that this chip has.
  constexpr DTypeSet Supported(DTypeSet dtypes) const {
    return family->has_bfloat16 ? dtypes : dtypes - DTypeSet{DType::kBFloat16};
  }
};

// The first is the default.
inline constexpr Chip kChips[] = {
    {"Ascend910B3", &kAtlasA2, 64 * kGiB},        {"Ascend910B1", &kAtlasA2, 64 * kGiB},
    {"Ascend910B2", &kAtlasA2, 64 * kGiB},        {"Ascend910B4", &kAtlasA2, 32 * kGiB},
    {"Ascend910_9391", &kAtlasA2, 64 * kGiB},     {"Ascend910A", &kAtlasTraining, 32 * kGiB},
    {"Ascend310P3", &kAtlasInference, 24 * kGiB},
};

}  // namespace foothill
