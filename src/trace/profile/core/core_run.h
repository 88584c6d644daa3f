// What the replay of one core leaves for that of its launch. Times are in cycles from the start of its block,
// as if it had the memory to itself.
#pragma once

#include <vector>

#include "ascendc/observer.h"
#include "base/debug/call_site.h"
#include "trace/profile/core/times.h"

namespace foothill::profile {

// A line of a kernel, before its source is looked up. A line that issues nothing has Pipe::kAll.
struct SiteKey {
  auto operator<=>(const SiteKey&) const = default;

  const CallSite* site;
  ascendc::Pipe pipe;
  bool is_cube;
};

// "MTE2", or "cube MTE2" where both kinds of core have the pipe.
std::string PipeName(ascendc::Pipe pipe, bool is_cube);

// The time that sharing the memory adds is spent on these.
inline bool UsesGlobalMemory(ascendc::Pipe pipe) {
  using enum ascendc::Pipe;
  return pipe == kMte2 || pipe == kMte3 || pipe == kFix || pipe == kMatmul;
}

struct SiteSpan {
  SiteKey line;
  double begin;
  double end;
};

// A copy whose rows are shorter than a line of global memory, which other cores may use at the same time.
struct NarrowCopy {
  SiteKey line;
  int64_t turn;  // how many such copies the line had made
  uintptr_t first_line;
  double cycles;  // without its start
};

// To and from global memory, in bytes.
struct Traffic {
  int64_t in = 0;
  int64_t out = 0;
  int64_t past_l2 = 0;
  int64_t fresh_lines = 0;
  // What misalignment adds in effect, and how much of that another start would avoid.
  double waste = 0;
  double avoidable_waste = 0;
};

struct CoreRun {
  bool is_cube = false;
  bool uses_cube = false;
  int64_t instructions = 0;
  Times end;
  Times matmul_end;             // of its last request to a Matmul object
  double first_matmul = 0;      // what those take in one pass
  double idle_at_barriers = 0;  // beyond what one pass would be
  std::array<double, ascendc::kPipeCount> busy{};
  double guessed = 0;
  // With no idle lane, conflict or start.
  double pure_vector = 0;
  double pure_cube = 0;
  Traffic traffic;
  double narrow_cycles = 0;
  std::vector<NarrowCopy> first_narrow_copies;
  std::array<int64_t, ascendc::kMemoryCount> peak_bytes{};
  std::vector<SiteSpan> spans;
  bool are_spans_cut = false;

  // For other cores, between rounds: when it came to a barrier and then when that opened, and when it set its
  // latest flags, by their numbers.
  static constexpr size_t kKeptSignals = 1024;
  Times barrier;
  std::vector<Times> signals;
  size_t signal_count = 0;
};

}  // namespace foothill::profile
