// The inner loop of an element-wise operator, with its types erased.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/types/dtype.h"
#include "base/types/scalar.h"
#include "compute/core/traffic.h"

namespace foothill::compute {

inline constexpr int kMaxInputs = 6;
inline constexpr int kMaxOutputs = 3;
inline constexpr int kMaxParameters = 3;

// Compiled loops handle whole blocks of this many elements only. RunLoop deals with the rest, once for all.
inline constexpr int64_t kLoopBlock = 32;

// Values such as alpha, each in the WidenedDType of the loop's first input unless the loop says otherwise.
using Parameters = std::array<Scalar, kMaxParameters>;

inline constexpr uint8_t kFarOutput = 1;
constexpr uint8_t FarInput(int input) { return 2 << input; }

// Dense runs of elements at any alignment. An output may equal an input, but not otherwise overlap one.
struct Run {
  std::array<std::byte*, kMaxOutputs> out;
  std::array<const std::byte*, kMaxInputs> in;
  std::array<bool, kMaxInputs> repeats;  // the input is one value, not a run
  int64_t count;
  const Parameters* parameters;
  bool bypass_cache;  // for a loop with one output; the caller ends with FenceBypassedStores
  // The operands that are worth fetching ahead, past the end of this run too.
  uint8_t far_operands = 0;
};

struct Loop {
  // Stricter than RunLoop: `count` is a multiple of kLoopBlock, a repeated input points at a block of copies,
  // and `out` starts a cache line if the cache is bypassed.
  void (*blocks)(const Run& run) = nullptr;
  int input_count = 0;
  DType out{};  // of every output
  std::array<DType, kMaxInputs> in{};
  int output_count = 1;
};

void RunLoop(const Loop& loop, const Run& run);

// The C library's memcpy is slow between a core's own cache and main memory. The last two are as in a Run.
void CopyBytes(std::byte* to, const std::byte* from, int64_t size, bool bypass_cache, uint8_t far_operands);

// The loops of one functor. `blocks` is null for a dtype that it lacks.
struct LoopFamily {
  PerDType<Loop> uniform;
  // The second input has the WidenedDType, so that a scalar beside a half tensor keeps its precision.
  PerDType<Loop> wide_second;
};

// By the rules of Convert. Between equal dtypes it copies bytes.
const Loop& CastLoop(DType to, DType from);

}  // namespace foothill::compute
