// What a profile keeps of a launch. Sums are of integers, so that no order of threads changes them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ascendc/memories.h"

namespace foothill::profile {

enum class Advice : uint8_t {
  kSmallCopies,
  kMisalignedCopies,
  kCopyLoop,
  kSingleBuffer,
  kWideBarrier,
  kBankConflicts,
  kScalarLoop,
  // These are about several cores.
  kSharedLines,
  kIdleCores,
  kUnevenCores,
};
inline constexpr size_t kAdviceCount = 10;

template <class T>
struct ByAdvice {
  bool operator==(const ByAdvice&) const = default;
  T& operator[](Advice advice) { return values[static_cast<size_t>(advice)]; }
  const T& operator[](Advice advice) const { return values[static_cast<size_t>(advice)]; }

  std::array<T, kAdviceCount> values{};
};

// The vendor advises copies of at least this size.
inline constexpr int64_t kAdvisedCopyBytes = 16384;

struct Counts {
  bool operator==(const Counts&) const = default;
  void Add(const Counts& other);

  int64_t instructions = 0;
  int64_t bytes = 0;  // that copies move, and that other instructions write; for a scalar access, its size
  int64_t operations = 0;  // a vector lane is one, and a multiply-add of the cube two
  int64_t copies = 0;      // to or from global memory, as are the next four
  int64_t small_copies = 0;
  int64_t misaligned_copies = 0;
  int64_t smallest_copy = 0;
  int64_t largest_copy = 0;
  int64_t lanes_used = 0;
  int64_t lanes_offered = 0;
  int64_t repeats = 0;
  int64_t bank_conflicts = 0;  // repeats that have one
  int64_t scalar_accesses = 0;
};

// The instructions of one name, on one line and one pipe. Without debug information the file is the
// program's, the line is 0, and the function tells the offset.
struct LineKey {
  auto operator<=>(const LineKey&) const = default;

  std::string file;
  int line = 0;
  std::string function;
  std::string instruction;
  std::string pipe;
};

struct LineTotals {
  bool operator==(const LineTotals&) const = default;
  void Add(const LineTotals& other);

  Counts counts;
  int64_t cycles = 0;        // over all cores, if none had to share memory
  ByAdvice<int64_t> stakes;  // the cycles that it loses by each fault, to rank lines by
};

// In cycles.
struct Estimate {
  bool operator==(const Estimate&) const = default;
  void Add(const Estimate& other);

  int64_t total = 0;
  int64_t launch = 0;
  int64_t bandwidth = 0;  // what the traffic alone takes, at the rate that lasts
  // What it would take at the peak of the memory, and with every vector lane or the whole cube at work.
  int64_t memory_roof = 0;
  int64_t compute_roof = 0;
  int64_t memory_bytes = 0;  // that miss L2
  // Over all cores and pipes.
  int64_t worked = 0;
  int64_t guessed = 0;
  std::map<std::string, int64_t> busy;  // of each pipe, on its busiest core
  ByAdvice<int64_t> gains;
};

struct CoreLoad {
  bool operator==(const CoreLoad&) const = default;

  std::string name;
  int64_t instructions = 0;
  int64_t bytes = 0;  // to and from global memory
  int64_t begin = 0;
  int64_t end = 0;
};

// Of the work of the cores of one kind, in instructions.
struct Balance {
  bool operator==(const Balance&) const = default;

  int64_t cores = 0;
  int64_t idle_cores = 0;
  int64_t fewest = 0;
  int64_t most = 0;
  int64_t total = 0;
};

// The place of its line among those of the launch, its begin and its end.
using Span = std::array<int64_t, 3>;

// The first instructions of one core.
struct Track {
  std::string core;
  bool is_cut = false;
  std::vector<Span> spans;
};

struct LaunchRecord {
  bool operator==(const LaunchRecord&) const = default;
  // Of two launches of a kernel, the one with more is shown.
  int64_t Weight() const;

  std::string kernel;
  std::string chip;
  std::string costs;     // their digest
  double megahertz = 0;  // 0 if there is no estimate
  int64_t blocks = 0;
  std::map<LineKey, LineTotals> lines;
  int64_t bytes_in = 0;
  int64_t bytes_out = 0;
  std::array<int64_t, ascendc::kMemoryCount> peak_bytes{};
  std::array<Balance, 2> balance;  // of the vector cores, and of the cube cores
  std::vector<CoreLoad> cores;     // the first few
  Estimate estimate;
};

}  // namespace foothill::profile
