// The figures of costs.tsv for one chip. Times are in cycles.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/chip.h"

namespace foothill::profile {

// The first seven have the numbers of abi::Memory. kNone is the source of a fill.
enum class Storage : uint8_t { kUnified, kL1, kL0A, kL0B, kL0C, kBias, kFixpipe, kGlobal, kNone };
inline constexpr std::array kStorageNames = {"UB", "L1", "L0A", "L0B", "L0C", "BT", "FB", "GM", "none"};

// Global memory is served in lines of this size.
inline constexpr int64_t kLineBytes = 512;

struct Figure {
  double value = 0;
  bool is_guess = false;
};

struct CopyPath {
  double CyclesFor(double bytes) const { return start + bytes / rate; }

  double start;
  double rate;
  int64_t width;
  bool is_guess;
};

struct CostRow {
  std::string figure;
  std::vector<std::string> of;
  Figure value;
};

std::string TextOfCosts();

class Costs {
 public:
  // The rows of `extra_file`, unless that is empty, follow the built-in ones. Throws at a bad one.
  Costs(const Chip& of_chip, const std::string& extra_file);

  bool has_estimate() const { return megahertz > 0 && memory_rate > 0 && l2_rate > 0; }
  const CopyPath& Path(Storage from, Storage to) const {
    return paths_[static_cast<size_t>(from)][static_cast<size_t>(to)];
  }
  // Slow.
  Figure Repeat(std::string_view instruction, bool has_narrow_lanes) const;
  // Of one Mmad, without its start.
  double ProductCycles(int64_t m, int64_t n, int64_t k, int64_t factor_bits) const;

  const Chip& chip;
  std::string digest;  // differs if any figure does
  double megahertz;
  // The peaks, in bytes per cycle.
  double memory_rate;
  double l2_rate;
  double memory_efficiency;
  double memory_knee;
  double misaligned_rate;
  double vector_launch;
  double cube_launch;
  double flag;
  double core_flag;
  double issue;
  Figure scalar_access;
  double vector_start;
  double vector_latency;
  double vector_least;
  double mmad_start;
  CopyPath rows_to_fractals;  // from global memory into L1

 private:
  // Null if no row has it.
  const Figure* Find(std::string_view figure, std::string_view of) const;
  CopyPath PathNamed(const std::string& name) const;

  std::vector<CostRow> rows_;
  std::array<std::array<CopyPath, kStorageNames.size()>, kStorageNames.size()> paths_;
  std::array<double, 4> fractals_;  // by the factors' bits, from 4 to 32
};

}  // namespace foothill::profile
