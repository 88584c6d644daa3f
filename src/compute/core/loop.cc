#include "compute/core/loop.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/debug/dcheck.h"
#include "base/util/integer.h"
#include "compute/core/element_size.h"
#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

constexpr int64_t kLongCopy = 1024;

struct alignas(kCacheLine) Block {
  std::byte bytes[kLoopBlock * kMaxElementSize];
};

template <int64_t kSize>
void FillBlock(Block& block, const std::byte* value) {
  for (int64_t index = 0; index < kLoopBlock; ++index) std::memcpy(block.bytes + index * kSize, value, kSize);
}

void FillBlock(Block& block, const std::byte* value, int64_t size) {
  WithElementSize(size, [&]<int64_t kSize>() { FillBlock<kSize>(block, value); });
}

// The elements of `run` from `start` on. Built a field at a time: copying a struct that has just been written
// stalls the processor.
[[gnu::always_inline]] inline void Slice(const Loop& loop, const Run& run, int64_t start, int64_t count,
                                         Run& part) {
  const int64_t written = start * SizeOf(loop.out);
  part.out[0] = run.out[0] + written;
  for (int output = 1; output < loop.output_count; ++output) part.out[output] = run.out[output] + written;
  for (int input = 0; input < loop.input_count; ++input) {
    if (!part.repeats[input]) part.in[input] = run.in[input] + start * SizeOf(loop.in[input]);
  }
  part.count = count;
}

// Less than a block goes through padded copies, so that every element meets the same instructions wherever
// a run happens to be split.
void RunPadded(const Loop& loop, Run& part) {
  std::array<Block, kMaxOutputs> out;
  std::array<Block, kMaxInputs> in;
  for (int input = 0; input < loop.input_count; ++input) {
    if (part.repeats[input]) continue;
    const int64_t size = SizeOf(loop.in[input]);
    FillBlock(in[input], part.in[input], size);
    std::memcpy(in[input].bytes, part.in[input], part.count * size);
    part.in[input] = in[input].bytes;
  }
  std::array<std::byte*, kMaxOutputs> targets;
  for (int output = 0; output < loop.output_count; ++output)
    targets[output] = std::exchange(part.out[output], out[output].bytes);
  const int64_t count = std::exchange(part.count, kLoopBlock);
  loop.blocks(part);
  for (int output = 0; output < loop.output_count; ++output)
    std::memcpy(targets[output], out[output].bytes, count * SizeOf(loop.out));
}

// How many elements come before the first whole cache line of the output; all of them if none starts one.
int64_t CountBeforeLine(const Loop& loop, const Run& run) {
  const auto gap = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(run.out[0]) % kCacheLine);
  const int shift = std::countr_zero(static_cast<uint64_t>(SizeOf(loop.out)));
  return (gap >> shift << shift) == gap ? std::min(gap >> shift, run.count) : run.count;
}

}  // namespace

void RunLoop(const Loop& loop, const Run& run) {
  FOOTHILL_DCHECK(loop.blocks != nullptr && (!run.bypass_cache || loop.output_count == 1));
  Run part;
  part.parameters = run.parameters;
  std::array<Block, kMaxInputs> repeated;
  bool may_be_in_place = loop.output_count > 1;
  for (int input = 0; input < loop.input_count; ++input) {
    may_be_in_place = may_be_in_place || run.in[input] == run.out[0];
    part.repeats[input] = run.repeats[input];
    part.in[input] = repeated[input].bytes;
    if (run.repeats[input]) FillBlock(repeated[input], run.in[input], SizeOf(loop.in[input]));
  }
  const auto run_range = [&](int64_t begin, int64_t end, bool bypass_cache) {
    const int64_t rest = begin + RoundDown(end - begin, kLoopBlock);
    if (rest > begin) {
      Slice(loop, run, begin, rest - begin, part);
      part.bypass_cache = bypass_cache;
      part.far_operands = run.far_operands & ~(run.bypass_cache ? kFarOutput : 0);
      loop.blocks(part);
    }
    if (rest == end) return;
    part.bypass_cache = false;
    part.far_operands = 0;
    // Computing a few elements twice is cheaper than padding, unless they would leave the cache in between.
    if (!may_be_in_place && !run.bypass_cache && end >= kLoopBlock) {
      Slice(loop, run, end - kLoopBlock, kLoopBlock, part);
      loop.blocks(part);
    } else {
      Slice(loop, run, rest, end - rest, part);
      RunPadded(loop, part);
    }
  };
  const int64_t head = run.bypass_cache ? CountBeforeLine(loop, run) : run.count;
  run_range(0, head, false);
  if (head < run.count) run_range(head, run.count, true);
}

void CopyBytes(std::byte* to, const std::byte* from, int64_t size, bool bypass_cache, uint8_t far_operands) {
  if (size < kLongCopy || size % 4 != 0) {
    std::memcpy(to, from, size);
    return;
  }
  RunLoop(CastLoop(DType::kInt32, DType::kInt32),
          {{to}, {from}, {}, size / 4, nullptr, bypass_cache, far_operands});
}

const Loop& CastLoop(DType to, DType from) { return ActiveKernels().cast_loops[to][from]; }

}  // namespace foothill::compute
