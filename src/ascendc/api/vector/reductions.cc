// libascendcl: the reductions. include/foothill/ascendc/reduce.h states their rules.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "ascendc/api/vector/instruction.h"

namespace foothill::abi {

using namespace ascendc;
using AscendC::ReduceOrder;

namespace {

float AddInType(float a, float b, bool is_half) {
  const float sum = a + b;
  return is_half && std::isfinite(sum) ? Float16::From(std::clamp(sum, -65504.0F, 65504.0F)).Widen() : sum;
}

// Adds neighbours, level by level. The size is a power of two.
float TreeSum(std::span<float> values, bool is_half) {
  for (size_t count = values.size() / 2; count > 0; count /= 2) {
    for (size_t index = 0; index < count; ++index)
      values[index] = AddInType(values[2 * index], values[2 * index + 1], is_half);
  }
  return values[0];
}

// The same tree, over any number of values that come one at a time.
class RunningSum {
 public:
  explicit RunningSum(bool is_half) : is_half_(is_half) {}

  void Add(float value) {
    for (uint64_t carry = count_++; carry % 2 == 1; carry /= 2)
      value = AddInType(subtrees_[--depth_], value, is_half_);
    subtrees_[depth_++] = value;
  }

  float Total() const {
    float total = 0;
    for (int level = depth_; level-- > 0;) total = AddInType(subtrees_[level], total, is_half_);
    return total;
  }

 private:
  std::array<float, 64> subtrees_;
  int depth_ = 0;
  uint64_t count_ = 0;
  bool is_half_;
};

struct Extreme {
  float value = 0;
  int64_t index = -1;

  void Consider(Reduction reduction, float candidate, int64_t at) {
    const bool is_better = reduction == Reduction::kMax ? candidate > value : candidate < value;
    if (index < 0 || is_better || (std::isnan(candidate) && !std::isnan(value))) *this = {candidate, at};
  }
};

void StoreValue(uint8_t* to, float value, bool is_half) {
  is_half ? StoreUnaligned(Float16::From(value), to) : StoreUnaligned(value, to);
  if (!std::isfinite(value) && Saturates()) SaturateRun(is_half ? DType::kFloat16 : DType::kFloat32, to, 1);
}

void StoreIndex(uint8_t* to, int64_t index, int64_t size) { std::memcpy(to, &index, size); }

int64_t ResultSize(ReduceOrder order, int64_t element_size) {
  if (order == ReduceOrder::ORDER_ONLY_INDEX) return sizeof(uint32_t);
  return order == ReduceOrder::ORDER_ONLY_VALUE ? element_size : 2 * element_size;
}

void StoreExtreme(uint8_t* to, const Extreme& extreme, ReduceOrder order, int64_t size) {
  if (order == ReduceOrder::ORDER_ONLY_INDEX) return StoreIndex(to, extreme.index, sizeof(uint32_t));
  const bool index_is_first = order == ReduceOrder::ORDER_INDEX_VALUE;
  StoreValue(to + (index_is_first ? size : 0), extreme.value, size == 2);
  if (order != ReduceOrder::ORDER_ONLY_VALUE)
    StoreIndex(to + (index_is_first ? 0 : size), extreme.index, size);
}

}  // namespace

void ReduceGroups(const char* name, Reduction reduction, const Lanes& lanes, Local dst, uint32_t stride,
                  const Operand& src, int group, ReduceOrder order) {
  const Instruction instruction(name, lanes, BitsOf(src.type));
  if (instruction.repeats() == 0) return;
  const Operand in = instruction.Checked("src", src, false);
  const int64_t size = SizeOf(DTypeOf(src));
  const int64_t result_size = ResultSize(order, size);
  const int64_t repeat_size = instruction.lanes() / group * result_size;
  const int64_t last = instruction.repeats() - 1;
  const int64_t last_size = CeilDiv(instruction.Reach() - last * instruction.lanes(), group) * result_size;
  const int64_t span =
      std::max(last * stride * repeat_size + last_size, last > 0 && stride == 0 ? repeat_size : 0);
  instruction.core().CheckLocal("dst", dst, span, true, std::min(repeat_size, kBlockBytes));
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    Use& results = operation.Writes(dst, result_size);
    // Observers match results with equal shares of the source, which a mask may upset.
    bool has_equal_groups = true;
    const LaneMask model = instruction.MaskOf(0) & FirstLanes(group);
    for (int64_t repeat = 0; repeat <= last; ++repeat) {
      for (int64_t first = 0; first < instruction.lanes(); first += group) {
        const LaneMask mask = instruction.MaskOf(repeat) >> first & FirstLanes(group);
        if (mask != 0)
          results.Add(dst.data + repeat * stride * repeat_size + first / group * result_size, result_size);
        has_equal_groups = has_equal_groups && (mask == 0 || mask == model);
      }
    }
    instruction.DescribeRead(operation, "src", in, has_equal_groups);
  });
  for (int64_t repeat = 0; repeat <= last; ++repeat) {
    Floats values = LoadFloats(instruction, in, repeat);
    uint8_t* out = dst.data + repeat * stride * repeat_size;
    for (int64_t first = 0; first < instruction.lanes(); first += group, out += result_size) {
      const LaneMask mask = instruction.MaskOf(repeat) >> first & FirstLanes(group);
      if (mask == 0) continue;
      if (reduction == Reduction::kSum) {
        StoreValue(out, TreeSum(std::span(values).subspan(first, group), size == 2), size == 2);
        continue;
      }
      Extreme extreme;
      for (int64_t lane = 0; lane < group; ++lane) {
        if (HasLane(mask, lane)) extreme.Consider(reduction, values[first + lane], lane);
      }
      StoreExtreme(out, extreme, order, size);
    }
  }
}

