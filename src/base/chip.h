// What Foothill knows about each simulated chip.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/types/dtype.h"
#include "base/util/integer.h"

namespace foothill {

struct ChipFamily {
  const char* name;
  const char* key;  // its name in the table of device rules
  bool has_bfloat16;
  bool has_infinity;        // otherwise float results saturate, and NaN is 0
  bool cube_takes_float32;  // as it is, or as HF32
  int core_version;         // __CCE_AICORE__
  int architecture;         // __NPU_ARCH__
  const char* core_name;    // as in --cce-aicore-arch=dav-c220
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

// clang-format off
inline constexpr ChipFamily kAtlasA2 =
    {"Atlas A2", "a2", true, true, true, 220, 2201, "c220", 2,
     192 * kKiB, 256, 512 * kKiB, 64 * kKiB, 128 * kKiB};
inline constexpr ChipFamily kAtlasTraining =
    {"Atlas training", "training", false, false, false, 100, 1001, "c100", 1,
     256 * kKiB, 0, kMiB, 64 * kKiB, 256 * kKiB};
inline constexpr ChipFamily kAtlasInference =
    {"Atlas inference", "inference", false, false, false, 200, 2002, "m200", 1,
     256 * kKiB, 0, kMiB, 64 * kKiB, 256 * kKiB};
inline constexpr ChipFamily kAtlas200I =
    {"Atlas 200I A2", "310b", false, true, false, 300, 3002, "m300", 1,
     248 * kKiB, 0, kMiB, 64 * kKiB, 128 * kKiB};
// clang-format on

inline constexpr std::array kChipFamilies = {&kAtlasA2, &kAtlasTraining, &kAtlasInference, &kAtlas200I};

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

// The first is the default. The first of a family or a config stands for it.
inline constexpr Chip kChips[] = {
    {"Ascend910B3", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 20},
    {"Ascend910B1", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910B2", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910B2C", &kAtlasA2, "ascend910b", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910B4", &kAtlasA2, "ascend910b", 32 * kGiB, 96 * kMiB, 20},
    {"Ascend910B4-1", &kAtlasA2, "ascend910b", 64 * kGiB, 96 * kMiB, 20},
    {"Ascend910_9391", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910_9392", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910_9381", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910_9382", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 24},
    {"Ascend910_9372", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 20},
    {"Ascend910_9362", &kAtlasA2, "ascend910_93", 64 * kGiB, 192 * kMiB, 20},
    {"Ascend910A", &kAtlasTraining, "ascend910", 32 * kGiB, 32 * kMiB, 32},
    {"Ascend910ProA", &kAtlasTraining, "ascend910", 32 * kGiB, 32 * kMiB, 32},
    {"Ascend910ProB", &kAtlasTraining, "ascend910", 32 * kGiB, 32 * kMiB, 32},
    {"Ascend910PremiumA", &kAtlasTraining, "ascend910", 32 * kGiB, 32 * kMiB, 32},
    {"Ascend310P3", &kAtlasInference, "ascend310p", 24 * kGiB, 16 * kMiB, 8},
    {"Ascend310P1", &kAtlasInference, "ascend310p", 24 * kGiB, 16 * kMiB, 8},
    {"Ascend310P5", &kAtlasInference, "ascend310p", 24 * kGiB, 16 * kMiB, 8},
    {"Ascend310P7", &kAtlasInference, "ascend310p", 24 * kGiB, 16 * kMiB, 8},
    {"Ascend310B1", &kAtlas200I, "ascend310b", 12 * kGiB, 4 * kMiB, 1},
    {"Ascend310B2", &kAtlas200I, "ascend310b", 12 * kGiB, 4 * kMiB, 1},
    {"Ascend310B3", &kAtlas200I, "ascend310b", 12 * kGiB, 4 * kMiB, 1},
    {"Ascend310B4", &kAtlas200I, "ascend310b", 12 * kGiB, 4 * kMiB, 1},
};

// By its name or its config, in any case, with or without "Ascend". Null if there is none.
const Chip* FindChip(std::string_view name);

// The same, but it throws with the list of names. `origin` says where the name came from.
const Chip& ChipNamed(std::string_view name, std::string_view origin);

// Of names with commas between, without repeats. "all" is a chip of each family.
std::vector<const Chip*> ChipsNamed(const std::string& names, std::string_view origin);

const Chip& FirstChipOf(const ChipFamily& family);

}  // namespace foothill
