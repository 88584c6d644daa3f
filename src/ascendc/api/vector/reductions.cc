// libascendcl: the reductions. include/foothill/ascendc/reduce.h states their rules.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "ascendc/api/vector/instruction.h"
#include "compute/reduce/pairwise_kernels.h"

namespace foothill::abi {

using namespace ascendc;
using AscendC::ReduceOrder;

namespace {

float AddInType(float a, float b, bool is_half) {
  const float sum = a + b;
  return is_half && std::isfinite(sum) ? Float16::From(std::clamp(sum, -65504.0F, 65504.0F)).Widen() : sum;
}

// Adds neighbours, level by level, of any number of values that come one at a time.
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

// So many lanes are loaded at a time.
constexpr int64_t kBatchLanes = 2048;

// Reduces the groups of some repeats of a source at a time. Lanes that are off change no result.
class Reducer {
 public:
  Reducer(const Instruction& instruction, Reduction reduction, const Operand& src)
      : instruction_(instruction), src_(src) {
    const compute::PairwiseKernels& kernels = compute::ActivePairwiseKernels();
    if (reduction == Reduction::kSum) {
      combine_ = src.type == Type::kHalf ? kernels.half_sum : kernels.sum;
    } else {
      combine_ = reduction == Reduction::kMax ? kernels.max : kernels.min;
      filler_ = reduction == Reduction::kMax ? -INFINITY : INFINITY;
    }
  }

  // Gives a result for each `group` lanes, valid until the next call.
  const float* Reduce(int64_t repeat, int64_t count, int64_t group) {
    instruction_.core().state.read_ahead.Step(count * kRepeatBytes / 2);
    first_repeat_ = repeat;
    values_ = instruction_.LoadFloats(src_, repeat, count, loaded_.data(), filler_);
    combine_(results_.data(), values_, count * instruction_.lanes() / group, group);
    return results_.data();
  }

  float Combined(float first, float second) const {
    std::array pair = {first, second};
    combine_(pair.data(), pair.data(), 1, 2);
    return pair[0];
  }

  // The first lane that is on and has this extreme, from lane `first` of the loaded ones on.
  int64_t Find(float extreme, int64_t first) const {
    for (int64_t at = first;; ++at) {
      if (!AreSame(values_[at], extreme)) continue;
      const int64_t lanes = instruction_.lanes();
      if (HasLane(instruction_.MaskOf(first_repeat_ + at / lanes), at % lanes)) return at;
    }
  }

  static bool AreSame(float a, float b) { return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b); }

 private:
  const Instruction& instruction_;
  const Operand& src_;
  compute::PairwiseLoop combine_;
  float filler_ = 0;
  int64_t first_repeat_ = 0;
  const float* values_ = nullptr;
  std::array<float, kBatchLanes> loaded_;
  std::array<float, kBatchLanes / 2> results_;
};

struct Extreme {
  float value = 0;
  int64_t index = 0;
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
  // A repeat sees what those before it wrote, if that is ahead of what they read.
  const bool feeds_itself = dst.data + span > in.local.data && dst.data < in.local.end;
  const int64_t batch = feeds_itself ? 1 : kBatchLanes / instruction.lanes();
  const int64_t groups = instruction.lanes() / group;
  Reducer reducer(instruction, reduction, in);
  for (int64_t first = 0; first <= last; first += batch) {
    const int64_t count = std::min(batch, last + 1 - first);
    const float* results = reducer.Reduce(first, count, group);
    for (int64_t repeat = 0; repeat < count; ++repeat) {
      uint8_t* out = dst.data + (first + repeat) * stride * repeat_size;
      for (int64_t index = 0; index < groups; ++index, out += result_size, ++results) {
        if ((instruction.MaskOf(first + repeat) >> index * group & FirstLanes(group)) == 0) continue;
        const int64_t lane = (repeat * groups + index) * group;
        const bool has_index = order != ReduceOrder::ORDER_ONLY_VALUE;
        StoreExtreme(out, {*results, has_index ? reducer.Find(*results, lane) - lane : 0}, order, size);
      }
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
  Reducer reducer(instruction, reduction, in);
  const int64_t batch = kBatchLanes / instruction.lanes();
  for (int64_t first = 0; first < instruction.repeats(); first += batch) {
    const auto count =
        static_cast<int64_t>(std::bit_ceil<uint64_t>(std::min(batch, instruction.repeats() - first)));
    const float result = *reducer.Reduce(first, count, count * instruction.lanes());
    if (reduction == Reduction::kSum) {
      sum.Add(result);
    } else if (first == 0 || !Reducer::AreSame(reducer.Combined(extreme.value, result), extreme.value)) {
      extreme = {result, with_index ? first * instruction.lanes() + reducer.Find(result, 0) : 0};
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