void ReduceAll(const char* name, Reduction reduction, const Lanes& lanes, Local dst, const Operand& src,
               bool with_index) {
  const Instruction instruction(name, lanes, BitsOf(src.type));
  if (instruction.repeats() == 0) return;
  const Operand in = instruction.Checked("src", src, false);
  const int64_t size = SizeOf(DTypeOf(src));
  const ReduceOrder order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
  instruction.core().CheckLocal("dst", dst, ResultSize(order, size), true, ResultSize(order, size));
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.Writes(dst, ResultSize(order, size)).Add(dst.data, ResultSize(order, size));
    instruction.DescribeRead(operation, "src", in, true);
  });
  RunningSum sum(size == 2);
  Extreme extreme;
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    Floats values = LoadFloats(instruction, in, repeat);
    if (reduction == Reduction::kSum) {
      sum.Add(TreeSum(std::span(values).first(instruction.lanes()), size == 2));
      continue;
    }
    LaneMask mask = instruction.MaskOf(repeat);
    for (int64_t lane = 0; mask != 0; ++lane, mask >>= 1) {
      if (HasLane(mask, 0)) extreme.Consider(reduction, values[lane], repeat * instruction.lanes() + lane);
    }
  }
  if (reduction != Reduction::kSum) return StoreExtreme(dst.data, extreme, order, size);
  instruction.core().state.accumulator = sum.Total();
  StoreValue(dst.data, sum.Total(), size == 2);
}

void SumLines(const char* name, Local dst, const Operand& src, uint32_t count, uint32_t length,
              uint32_t line_step, uint32_t element_step) {
  Core& core = Core::Executing(name);
  if (count == 0) return;
  const int64_t size = SizeOf(DTypeOf(src));
  const auto position = [&](uint64_t line, uint64_t index) {
    return std::min<uint64_t>(line * line_step + index * element_step, UINT32_MAX) * size;
  };
  core.CheckLocal("dst", dst, count * size, true);
  core.CheckLocal("src", src.local, length > 0 ? position(count - 1, length - 1) + size : 0, false);
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.Writes(dst, size).Add(dst.data, count * size);
    const bool by_rows = element_step == 1;
    operation.Reads("src", src.local, by_rows, size)
        .AddRows(src.local.data, by_rows ? count : length, (by_rows ? length : count) * size,
                 (by_rows ? line_step : element_step) * size);
  });
  for (uint64_t line = 0; line < count; ++line) {
    RunningSum sum(size == 2);
    for (uint64_t index = 0; index < length; ++index) {
      const uint8_t* element = src.local.data + position(line, index);
      sum.Add(size == 2 ? LoadUnaligned<Float16>(element).Widen() : LoadUnaligned<float>(element));
    }
    StoreValue(dst.data + line * size, sum.Total(), size == 2);
  }
}

}  // namespace foothill::abi
