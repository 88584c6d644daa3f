// libascendcl: handing out a core's memories, as buffers, pools and queues.
#include <algorithm>
#include <cstring>

#include "ascendc/core.h"
#include "base/settings.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

void NoteUse(Core& core, const LocalMemory& memory, const uint8_t* end) {
  int64_t& most = core.state.most_local_bytes_used;
  if (memory.kind == Memory::kUnified) most = std::max(most, end - memory.bytes.data());
}

// `size` is a whole number of blocks.
Local Take(Core& core, Memory kind, Pool* pool, uint64_t size) {
  const LocalMemory& memory = core.memories()[kind];
  const Mistake overflow = kind == Memory::kUnified ? Mistake::kLocalOverflow : Mistake::kCubeOverflow;
  if (pool != nullptr) {
    if (pool->start == nullptr) core.Fault("the TBufPool has no memory: InitBufPool was not called on it");
    core.MemoryOf("the TBufPool", {pool->start, pool->end}, {kind});
    if (size > static_cast<uint64_t>(pool->end - pool->next)) {
      core.Fault(overflow,
                 "the TBufPool overflows: {} more bytes are needed, but {} of its {} are already in use",
                 size, pool->next - pool->start, pool->end - pool->start);
    }
    pool->next += size;
    return {pool->next - size, pool->next};
  }
  int64_t& used = core.state.bytes_used[static_cast<size_t>(kind)];
  if (size > memory.bytes.size() - used) {
    core.Fault(overflow,
               "the {} overflows: {} more bytes are needed, but {} of the {} on {} are already in use",
               memory.name, size, used, memory.bytes.size(), GetSettings().chip->name);
  }
  uint8_t* start = memory.bytes.data() + std::exchange(used, used + static_cast<int64_t>(size));
  NoteUse(core, memory, start + size);
  return {start, start + size};
}

Local Reserve(Memory memory, Pool* pool, uint64_t size, uint32_t count) {
  Core& core = Core::Executing("InitBuffer");
  const Local taken = Take(core, memory, pool, RoundUp(size, kBlockBytes));
  core.Publish(&BlockObserver::OnBuffers, ByteRange::Of(taken.data, taken.end - taken.data), count);
  return taken;
}

}  // namespace

void ResetPipe(void* pipe) {
  Core& core = Core::Executing("TPipe");
  core.state.registers.pipe = pipe;
  core.state.bytes_used = {};
  core.state.allocated_event_ids = {};
  core.Publish(&BlockObserver::OnPipeReset);
}

Local ReserveIn(Memory memory, Pool* pool, uint64_t size) { return Reserve(memory, pool, size, 1); }

void InitPoolIn(Memory memory, Pool* pool, Pool& made, uint64_t size, const Pool* shared) {
  Core& core = Core::Executing("InitBufPool");
  size = RoundUp(size, kBlockBytes);
  if (shared != nullptr) {
    if (shared->start == nullptr)
      core.Fault("the shared TBufPool has no memory: InitBufPool was not called on it");
    core.MemoryOf("the shared TBufPool", {shared->start, shared->end}, {memory});
    if (size > static_cast<uint64_t>(shared->end - shared->start))
      core.Fault(Mistake::kLocalOverflow, "the pool has {} bytes, but the one that it shares has {}", size,
                 shared->end - shared->start);
  }
  uint8_t* start = shared != nullptr ? shared->start : Take(core, memory, pool, size).data;
  made = {start, start, start + size};
}

void ResetPool(Pool& pool) {
  Core::Executing("Reset").Publish(&BlockObserver::OnPoolReset,
                                   ByteRange::Of(pool.start, pool.end - pool.start));
  pool.next = pool.start;
}

Local UnreservedPart(Memory memory) {
  Core& core = Core::Executing("PopStackBuffer");
  const std::span<uint8_t> rest =
      core.memories()[memory].bytes.subspan(core.state.bytes_used[static_cast<size_t>(memory)]);
  return {rest.data(), rest.data() + rest.size()};
}

Local PlaceAt(const char* name, Memory kind, uint64_t address, const uint64_t* size) {
  Core& core = Core::Executing(name);
  const LocalMemory& memory = core.memories()[kind];
  uint8_t* const end = memory.bytes.data() + memory.bytes.size();
  auto* const start = reinterpret_cast<uint8_t*>(memory.range().begin + address);
  // Without a size, the instruction that uses the place checks it.
  if (size == nullptr) return {start, end};
  core.CheckIn(memory, "the tensor", {start, end}, *size, false, kBlockBytes);
  NoteUse(core, memory, start + *size);
  return {start, start + *size};
}

// Smaller numbers are no pointers, since no program has memory there.
void* PointerInto(Memory memory, uintptr_t address) noexcept {
  const Core* core = Core::Current();
  const bool is_absolute = core != nullptr && address < 2 * kMemoryAlignment;
  return reinterpret_cast<void*>(address + (is_absolute ? core->memories()[memory].range().begin : 0));
}

Local PlaceOfPointer(const char* name, Memory kind, const void* pointer) {
  Core& core = Core::Executing(name);
  auto* const start = static_cast<uint8_t*>(PointerInto(kind, reinterpret_cast<uintptr_t>(pointer)));
  const LocalMemory& memory = core.memories()[kind];
  if (const LocalMemory* other = core.memories().Find(start); other != nullptr && other != &memory)
    core.Fault("an operand is in the {}, but must be in the {}", other->name, memory.name);
  return {start, memory.bytes.data() + memory.bytes.size()};
}

uint16_t KeepShape(const TensorShape& shape) {
  Core& core = Core::Executing("SetShapeInfo");
  const auto known = std::ranges::find_if(
      core.shapes, [&](const TensorShape& each) { return std::memcmp(&each, &shape, sizeof(shape)) == 0; });
  if (known != core.shapes.end()) return static_cast<uint16_t>(known - core.shapes.begin() + 1);
  if (core.shapes.size() == UINT16_MAX)
    core.Fault("a block can have at most {} different shapes", UINT16_MAX);
  core.shapes.push_back(shape);
  return static_cast<uint16_t>(core.shapes.size());
}

TensorShape ShapeOfNumber(uint16_t number) {
  const std::vector<TensorShape>& shapes = Core::Executing("GetShapeInfo").shapes;
  return number > 0 && number <= shapes.size() ? shapes[number - 1] : TensorShape{};
}

Local PartOfBuffer(const char* name, Local buffer, uint64_t offset, uint64_t size) {
  const auto available = static_cast<uint64_t>(buffer.end - buffer.data);
  if (buffer.data == nullptr)
    Core::Executing(name).Fault("the TBuf has no memory: InitBuffer was not called on it");
  if (offset + size > available) {
    Core::Executing(name).Fault(Mistake::kLocalOverflow, "bytes {} to {} are out of range of a TBuf of {}",
                                offset, offset + size, available);
  }
  return {buffer.data + offset, buffer.end};
}

void InitQueueIn(Memory memory, Pool* pool, Queue& queue, uint32_t buffer_count, uint64_t buffer_size) {
  if (buffer_count < 1 || buffer_count > kMaxQueueBuffers) {
    Core::Executing("InitBuffer")
        .Fault("a queue has 1 to {} buffers, not {}", kMaxQueueBuffers, buffer_count);
  }
  buffer_size = RoundUp(std::max<uint64_t>(buffer_size, 1), kBlockBytes);
  queue = {.start = Reserve(memory, pool, buffer_count * buffer_size, buffer_count).data,
           .buffer_size = static_cast<uint32_t>(buffer_size),
           .buffer_count = buffer_count};
}

}  // namespace foothill::abi
