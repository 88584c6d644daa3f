// libascendcl: handing out a core's memories, queues, and access to single elements.
#include <algorithm>
#include <cstring>

#include "ascendc/core.h"
#include "base/settings.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

Core& ExecutingOn(const char* name, const Queue& queue) {
  Core& core = Core::Executing(name);
  if (queue.start == nullptr)
    core.Fault(Mistake::kQueue, "the queue has no buffers: InitBuffer was not called on it");
  return core;
}

Local BufferAt(const Queue& queue, uint64_t index) {
  uint8_t* start = queue.start + index * queue.buffer_size;
  return {start, start + queue.buffer_size};
}

// Any part of a buffer stands for the whole.
uint8_t IndexOfAllocated(Core& core, const Queue& queue, Local tensor) {
  for (uint32_t index = 0; index < queue.buffer_count; ++index) {
    if (BufferAt(queue, index).end != tensor.end) continue;
    if ((queue.allocated >> index & 1) == 0) core.Fault(Mistake::kQueue, "the tensor has already been freed");
    return static_cast<uint8_t>(index);
  }
  core.Fault(Mistake::kQueue, "the tensor does not belong to this queue");
}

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

template <class Where>
void PublishElement(Core& core, Where element, size_t size, ElementUse use) {
  core.PublishOperation(Pipe::kScalar, [=](Operation& operation) {
    operation.is_reference = use == ElementUse::kReference;
    if (use == ElementUse::kWrite) {
      operation.Writes(element).Add(element.data, size).role = "the element";
    } else if constexpr (std::is_same_v<Where, Local>) {
      operation.Reads("the element", element, true).Add(element.data, size);
    } else {
      operation.Reads("the element", element).Add(element.data, size);
    }
  });
}

[[gnu::cold, gnu::noinline]] Local PublishQueueStep(Core& core, QueueStep step, Local buffer, int event) {
  core.Publish(&BlockObserver::OnQueue, step, buffer, Route::OfEvent(event));
  return buffer;
}

// As the last thing that a step does, it costs an unchecked run one test.
Local Stepped(Core& core, QueueStep step, Local buffer, int event) {
  return core.is_checked() ? PublishQueueStep(core, step, buffer, event) : buffer;
}

[[gnu::cold, gnu::noinline]] void CheckAndPublish(Core& core, Global element, size_t size, ElementUse use) {
  // Kernels that were compiled with earlier headers clean the cache so, and do not tell how much of it.
  if (size == 0) return CleanCache(element, true);
  core.CheckGlobal("the element", element, size, use == ElementUse::kWrite);
  PublishElement(core, element, size, use);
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

Local AllocateBuffer(Queue& queue, int event) {
  Core& core = ExecutingOn("AllocTensor", queue);
  for (uint32_t tried = 0; tried < queue.buffer_count; ++tried) {
    const uint32_t index = queue.next_buffer;
    queue.next_buffer = index + 1 < queue.buffer_count ? index + 1 : 0;
    if ((queue.allocated >> index & 1) != 0) continue;
    queue.allocated |= uint64_t{1} << index;
    return Stepped(core, QueueStep::kAllocate, BufferAt(queue, index), event);
  }
  core.Fault(Mistake::kQueue, "deadlock: all {} buffers of the queue are in use; a FreeTensor is missing",
             queue.buffer_count);
}

void FreeBuffer(Queue& queue, Local buffer, int event) {
  Core& core = ExecutingOn("FreeTensor", queue);
  queue.allocated &= ~(uint64_t{1} << IndexOfAllocated(core, queue, buffer));
  Stepped(core, QueueStep::kFree, buffer, event);
}

bool Enqueue(Queue& queue, Local buffer, int32_t depth, int event) {
  Core& core = ExecutingOn("EnQue", queue);
  const uint8_t index = IndexOfAllocated(core, queue, buffer);
  if (static_cast<int32_t>(queue.queued_count) >= std::min(depth, kMaxQueueBuffers)) return false;
  queue.queued[queue.queued_count++] = index;
  Stepped(core, QueueStep::kEnqueue, buffer, event);
  return true;
}

Local Dequeue(Queue& queue, int event) {
  Core& core = ExecutingOn("DeQue", queue);
  if (queue.queued_count == 0)
    core.Fault(Mistake::kQueue, "deadlock: the queue is empty; an EnQue is missing, or found the queue full");
  const uint8_t oldest = queue.queued[0];
  if ((queue.allocated >> oldest & 1) == 0)
    core.Fault(Mistake::kQueue, "the oldest tensor was freed while it was in the queue");
  std::shift_left(queue.queued, queue.queued + queue.queued_count--, 1);
  return Stepped(core, QueueStep::kDequeue, BufferAt(queue, oldest), event);
}

bool ChecksEveryElement() noexcept {
  if (!MayBeObserved()) return false;
  const Core* core = Core::Current();
  return core != nullptr ? core->is_checked() : GetSettings().checking != Checking::kOff;
}

void CheckLocalElement(const char* name, Local element, size_t size, ElementUse use) {
  Core& core = Core::Executing(name);
  core.CheckIn(core.MemoryOf("the element", element), "the element", element, size, use != ElementUse::kRead,
               1);
  PublishElement(core, element, size, use);
}

// A reference counts as a read, since blocks poll with it.
void CheckGlobalElement(const char* name, Global element, size_t size, ElementUse use) {
  Core& core = Core::Executing(name);
  if (use == ElementUse::kWrite) core.CompleteCopies();
  if (core.is_checked()) return CheckAndPublish(core, element, size, use);
  core.CheckGlobal("the element", element, size, use == ElementUse::kWrite);
}

// It counts as a read, so that a block that polls through a raw pointer gives way.
void CleanCache(Global place, bool is_entire) {
  Core& core = Core::Executing("DataCacheCleanAndInvalid");
  core.CheckGlobal("the tensor", place, 0, false);
  core.Publish(&BlockObserver::OnCacheClean, place.data, is_entire);
}

// Host code may call a kernel's function directly, if it uses no instruction.
void HintCache(Global place, bool bypasses) {
  if (Core* core = Core::Current()) core->Publish(&BlockObserver::OnCacheHint, place.base, bypasses);
}

void ExposeLocal(Local place) { Core::Executing("GetPhyAddr").Publish(&BlockObserver::OnExposed, place); }

}  // namespace foothill::abi
