// libascendcl: DataCopy and its relatives.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "ascendc/api/vector/instruction.h"
#include "base/debug/sanitizers.h"
#include "base/system/process.h"

namespace foothill::abi {

using ascendc::CombineAtomically;
using ascendc::Core;
using ascendc::kBlockBytes;
using ascendc::LocalMemory;
using ascendc::Operation;
using ascendc::Pipe;

namespace {

constexpr uint64_t kMaxRows = 4095;
constexpr uint64_t kShortRow = 1024;

// Where the rows lie on one side of a copy.
struct Side {
  Side(const Rows& rows, uint64_t row_size, uint64_t gap)
      : pitch(row_size + gap), span((rows.count - 1) * pitch + row_size) {}
  uint64_t pitch;
  uint64_t span;
};

bool HasWork(Core& core, const Rows& rows) {
  if (rows.count > kMaxRows) core.Fault("blockCount is {}, but can be at most {}", rows.count, kMaxRows);
  return rows.count > 0 && rows.size > 0;
}

// Of a copy to or from global memory. Null if this core leaves it out.
const LocalMemory* MemoryOnTheWay(Core& core, const char* role, Local place) {
  const LocalMemory& unified = core.memories()[Memory::kUnified];
  if (!core.is_cube() && unified.AddressOf(place.end) <= unified.bytes.size()) return &unified;
  const LocalMemory& memory = core.MemoryOf(role, place, {Memory::kUnified, Memory::kL1});
  return core.Skips(memory.kind) ? nullptr : &memory;
}

void Repeat(uint8_t* target, uint64_t size, const void* value, uint32_t value_size) {
  for (uint64_t at = 0; at + value_size <= size; at += value_size)
    std::memcpy(target + at, value, value_size);
}

void MoveRow(uint8_t* target, const uint8_t* source, uint64_t size, bool bypass_cache, uint8_t far_operands) {
  compute::CopyBytes(reinterpret_cast<std::byte*>(target), reinterpret_cast<const std::byte*>(source),
                     static_cast<int64_t>(size), bypass_cache, far_operands);
}

// Its pieces end with cache lines of the target.
void MoveRowOut(Core& core, uint8_t* target, const uint8_t* source, uint64_t size, bool bypass_cache) {
  constexpr uint64_t kPiece = ascendc::ReadAhead::kPiece;
  uint64_t done = 0;
  for (uint64_t end = kPiece + -reinterpret_cast<uintptr_t>(target) % compute::kCacheLine;
       end + kPiece <= size && core.state.read_ahead.HasWork(); end += kPiece) {
    core.state.read_ahead.Step();
    MoveRow(target + done, source + done, end - done, bypass_cache, 0);
    done = end;
  }
  MoveRow(target + done, source + done, size - done, bypass_cache, 0);
}

void PublishCopyIn(Core& core, Local target, Global source, const Rows& rows, const Padding& padding,
                   uint64_t target_pitch, uint64_t source_pitch) {
  if (rows.size < target_pitch - rows.target_gap) {
    core.PublishOperation(Pipe::kMte2, [&](Operation& operation) {
      operation.is_incidental = true;
      operation.writes_undefined = padding.value == nullptr;
      operation.Writes(target).AddRows(target.data, rows.count, target_pitch - rows.target_gap, target_pitch);
    });
  }
  core.PublishOperation(Pipe::kMte2, [&](Operation& operation) {
    operation.Writes(target).AddRows(target.data + padding.left, rows.count, rows.size, target_pitch);
    operation.Reads("src", source).AddRows(source.data, rows.count, rows.size, source_pitch);
  });
}

uint64_t TrailingZeros(const uint8_t* bytes, uint64_t size) {
  uint64_t count = 0;
  while (count < size && bytes[size - 1 - count] == 0) ++count;
  return count;
}

// Kernels write rows of any length by adding whole blocks that end in zeros. Those change nothing, so they
// are left out.
void PublishCopyOut(Core& core, Global target, Local source, const Rows& rows, uint64_t target_pitch,
                    uint64_t source_pitch) {
  core.PublishOperation(Pipe::kMte3, [&](Operation& operation) {
    operation.is_atomic = core.state.atomic != Atomic::kNone;
    ascendc::Use& written = operation.Writes(target);
    ascendc::Use& read = operation.Reads("src", source, true);
    if (core.state.atomic != Atomic::kAdd || rows.size % kBlockBytes != 0) {
      written.AddRows(target.data, rows.count, rows.size, target_pitch);
      read.AddRows(source.data, rows.count, rows.size, source_pitch);
      return;
    }
    for (uint64_t row = 0; row < rows.count; ++row) {
      const uint8_t* const added = source.data + row * source_pitch;
      const uint64_t zeros = TrailingZeros(added + rows.size - (kBlockBytes - 1), kBlockBytes - 1);
      const uint64_t size = rows.size - RoundDown<uint64_t>(zeros, SizeOf(core.state.atomic_dtype));
      written.Add(target.data + row * target_pitch, size);
      read.Add(added, size);
    }
  });
}

}  // namespace

void DropPartialBlock(uint64_t size) {
  Core::Executing("DataCopy").Publish(&ascendc::BlockObserver::OnPartialBlock, size);
}

void CopyRows(const char* name, Local target, Global source, const Rows& rows, const Padding& given) {
  Core& core = Core::Executing(name);
  if (!HasWork(core, rows)) return;
  const LocalMemory* memory = MemoryOnTheWay(core, "dst", target);
  if (memory == nullptr) return;
  Padding padding = given;
  if (padding.value == nullptr && core.state.has_pad_value &&
      padding.value_size - 1 < sizeof(core.state.pad_value))
    padding.value = &core.state.pad_value;
  if (padding.left > kBlockBytes || padding.right > kBlockBytes) {
    core.Fault("the paddings are {} and {} bytes, but each can be at most {}", padding.left, padding.right,
               kBlockBytes);
  }
  const uint64_t filled = padding.left + rows.size;
  const uint64_t row_size = RoundUp(filled + padding.right, kBlockBytes);
  const Side to(rows, row_size, rows.target_gap);
  const Side from(rows, rows.size, rows.source_gap);
  core.CheckIn(*memory, "dst", target, to.span, true);
  core.CheckGlobal("src", source, from.span, false);
  core.state.bytes_copied_in += static_cast<int64_t>(rows.count * rows.size);
  if (core.is_checked()) PublishCopyIn(core, target, source, rows, padding, to.pitch, from.pitch);
  const bool is_far =
      rows.size >= kShortRow && rows.source_gap == 0 && compute::IsFar(core.ExpectedTraffic());
  if (is_far) core.state.read_ahead.NoteCopy(source.data, static_cast<int64_t>(from.span));
  for (uint64_t row = 0; row < rows.count; ++row) {
    uint8_t* out = target.data + row * to.pitch;
    MoveRow(out + padding.left, source.data + row * from.pitch, rows.size, false,
            is_far ? compute::FarInput(0) : 0);
    if (row_size == rows.size) continue;
    // A device uses the padding value only if a padding is asked for, and else the row's first element.
    const bool has_paddings = padding.left + padding.right > 0 && padding.value != nullptr;
    const void* const filler = has_paddings ? padding.value : out + padding.left;
    const auto size = static_cast<uint32_t>(
        has_paddings ? padding.value_size : std::clamp<uint64_t>(padding.value_size, 1, rows.size));
    Repeat(out, padding.left, filler, size);
    Repeat(out + filled, row_size - filled, filler, size);
  }
}

void CopyRows(const char* name, Global target, Local source, const Rows& rows) {
  Core& core = Core::Executing(name);
  if (!HasWork(core, rows)) return;
  const LocalMemory* memory = MemoryOnTheWay(core, "src", source);
  if (memory == nullptr) return;
  const Side to(rows, rows.size, rows.target_gap);
  const Side from(rows, RoundUp(rows.size, kBlockBytes), rows.source_gap);
  core.CheckIn(*memory, "src", source, from.span, false);
  core.CheckGlobal("dst", target, to.span, true);
  if (core.is_checked()) PublishCopyOut(core, target, source, rows, to.pitch, from.pitch);
  core.state.bytes_copied_out += static_cast<int64_t>(rows.count * rows.size);
  const bool bypass_cache = rows.size >= kShortRow && compute::OutgrowsCache(core.ExpectedTraffic());
  if (!bypass_cache) core.CompleteCopies();  // this one may be a flag that announces them
  core.state.has_copies_in_flight = bypass_cache;
  for (uint64_t row = 0; row < rows.count; ++row) {
    if (core.state.atomic == Atomic::kNone) {
      MoveRowOut(core, target.data + row * to.pitch, source.data + row * from.pitch, rows.size, bypass_cache);
    } else {
      CombineAtomically(core.state.atomic, core.state.atomic_dtype, target.data + row * to.pitch,
                        source.data + row * from.pitch, rows.size);
    }
  }
}

void CopyRows(const char* name, Local target, Local source, const Rows& rows) {
  Core& core = Core::Executing(name);
  if (!HasWork(core, rows)) return;
  const Side to(rows, rows.size, rows.target_gap);
  const Side from(rows, rows.size, rows.source_gap);
  const LocalMemory& in = core.MemoryOf("src", source, {Memory::kUnified, Memory::kL1});
  const bool is_from_l1 = in.kind == Memory::kL1;
  const LocalMemory& out =
      is_from_l1 ? core.MemoryOf("dst", target, {Memory::kUnified, Memory::kBias, Memory::kFixpipe})
                 : core.MemoryOf("dst", target, {Memory::kUnified, Memory::kL1});
  if (is_from_l1 && core.Skips(Memory::kL1)) return;
  core.CheckIn(out, "dst", target, to.span, true);
  core.CheckIn(in, "src", source, from.span, false);
  const Pipe pipe = out.kind == Memory::kFixpipe ? Pipe::kFix
                    : is_from_l1                 ? Pipe::kMte1
                    : out.kind == Memory::kL1    ? Pipe::kMte3
                                                 : Pipe::kVector;
  core.PublishOperation(pipe, [=](Operation& operation) {
    operation.is_lanewise = true;
    operation.Writes(target).AddRows(target.data, rows.count, rows.size, to.pitch);
    operation.Reads("src", source, true).AddRows(source.data, rows.count, rows.size, from.pitch);
  });
  for (uint64_t row = 0; row < rows.count; ++row)
    std::memmove(target.data + row * to.pitch, source.data + row * from.pitch, rows.size);
}

void FillGlobal(const char* name, Global target, uint64_t count, const void* value, uint32_t value_size) {
  Core& core = Core::Executing(name);
  if (core.is_cube()) return;
  if (count > PTRDIFF_MAX / value_size) core.Fault("the count is {}; has it overflowed?", count);
  core.CheckGlobal("dst", target, count * value_size, true);
  if (count == 0) return;
  core.state.bytes_copied_out += static_cast<int64_t>(count * value_size);
  const bool is_zero = TrailingZeros(static_cast<const uint8_t*>(value), value_size) == value_size;
  // A library function, which is taken to sync its own pipes.
  core.Publish(&ascendc::BlockObserver::OnPipeBarrier, Pipe::kAll);
  core.PublishOperation(Pipe::kMte3, [=](Operation& operation) {
    operation.writes_zeros = is_zero;
    operation.Writes(target).Add(target.data, count * value_size);
  });
  core.Publish(&ascendc::BlockObserver::OnPipeBarrier, Pipe::kAll);
  // Blocks may clear the same memory in any order, so ThreadSanitizer must see no race in that.
  struct ClearingLock : ForkSafeMutex {};
  std::unique_lock<std::mutex> lock;
  if (is_zero && __tsan_get_current_fiber != nullptr)
    lock = std::unique_lock<std::mutex>(Immortal<ClearingLock>());
  // Each copy doubles what is filled.
  std::memcpy(target.data, value, value_size);
  for (uint64_t filled = 1; filled < count; filled *= 2) {
    std::memcpy(target.data + filled * value_size, target.data,
                std::min(filled, count - filled) * value_size);
  }
}

}  // namespace foothill::abi
