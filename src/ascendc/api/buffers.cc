// libascendcl: handing out the Unified Buffer, queues, and access to single elements.
#include <algorithm>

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

Local Reserve(uint64_t size, uint32_t count) {
  Core& core = Core::Executing("InitBuffer");
  const std::span<uint8_t> whole = core.unified_buffer();
  int64_t& used = core.state.local_bytes_used;
  size = RoundUp(size, kBlockBytes);
  if (size > whole.size() - used) {
    core.Fault(
        Mistake::kLocalOverflow,
        "the Unified Buffer overflows: {} more bytes are needed, but {} of the {} on {} are already in use",
        size, used, whole.size(), GetSettings().chip->name);
  }
  uint8_t* start = whole.data() + used;
  used += static_cast<int64_t>(size);
  core.Publish(&BlockObserver::OnBuffers, ByteRange::Of(start, size), count);
  core.state.most_local_bytes_used = std::max(core.state.most_local_bytes_used, used);
  return {start, start + size};
}

template <class Place>
void PublishElement(Core& core, Place element, size_t size, ElementUse use) {
  core.PublishOperation(Pipe::kScalar, [=](Operation& operation) {
    operation.is_reference = use == ElementUse::kReference;
    if (use == ElementUse::kWrite) {
      operation.Writes(element).Add(element.data, size).role = "the element";
    } else if constexpr (std::is_same_v<Place, Local>) {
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
  core.state.local_bytes_used = core.state.l1_bytes_used = 0;
  core.state.allocated_event_ids = {};
  core.Publish(&BlockObserver::OnPipeReset);
}

Local ReserveLocal(uint64_t size) { return Reserve(size, 1); }

Local ReserveL1(uint64_t size) {
  Core& core = Core::Executing("InitBuffer");
  const std::span<uint8_t> whole = core.l1_buffer();
  int64_t& used = core.state.l1_bytes_used;
  size = RoundUp(size, kBlockBytes);
  if (size > whole.size() - used) {
    core.Fault(Mistake::kCubeOverflow,
               "the L1 Buffer overflows: {} more bytes are needed, but {} of the {} on {} are already in use",
               size, used, whole.size(), GetSettings().chip->name);
  }
  uint8_t* start = whole.data() + std::exchange(used, used + static_cast<int64_t>(size));
  core.Publish(&BlockObserver::OnBuffers, ByteRange::Of(start, size), 1U);
  return {start, start + size};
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

void InitQueue(Queue& queue, uint32_t buffer_count, uint64_t buffer_size) {
  if (buffer_count < 1 || buffer_count > kMaxQueueBuffers) {
    Core::Executing("InitBuffer")
        .Fault("a queue has 1 to {} buffers, not {}", kMaxQueueBuffers, buffer_count);
  }
  buffer_size = RoundUp(std::max<uint64_t>(buffer_size, 1), kBlockBytes);
  queue = {.start = Reserve(buffer_count * buffer_size, buffer_count).data,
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

bool ChecksEveryElement() noexcept { return MayBeObserved() && GetSettings().checking != Checking::kOff; }

void CheckLocalElement(const char* name, Local element, size_t size, ElementUse use) {
  Core& core = Core::Executing(name);
  core.CheckLocal("the element", element, size, use != ElementUse::kRead, 1);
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

void ExposeLocal(Local place) { Core::Executing("GetPhyAddr").Publish(&BlockObserver::OnExposed, place); }

}  // namespace foothill::abi
