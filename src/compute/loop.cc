#include "compute/loop.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/integer.h"
#include "compute/kernels.h"

namespace foothill::compute {
namespace {

constexpr int64_t kCacheLine = 64;

struct alignas(kCacheLine) Block {
  std::byte bytes[kLoopBlock * kMaxElementSize];
};

template <int64_t kSize>
void FillBlock(Block& block, const std::byte* value) {
  for (int64_t index = 0; index < kLoopBlock; ++index) std::memcpy(block.bytes + index * kSize, value, kSize);
}

void FillBlock(Block& block, const std::byte* value, int64_t size) {
  switch (size) {
    case 1:
      return FillBlock<1>(block, value);
    case 2:
      return FillBlock<2>(block, value);
    case 4:
      return FillBlock<4>(block, value);
    case 8:
      return FillBlock<8>(block, value);
    default:
      return FillBlock<16>(block, value);
  }
}

void Skip(const Loop& loop, Run& run, int64_t count) {
  run.out += count * SizeOf(loop.out);
  for (int input = 0; input < loop.input_count; ++input) {
    if (!run.repeats[input]) run.in[input] += count * SizeOf(loop.in[input]);
  }
  run.count -= count;
}

// Less than a block goes through padded copies, so that every element meets the same instructions wherever
// a run happens to be split.
void RunPartOfBlock(const Loop& loop, const Run& run, int64_t count) {
  Block out;
  std::array<Block, kMaxInputs> in;
  Run padded = run;
  padded.out = out.bytes;
  padded.count = kLoopBlock;
  padded.bypass_cache = false;
  for (int input = 0; input < loop.input_count; ++input) {
    if (run.repeats[input]) continue;
    const int64_t size = SizeOf(loop.in[input]);
    FillBlock(in[input], run.in[input], size);
    std::memcpy(in[input].bytes, run.in[input], count * size);
    padded.in[input] = in[input].bytes;
  }
  loop.blocks(padded);
  std::memcpy(run.out, out.bytes, count * SizeOf(loop.out));
}

// Runs the next `count` elements and moves past them.
void Advance(const Loop& loop, Run& run, int64_t count) {
  const int64_t whole = RoundDown(count, kLoopBlock);
  if (whole > 0) {
    Run blocks = run;
    blocks.count = whole;
    loop.blocks(blocks);
    Skip(loop, run, whole);
  }
  if (whole < count) {
    RunPartOfBlock(loop, run, count - whole);
    Skip(loop, run, count - whole);
  }
}

}  // namespace

void RunLoop(const Loop& loop, const Run& run) {
  Run rest = run;
  std::array<Block, kMaxInputs> repeated;
  for (int input = 0; input < loop.input_count; ++input) {
    if (!run.repeats[input]) continue;
    FillBlock(repeated[input], run.in[input], SizeOf(loop.in[input]));
    rest.in[input] = repeated[input].bytes;
  }
  if (run.bypass_cache) {
    const int64_t size = SizeOf(loop.out);
    const auto gap = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(run.out) % kCacheLine);
    rest.bypass_cache = false;
    if (gap % size == 0 && gap / size < run.count) {
      Advance(loop, rest, gap / size);
      rest.bypass_cache = true;
    }
  }
  Advance(loop, rest, rest.count);
}

void FenceBypassedStores() {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#endif
}

const LoopFamily& FindLoops(std::string_view name) {
  const std::span<const LoopFamily> families = ActiveKernels().functor_loops;
  const auto found = std::ranges::find(families, name, &LoopFamily::name);
  if (found == families.end()) Fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "there are no loops named {}", name);
  return *found;
}

const Loop& CastLoop(DType to, DType from) { return ActiveKernels().cast_loops[to][from]; }

}  // namespace foothill::compute
