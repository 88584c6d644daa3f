// The chips that the code in this process was built for. Compiled kernels and packages say so as they load.
#pragma once

#include <cstdint>
#include <vector>

#include "base/chip.h"

namespace foothill {

struct BuiltFor {
  // Compiled code has these numbers.
  enum class Fit : uint8_t {
    kChip,
    kFamily,     // the build named only an architecture
    kPreferred,  // a package, which refuses by itself a chip that it cannot run on
  };

  const Chip* chip;
  Fit fit;
};

void AddBuiltFor(BuiltFor built);

// In the order of loading.
std::vector<BuiltFor> AllBuiltFor();

// Warns, once for each, of those that the simulated chip does not fit. Cheap enough for every launch.
void WarnOfOtherChips();

}  // namespace foothill
