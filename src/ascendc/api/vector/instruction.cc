#include "ascendc/api/vector/instruction.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace foothill::ascendc {
namespace {

using Form = abi::Lanes::Form;
constexpr int64_t kBlockBits = 8 * kBlockBytes;

int64_t LaneCountOf(LaneMask mask) {
  const auto high = static_cast<uint64_t>(mask >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<uint64_t>(mask));
}

int64_t CountOfLanesOn(LaneMask mask) {
  return std::popcount(static_cast<uint64_t>(mask)) + std::popcount(static_cast<uint64_t>(mask >> 64));
}

uint8_t* BlockOf(const abi::Operand& operand, int64_t repeat, int64_t block) {
  return operand.local.data + (repeat * operand.repeat_stride + block * operand.block_stride) * kBlockBytes;
}

}  // namespace

void SetMaskLength(Core& core, uint64_t length) {
  if (core.state.mask_is_count) {
    core.state.mask = {length, 0};
    return;
  }
  if (length > kMaxLanes)
    core.Fault("mask is {}, which is out of range: a repeat has at most {} lanes",
               static_cast<int64_t>(length), kMaxLanes);
  const LaneMask mask = FirstLanes(static_cast<int64_t>(length));
  core.state.mask = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64)};
}

void CheckDense(Core& core, std::initializer_list<DenseOperand> results,
                std::initializer_list<DenseOperand> sources) {
  const auto check = [&](const DenseOperand& each, bool writes) {
    if (each.size != 0) core.CheckLocal(each.role, each.place, each.size, writes, each.alignment);
  };
  for (const DenseOperand& result : results) check(result, true);
  for (const DenseOperand& source : sources) check(source, false);
  for (const DenseOperand& result : results) {
    core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
      operation.is_second_result = &result != results.begin();
      operation.Writes(result.place, std::max<int64_t>(result.element_size, 1))
          .Add(result.place.data, result.size);
      for (const DenseOperand& source : sources)
        operation.Reads(source.role, source.place, result.element_size > 0 && source.element_size > 0)
            .Add(source.place.data, source.size);
    });
  }
}

// As on a device, a call leaves its mask in the core, and the count form leaves a full one.
Instruction::Instruction(const char* name, const abi::Lanes& lanes, int64_t widest_bits)
    : core_(Core::Executing(name)),
      lanes_(std::min<int64_t>(8 * kRepeatBytes / widest_bits, kMaxLanes)),
      repeats_(lanes.repeats),
      is_count_form_(lanes.form == Form::kCount) {
  mask_ = last_mask_ = FirstLanes(lanes_);
  if (lanes.form == Form::kUnmasked) return;
  CoreState& state = core_.state;
  if (lanes.form == Form::kLength) SetMaskLength(core_, lanes.low);
  if (lanes.form == Form::kBits) state.mask = {lanes.low, lanes.high};
  if (is_count_form_) {
    state.mask = {UINT64_MAX, UINT64_MAX};
    state.mask_is_count = false;
  }
  if (is_count_form_ || state.mask_is_count) {
    const auto count = static_cast<int64_t>(is_count_form_ ? lanes.low : state.mask[0]);
    if (count < 0 || count > INT32_MAX) core_.Fault("the count is {}, which is out of range", count);
    repeats_ = CeilDiv(count, lanes_);
    last_mask_ = FirstLanes(std::max<int64_t>(count - (repeats_ - 1) * lanes_, 0));
    return;
  }
  if (repeats_ < 0) core_.Fault("the number of repeats is {}, which is out of range", repeats_);
  mask_ = last_mask_ = (LaneMask{state.mask[1]} << 64 | state.mask[0]) & FirstLanes(lanes_);
  if (mask_ == 0) repeats_ = 0;
}

int64_t Instruction::Reach() const {
  return repeats_ == 0 ? 0 : (repeats_ - 1) * lanes_ + LaneCountOf(last_mask_);
}

int64_t Instruction::SpanOf(const abi::Operand& operand, int64_t repeat) const {
  const int64_t bits = LaneCountOf(MaskOf(repeat)) * BitsOf(operand.type);
  return (repeat * operand.repeat_stride + (bits - 1) / kBlockBits * operand.block_stride + 1) * kBlockBytes;
}

abi::Operand Instruction::Checked(const char* role, abi::Operand operand, bool writes) const {
  if (operand.scalar != nullptr || repeats_ == 0) return operand;
  if (is_count_form_)
    operand.repeat_stride = static_cast<uint32_t>(lanes_ * BitsOf(operand.type) / kBlockBits);
  // The last repeat may be short, and then the one before may reach further.
  core_.CheckLocal(
      role, operand.local,
      std::max(SpanOf(operand, repeats_ - 1), SpanOf(operand, std::max<int64_t>(repeats_ - 2, 0))), writes);
  return operand;
}

