// Where an authored operator's intermediates lie in its workspace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace foothill {

struct Intermediate {
  uint64_t size;
  size_t first_step;
  size_t last_step;
  uint64_t offset = 0;
};

// Sets each offset, to a multiple of 512, so that two that some step needs together do not overlap. Returns
// the size of the whole.
uint64_t LayOutWorkspace(std::span<Intermediate> intermediates);

}  // namespace foothill
