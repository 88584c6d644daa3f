// The cores of a launch. Each block is one vector core, until its kernel declares otherwise.
#pragma once

#include <cstdint>
#include <string>

#include "base/util/text.h"

namespace foothill::ascendc {

// Cores are numbered from the vector cores on to the cube cores.
struct CoreCounts {
  int64_t blocks;
  int vectors_per_block = 1;
  int cubes_per_block = 0;

  bool operator==(const CoreCounts&) const = default;

  int64_t vectors() const { return blocks * vectors_per_block; }
  int64_t size() const { return vectors() + blocks * cubes_per_block; }
  bool IsCube(int64_t core) const { return core >= vectors(); }
  // What GetBlockIdx gives.
  int64_t IndexOf(int64_t core) const { return IsCube(core) ? core - vectors() : core; }
  int64_t BlockOf(int64_t core) const { return IsCube(core) ? core - vectors() : core / vectors_per_block; }
};

// "block 3" or "cube core 1"
inline std::string NameOf(const CoreCounts& counts, int64_t core) {
  return Format("{} {}", counts.IsCube(core) ? "cube core" : "block", counts.IndexOf(core));
}

inline constexpr int kMostCoresPerBlock = 3;

}  // namespace foothill::ascendc
