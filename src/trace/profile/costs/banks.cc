#include "trace/profile/costs/banks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "ascendc/memories.h"
#include "base/util/integer.h"

namespace foothill::profile {
namespace {

constexpr int64_t kGroups = 16;
constexpr int64_t kBlocksPerBankRow = 65536 / ascendc::kBlockBytes;

// Addresses count blocks.
struct BankedOperand {
  BankedOperand() = default;
  explicit BankedOperand(const ascendc::Use& use)
      : start(static_cast<int64_t>(reinterpret_cast<uintptr_t>(use.strides.start) % abi::kMemoryAlignment) /
              ascendc::kBlockBytes),
        block_stride(use.strides.block_stride),
        repeat_stride(use.strides.repeat_stride),
        writes(use.writes) {
    const int64_t blocks = block_stride == 0 ? 1 : use.strides.blocks;
    for (int64_t block = 0; block < blocks; ++block) groups |= 1U << (block * block_stride % kGroups);
    cycles = CeilDiv<int64_t>(blocks, std::popcount(groups));
  }

  int64_t At(int64_t repeat) const { return start + repeat * repeat_stride; }
  uint16_t GroupsAt(int64_t repeat) const {
    return std::rotl(groups, static_cast<int>(At(repeat) % kGroups));
  }
  bool IsSameAs(const BankedOperand& other) const {
    return start == other.start && block_stride == other.block_stride && repeat_stride == other.repeat_stride;
  }

  int64_t start = 0;
  int64_t block_stride = 0;
  int64_t repeat_stride = 0;
  bool writes = false;
  uint16_t groups = 0;  // of a repeat that starts in group 0
  int64_t cycles = 0;   // that it needs by itself
};

// The published runs show that a write's conflict adds nothing to one between reads.
int64_t CyclesOfRepeat(std::span<const BankedOperand> operands, int64_t repeat) {
  int64_t most = 1;
  for (const BankedOperand& one : operands) {
    int64_t cycles = one.cycles;
    for (const BankedOperand& other : operands.subspan(&one - operands.data() + 1)) {
      if ((one.GroupsAt(repeat) & other.GroupsAt(repeat)) == 0) continue;
      if (!one.writes) {
        cycles += other.cycles;
      } else if (one.At(repeat) / kBlocksPerBankRow == other.At(repeat) / kBlocksPerBankRow) {
        cycles = std::max<int64_t>(cycles, 2);
      }
    }
    most = std::max(most, cycles);
  }
  return most;
}

}  // namespace

BankCycles CountBankCycles(const ascendc::Operation& operation, double unit_cycles) {
  std::array<BankedOperand, 4> all;
  size_t count = 0;
  int64_t least = 1;
  int64_t drift = kGroups;
  for (const ascendc::Use& use : operation.uses()) {
    if (use.strides.start == nullptr) continue;
    const BankedOperand operand(use);
    const auto is_same = [&](const BankedOperand& each) { return each.IsSameAs(operand); };
    // An instruction that works in place cannot be placed better.
    if (count > 0 && all[0].writes && is_same(all[0])) least = 2;
    if (std::any_of(all.begin(), all.begin() + count,
                    [&](const BankedOperand& each) { return !each.writes && is_same(each); }))
      continue;
    all[count++] = operand;
    drift = std::gcd(drift, operand.repeat_stride - all[0].repeat_stride);
  }
  const std::span operands(all.data(), count);
  const int64_t repeats = operation.lanes.repeats;
  BankCycles result = {0, static_cast<double>(repeats) * std::max(static_cast<double>(least), unit_cycles),
                       0};
  // Until an operand enters another 64 KiB, the repeats go through a short cycle.
  const int64_t period = kGroups / drift;
  for (int64_t first = 0, length = 0; first < repeats; first += length) {
    length = repeats - first;
    for (const BankedOperand& each : operands) {
      if (each.repeat_stride > 0)
        length = std::min(
            length, CeilDiv(kBlocksPerBankRow - each.At(first) % kBlocksPerBankRow, each.repeat_stride));
    }
    for (int64_t phase = 0; phase < std::min(period, length); ++phase) {
      const int64_t cycles = CyclesOfRepeat(operands, first + phase);
      const int64_t alike = CeilDiv(length - phase, period);
      result.as_placed += static_cast<double>(alike) * std::max(static_cast<double>(cycles), unit_cycles);
      if (cycles > least) result.conflicts += alike;
    }
  }
  return result;
}

}  // namespace foothill::profile