void Instruction::Load(const abi::Operand& operand, int64_t repeat, Register& to) const {
  const int64_t bits = BitsOf(operand.type);
  if (operand.scalar != nullptr) {
    for (int64_t lane = 0; lane < lanes_; ++lane)
      std::memcpy(to.bytes + lane * bits / 8, operand.scalar, bits / 8);
    return;
  }
  const int64_t blocks = CeilDiv(LaneCountOf(MaskOf(repeat)) * bits, kBlockBits);
  for (int64_t block = 0; block < blocks; ++block)
    std::memcpy(to.bytes + block * kBlockBytes, BlockOf(operand, repeat, block), kBlockBytes);
  std::fill(to.bytes + blocks * kBlockBytes, std::end(to.bytes), 0);
}

void Instruction::Store(const abi::Operand& operand, int64_t repeat, Register& from) const {
  if (saturates_) SaturateRun(DTypeOf(operand), from.bytes, lanes_);
  const int64_t bits = BitsOf(operand.type);
  const int64_t per_block = kBlockBits / bits;
  LaneMask rest = MaskOf(repeat);
  for (int64_t block = 0; rest != 0; ++block, rest >>= per_block) {
    uint8_t* to = BlockOf(operand, repeat, block);
    const uint8_t* values = from.bytes + block * kBlockBytes;
    if ((~rest & FirstLanes(per_block)) == 0) {
      std::memcpy(to, values, kBlockBytes);
      continue;
    }
    for (int64_t lane = 0; lane < per_block; ++lane) {
      if (!HasLane(rest, lane)) continue;
      const int64_t at = lane * bits / 8;
      const int nibble = lane % 2 == 0 ? 0x0F : 0xF0;
      if (bits == 4) to[at] = static_cast<uint8_t>((to[at] & ~nibble) | (values[at] & nibble));
      std::memcpy(to + at, values + at, bits / 8);
    }
  }
}

bool Instruction::IsDense(const abi::Operand& operand) const {
  return operand.scalar != nullptr ||
         (operand.type != abi::Type::kInt4 && operand.block_stride == 1 &&
          (repeats_ == 1 || operand.repeat_stride * kBlockBits == lanes_ * BitsOf(operand.type)));
}

inline bool Instruction::HasNoGaps() const {
  return (last_mask_ & (last_mask_ + 1)) == 0 && (repeats_ == 1 || mask_ == FirstLanes(lanes_));
}

void Instruction::AddLanes(Operation& operation, Use& use, const abi::Operand& operand) const {
  if (repeats_ == 0) return;
  const int64_t bits = BitsOf(operand.type);
  operation.lanes = {repeats_, lanes_, (repeats_ - 1) * CountOfLanesOn(mask_) + CountOfLanesOn(last_mask_)};
  use.strides = {operand.local.data, CeilDiv(LaneCountOf(MaskOf(0)) * bits, kBlockBits), operand.block_stride,
                 operand.repeat_stride};
  if (IsDense(operand) && HasNoGaps()) {
    use.Add(operand.local.data, Reach() * bits / 8);
    return;
  }
  const int64_t per_block = kBlockBits / bits;
  for (int64_t repeat = 0; repeat < repeats_; ++repeat) {
    LaneMask rest = MaskOf(repeat);
    for (int64_t block = 0; rest != 0; ++block, rest >>= per_block) {
      for (auto on = static_cast<uint64_t>(rest & FirstLanes(per_block)); on != 0;) {
        const int first = std::countr_zero(on);
        const int end = first + std::countr_one(on >> first);
        use.Add(BlockOf(operand, repeat, block) + first * bits / 8,
                CeilDiv(end * bits, 8) - first * bits / 8);
        on &= ~static_cast<uint64_t>(FirstLanes(end));
      }
    }
  }
}

void Instruction::DescribeWrite(Operation& operation, const abi::Operand& dst) const {
  AddLanes(operation, operation.Writes(dst.local, CeilDiv(BitsOf(dst.type), 8)), dst);
}

void Instruction::DescribeRead(Operation& operation, const char* role, const abi::Operand& source,
                               bool feeds_result) const {
  if (source.scalar == nullptr)
    AddLanes(operation, operation.Reads(role, source.local, feeds_result, CeilDiv(BitsOf(source.type), 8)),
             source);
}

