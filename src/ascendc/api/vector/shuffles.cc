// libascendcl: instructions that compare, choose or move elements.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "ascendc/api/vector/instruction.h"

namespace foothill::abi {

using namespace ascendc;
using AscendC::CMPMODE;

namespace {

// Every compared type converts to double exactly.
using Doubles = std::array<double, kMaxLanes>;

Doubles LoadDoubles(const Instruction& instruction, const Operand& operand, int64_t repeat) {
  Register raw;
  instruction.Load(operand, repeat, raw);
  Doubles values;
  ConvertRun(DType::kFloat64, values.data(), DTypeOf(operand), raw.bytes, instruction.lanes());
  return values;
}

template <class Relation>
LaneMask LanesWhere(const Doubles& a, const Doubles& b, int64_t lanes, Relation holds) {
  std::array<uint64_t, 2> words{};
  for (int64_t lane = 0; lane < lanes; ++lane)
    words[lane / 64] |= uint64_t{holds(a[lane], b[lane])} << (lane % 64);
  return static_cast<LaneMask>(words[1]) << 64 | words[0];
}

LaneMask Compared(const Doubles& a, const Doubles& b, int64_t lanes, CMPMODE mode) {
  switch (mode) {
    case CMPMODE::LT:
      return LanesWhere(a, b, lanes, std::less());
    case CMPMODE::GT:
      return LanesWhere(a, b, lanes, std::greater());
    case CMPMODE::LE:
      return LanesWhere(a, b, lanes, std::less_equal());
    case CMPMODE::GE:
      return LanesWhere(a, b, lanes, std::greater_equal());
    case CMPMODE::EQ:
      return LanesWhere(a, b, lanes, std::equal_to());
    default:
      return LanesWhere(a, b, lanes, std::not_equal_to());
  }
}

bool HasBit(const uint8_t* bits, uint64_t index) { return (bits[index / 8] >> (index % 8) & 1) != 0; }

}  // namespace

void Compare(const char* name, const Lanes& lanes, Local bits, const Operand& first, const Operand& second,
             CMPMODE mode) {
  const Instruction instruction(name, lanes, BitsOf(first.type));
  if (mode > CMPMODE::NE) instruction.core().Fault("the mode is {}, which is no CMPMODE", mode);
  static constexpr std::string_view kModes[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
  const auto count = lanes.form == Lanes::Form::kCount ? std::optional<int64_t>(lanes.low) : std::nullopt;
  instruction.core().Publish(
      &BlockObserver::OnInstruction,
      TypedInstruction{name, {}, DTypeOf(first), kModes[static_cast<int>(mode)], count});
  if (instruction.repeats() == 0) return;
  instruction.core().CheckLocal("dst", bits, CeilDiv(instruction.Reach(), 8), true);
  const Operand a = instruction.Checked("src0", first, false);
  const Operand b = instruction.Checked("src1", second, false);
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.Writes(bits).Add(bits.data, CeilDiv(instruction.Reach(), 8));
    instruction.DescribeRead(operation, "src0", a, false);
    instruction.DescribeRead(operation, "src1", b, false);
  });
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    LaneMask result = Compared(LoadDoubles(instruction, a, repeat), LoadDoubles(instruction, b, repeat),
                               instruction.lanes(), mode);
    uint8_t* out = bits.data + repeat * instruction.lanes() / 8;
    for (LaneMask mask = instruction.MaskOf(repeat); mask != 0; mask >>= 8, result >>= 8, ++out) {
      *out = static_cast<uint8_t>((*out & ~mask) | (result & mask));
    }
  }
}

void Select(const Lanes& lanes, const Operand& dst, Local bits, bool reuses_bits, const Operand& first,
            const Operand& second) {
  const Instruction instruction("Select", lanes, BitsOf(dst.type));
  instruction.core().Publish(&BlockObserver::OnInstruction, TypedInstruction{"Select", DTypeOf(dst)});
  if (instruction.repeats() == 0) return;
  const int64_t reach =
      reuses_bits ? std::min(instruction.Reach(), instruction.lanes()) : instruction.Reach();
  instruction.core().CheckLocal("the bit tensor", bits, CeilDiv(reach, 8), false);
  const Operand out = instruction.Checked("dst", dst, true);
  const Operand a = instruction.Checked("src0", first, false);
  const Operand b = instruction.Checked("src1", second, false);
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.is_lanewise = true;
    instruction.DescribeWrite(operation, out);
    operation.Reads("the bit tensor", bits, false).Add(bits.data, CeilDiv(reach, 8));
    instruction.DescribeRead(operation, "src0", a, false);
    instruction.DescribeRead(operation, "src1", b, false);
  });
  const int64_t size = SizeOf(DTypeOf(dst));
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    std::array<Register, 2> choices;  // by bit
    instruction.Load(b, repeat, choices[0]);
    instruction.Load(a, repeat, choices[1]);
    const int64_t first_bit = reuses_bits ? 0 : repeat * instruction.lanes();
    for (int64_t lane = 0; lane < std::min(instruction.lanes(), reach - first_bit); ++lane) {
      MoveElement(choices[0].bytes + lane * size,
                  choices[HasBit(bits.data, first_bit + lane) ? 1 : 0].bytes + lane * size, size);
    }
    instruction.Store(out, repeat, choices[0]);
  }
}

