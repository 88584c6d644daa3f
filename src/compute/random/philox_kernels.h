// What philox.cc shares with its loops in philox_simd.cc.
#pragma once

#include <cstdint>

#include "compute/core/per_isa.h"
#include "compute/random/philox.h"

namespace foothill::compute {

// So many blocks of four words are made side by side.
inline constexpr int64_t kPhiloxBatch = 64;

struct PhiloxKernels {
  // Each writes a whole batch, the one of this number, at any alignment.
  void (*unit_floats)(std::byte* out, int64_t batch, RandomStream stream);
  void (*unit_doubles)(std::byte* out, int64_t batch, RandomStream stream);
  void (*words)(std::byte* out, int64_t batch, RandomStream stream);
  // A bit for each word, which is set if the word's high 24 bits are less than `limit`.
  void (*keep_bits)(std::byte* out, int64_t batch, RandomStream stream, uint32_t limit);
};

FOOTHILL_PER_ISA(PhiloxKernels, PhiloxKernels)

}  // namespace foothill::compute
