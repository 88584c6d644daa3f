// What the process holds between rounds.
#pragma once

#include <cstddef>

namespace soak {

struct Usage {
  // While no round runs.
  static Usage Now();

  // Dies of a leak, or of growth since `warm`.
  void CheckAgainst(const Usage& warm) const;

  size_t device_bytes = 0;
  size_t heap_bytes = 0;
  ptrdiff_t files = 0;
  ptrdiff_t threads = 0;
};

}  // namespace soak