uint64_t GatherMask(Local dst, const Operand& src, const Operand* pattern, uint8_t built_in, uint64_t count,
                    int64_t repeats) {
  // The built-in patterns, as the bits of any 8 elements.
  constexpr uint8_t kPatterns[] = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
  Core& core = Core::Executing("GatherMask");
  if (pattern == nullptr && (built_in < 1 || built_in > 7))
    core.Fault("the pattern is {}, which is out of range of 1 to 7", built_in);
  if (count == 0 || repeats == 0) return 0;
  const int64_t size = SizeOf(DTypeOf(src));
  const auto position = [&](uint64_t repeat, uint64_t index) {
    return (repeat * src.repeat_stride + index * size / kBlockBytes * src.block_stride) * kBlockBytes +
           index * size % kBlockBytes;
  };
  const uint64_t pattern_step = pattern != nullptr ? pattern->repeat_stride * kBlockBytes : 0;
  core.CheckLocal("dst", dst, 0, true);
  core.CheckLocal("src", src.local, RoundUp(position(repeats - 1, count - 1) + 1, kBlockBytes), false);
  if (pattern != nullptr)
    core.CheckLocal("the pattern", pattern->local, (repeats - 1) * pattern_step + CeilDiv(count, 8), false);
  const auto for_each_chosen = [&](const auto& visit) {
    uint64_t packed = 0;
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
      for (uint64_t index = 0; index < count; ++index) {
        if (!(pattern != nullptr ? HasBit(pattern->local.data + repeat * pattern_step, index)
                                 : HasBit(&kPatterns[built_in], index % 8)))
          continue;
        if (dst.data + (packed + 1) * size > dst.end) core.CheckLocal("dst", dst, (packed + 1) * size, true);
        visit(dst.data + packed++ * size, src.local.data + position(repeat, index));
      }
    }
    return packed;
  };
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    Use& results = operation.Writes(dst, size);
    Use& chosen = operation.Reads("src", src.local, true, size);
    for_each_chosen([&](const uint8_t* to, const uint8_t* from) {
      results.Add(to, size);
      chosen.Add(from, size);
    });
    if (pattern != nullptr)
      operation.Reads("the pattern", pattern->local, false)
          .AddRows(pattern->local.data, repeats, CeilDiv(count, 8), pattern_step);
  });
  return for_each_chosen([&](uint8_t* to, const uint8_t* from) { MoveElement(to, from, size); });
}

void SpreadToBlocks(const Operand& dst, Local src, int64_t repeats) {
  const Instruction instruction("Brcb", {Lanes::Form::kUnmasked, 0, 0, repeats}, BitsOf(dst.type));
  const int64_t size = SizeOf(DTypeOf(dst));
  const Operand out = instruction.Checked("dst", dst, true);
  instruction.core().CheckLocal("src", src, instruction.repeats() * 8 * size, false);
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    instruction.DescribeWrite(operation, out);
    operation.Reads("src", src, true, size).Add(src.data, instruction.repeats() * 8 * size);
  });
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    Register values;
    for (int64_t at = 0; at < kRepeatBytes; at += size)
      MoveElement(values.bytes + at, src.data + (repeat * 8 + at / kBlockBytes) * size, size);
    instruction.Store(out, repeat, values);
  }
}

void Broadcast(Local dst, Local src, uint32_t element_size, int rank, int axis, const uint32_t* dst_shape,
               const uint32_t* src_shape) {
  Core& core = Core::Executing("BroadCast");
  for (int each = 0; each < rank; ++each) {
    if (src_shape[each] != dst_shape[each] && (each != axis || src_shape[each] != 1)) {
      core.Fault("on axis {} src has extent {} and dst {}; only an extent of 1 on axis {} can grow", each,
                 src_shape[each], dst_shape[each], axis);
    }
  }
  const auto extents = [&](const uint32_t* shape) {
    return std::pair<uint64_t, uint64_t>(rank == 2 ? shape[0] : 1, shape[rank - 1]);
  };
  const auto [rows, cols] = extents(dst_shape);
  const auto [src_rows, src_cols] = extents(src_shape);
  core.CheckLocal("dst", dst, std::min<uint64_t>(rows * cols, UINT32_MAX) * element_size, true);
  core.CheckLocal("src", src, src_rows * src_cols * element_size, false);
  core.PublishOperation(Pipe::kVector,
                        [&, count = rows * cols, from = std::pair(src_rows, src_cols)](Operation& operation) {
                          operation.Writes(dst, element_size).Add(dst.data, count * element_size);
                          operation.Reads("src", src, from.second == 1, element_size)
                              .Add(src.data, from.first * from.second * element_size);
                        });
  // Backwards, so that dst may start where src does.
  for (uint64_t row = cols > 0 ? rows : 0; row-- > 0;) {
    uint8_t* to = dst.data + row * cols * element_size;
    const uint8_t* from = src.data + (src_rows == 1 ? 0 : row) * src_cols * element_size;
    for (uint64_t col = cols; col > 0; col -= src_cols)
      std::memmove(to + (col - src_cols) * element_size, from, src_cols * element_size);
  }
}

}  // namespace foothill::abi