void Instruction::Map(const abi::Operand& dst, const abi::Operand& first, const abi::Operand* second,
                      Compute compute, bool sources_feed_result) const {
  if (repeats_ == 0) return;
  const abi::Operand out = Checked("dst", dst, true);
  const size_t source_count = second != nullptr ? 2 : 1;
  const bool has_two_tensors = second != nullptr && second->scalar == nullptr;
  const std::array sources = {Checked(has_two_tensors ? "src0" : "src", first, false),
                              second != nullptr ? Checked("src1", *second, false) : abi::Operand{}};
  core_.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    operation.is_lanewise = true;
    DescribeWrite(operation, out);
    DescribeRead(operation, has_two_tensors ? "src0" : "src", sources[0], sources_feed_result);
    if (has_two_tensors) DescribeRead(operation, "src1", sources[1], sources_feed_result);
  });
  const int64_t count = Reach();
  const auto bytes_of = [&](const abi::Operand& operand) {
    return ByteRange::Of(operand.local.data, count * BitsOf(operand.type) / 8);
  };
  bool is_one_run = IsDense(out) && HasNoGaps();
  Sources in{};
  Repeats repeats{};
  for (size_t index = 0; index < source_count; ++index) {
    const abi::Operand& source = sources[index];
    repeats[index] = source.scalar != nullptr;
    in[index] = repeats[index] ? static_cast<const uint8_t*>(source.scalar) : source.local.data;
    const bool is_in_place = source.local.data == out.local.data && BitsOf(source.type) == BitsOf(out.type);
    is_one_run = is_one_run && IsDense(source) &&
                 (repeats[index] || is_in_place || !bytes_of(source).Intersects(bytes_of(out)));
  }
  if (is_one_run) {
    ReadAhead& ahead = core_.state.read_ahead;
    const int64_t size = BitsOf(out.type) / 8;
    int64_t done = 0;
    for (const int64_t piece = ReadAhead::kPiece / size; done + piece < count && ahead.HasWork();
         done += piece) {
      ahead.Step();
      compute(out.local.data + done * size, in, repeats, piece);
      for (size_t index = 0; index < source_count; ++index)
        in[index] += repeats[index] ? 0 : piece * BitsOf(sources[index].type) / 8;
    }
    compute(out.local.data + done * size, in, repeats, count - done);
    if (saturates_) SaturateRun(DTypeOf(out), out.local.data, count);
    return;
  }
  std::array<Register, 3> registers;
  for (int64_t repeat = 0; repeat < repeats_; ++repeat) {
    for (size_t index = 0; index < source_count; ++index) {
      if (repeats[index]) continue;
      Load(sources[index], repeat, registers[index]);
      in[index] = registers[index].bytes;
    }
    compute(registers[2].bytes, in, repeats, lanes_);
    Store(out, repeat, registers[2]);
  }
}

const float* Instruction::LoadFloats(const abi::Operand& src, int64_t repeat, int64_t count, float* buffer,
                                     float filler) const {
  if (src.scalar != nullptr)
    return std::fill_n(buffer, count * lanes_, Scalar(src.scalar, DTypeOf(src)).As<float>()), buffer;
  if (IsDense(src) && HasNoGaps()) {
    const int64_t reach = std::min(count * lanes_, Reach() - repeat * lanes_);
    if (src.type == abi::Type::kFloat && reach == count * lanes_)
      return reinterpret_cast<const float*>(BlockOf(src, repeat, 0));
    ConvertRun(DType::kFloat32, buffer, DTypeOf(src), BlockOf(src, repeat, 0), reach);
    std::fill(buffer + reach, buffer + count * lanes_, filler);
    return buffer;
  }
  for (float* values = buffer; count > 0; --count, ++repeat, values += lanes_) {
    Register raw{};
    const LaneMask mask = repeat < repeats_ ? MaskOf(repeat) : 0;
    if (mask != 0) Load(src, repeat, raw);
    ConvertRun(DType::kFloat32, values, DTypeOf(src), raw.bytes, lanes_);
    for (int64_t lane = 0; mask != FirstLanes(lanes_) && lane < lanes_; ++lane) {
      if (!HasLane(mask, lane)) values[lane] = filler;
    }
  }
  return buffer;
}

Floats LoadFloats(const Instruction& instruction, const abi::Operand& src, int64_t repeat) {
  Floats values;
  const float* loaded = instruction.LoadFloats(src, repeat, 1, values.data(), 0);
  if (loaded != values.data()) std::copy_n(loaded, instruction.lanes(), values.data());
  return values;
}

}  // namespace foothill::ascendc
