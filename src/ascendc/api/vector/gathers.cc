// libascendcl: instructions that move elements or blocks by a tensor of offsets.
#include <cstring>

#include "ascendc/api/vector/instruction.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

// The places that a tensor of byte offsets picks, from a start in the Unified Buffer. Each has `size` bytes.
class PickedPlaces {
 public:
  PickedPlaces(Core& core, const char* role, Local start, Local offsets, int64_t count, uint32_t base,
               int64_t size)
      : core_(core), start_(start), offsets_(offsets), base_(base), size_(size) {
    core.CheckLocal(role, start, 0, false);
    core.CheckLocal("the offset tensor", offsets, count * sizeof(uint32_t), false);
    room_ = core.unified_buffer().data() + core.unified_buffer().size() - start.data;
  }

  int64_t OffsetOf(int64_t index) const {
    return base_ + LoadUnaligned<uint32_t>(offsets_.data + index * sizeof(uint32_t));
  }

  uint8_t* Checked(int64_t index) const {
    const int64_t offset = OffsetOf(index);
    if (offset + size_ > room_)
      core_.Fault(Mistake::kLocalOverflow, "offset {}, {} bytes, is out of range of the Unified Buffer",
                  index, offset);
    if ((offset & (size_ - 1)) != 0)
      core_.Fault(Mistake::kMisaligned,
                  "offset {} is misaligned: offsets count bytes, and {} is no multiple of {}", index, offset,
                  size_);
    return start_.data + offset;
  }

  // Adds the places to `picked`, and their offsets as a new use.
  void Describe(Operation& operation, Use& picked, int64_t count, FunctionRef<bool(int64_t)> is_on) const {
    Use& steering = operation.Reads("the offset tensor", offsets_, false);
    steering.steers = true;
    for (int64_t index = 0; index < count; ++index) {
      if (!is_on(index)) continue;
      steering.Add(offsets_.data + index * sizeof(uint32_t), sizeof(uint32_t));
      if (OffsetOf(index) + size_ <= room_) picked.Add(start_.data + OffsetOf(index), size_);
    }
  }

 private:
  Core& core_;
  Local start_;
  Local offsets_;
  int64_t base_;
  int64_t size_;
  int64_t room_;
};

bool IsLaneOn(const Instruction& instruction, int64_t index) {
  return HasLane(instruction.MaskOf(index / instruction.lanes()), index % instruction.lanes());
}

}  // namespace

void Gather(const Lanes& lanes, const Operand& dst, Local src, Local offsets, uint32_t base) {
  const Instruction instruction("Gather", lanes, BitsOf(dst.type));
  if (instruction.repeats() == 0) return;
  const Operand out = instruction.Checked("dst", dst, true);
  const int64_t size = SizeOf(DTypeOf(dst));
  const PickedPlaces places(instruction.core(), "src", src, offsets, instruction.Reach(), base, size);
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    instruction.DescribeWrite(operation, out);
    places.Describe(operation, operation.Reads("src", src, true, size), instruction.Reach(),
                    [&](int64_t index) { return IsLaneOn(instruction, index); });
  });
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    Register values{};
    for (int64_t lane = 0; lane < instruction.lanes(); ++lane) {
      if (HasLane(instruction.MaskOf(repeat), lane))
        MoveElement(values.bytes + lane * size, places.Checked(repeat * instruction.lanes() + lane), size);
    }
    instruction.Store(out, repeat, values);
  }
}

// Of equal offsets the last wins.
void Scatter(const Lanes& lanes, Local dst, const Operand& src, Local offsets, uint32_t base) {
  const Instruction instruction("Scatter", lanes, BitsOf(src.type));
  if (instruction.repeats() == 0) return;
  Core& core = instruction.core();
  const Operand in = instruction.Checked("src", src, false);
  const int64_t size = SizeOf(DTypeOf(src));
  const PickedPlaces places(core, "dst", dst, offsets, instruction.Reach(), base, size);
  core.PublishOperation(Pipe::kVector, [&](Operation& operation) {
    places.Describe(operation, operation.Writes(dst, size), instruction.Reach(),
                    [&](int64_t index) { return IsLaneOn(instruction, index); });
    instruction.DescribeRead(operation, "src", in, true);
  });
  for (int64_t repeat = 0; repeat < instruction.repeats(); ++repeat) {
    Register values;
    instruction.Load(in, repeat, values);
    for (int64_t lane = 0; lane < instruction.lanes(); ++lane) {
      if (!HasLane(instruction.MaskOf(repeat), lane)) continue;
      uint8_t* const to = places.Checked(repeat * instruction.lanes() + lane);
      core.CheckLocal("dst", dst, to + size - dst.data, true);
      MoveElement(to, values.bytes + lane * size, size);
    }
  }
}

void GatherBlocks(const Operand& dst, Local src, Local offsets, int64_t repeats) {
  constexpr int64_t kBlocks = kRepeatBytes / kBlockBytes;
  const Instruction instruction("Gatherb", {Lanes::Form::kUnmasked, 0, 0, repeats}, BitsOf(dst.type));
  if (repeats == 0) return;
  const Operand out = instruction.Checked("dst", dst, true);
  const PickedPlaces places(instruction.core(), "src", src, offsets, repeats * kBlocks, 0, kBlockBytes);
  instruction.core().PublishOperation(Pipe::kVector, [&](Operation& operation) {
    instruction.DescribeWrite(operation, out);
    places.Describe(operation, operation.Reads("src", src, true), repeats * kBlocks,
                    [](int64_t /*index*/) { return true; });
  });
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    Register values;
    for (int64_t block = 0; block < kBlocks; ++block)
      std::memcpy(values.bytes + block * kBlockBytes, places.Checked(repeat * kBlocks + block), kBlockBytes);
    instruction.Store(out, repeat, values);
  }
}

}  // namespace foothill::abi
