// libascendcl: passing buffers through a queue.
#include <algorithm>

#include "ascendc/core.h"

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

[[gnu::cold, gnu::noinline]] Local PublishQueueStep(Core& core, QueueStep step, Local buffer, int event) {
  core.Publish(&BlockObserver::OnQueue, step, buffer, Route::OfEvent(event));
  return buffer;
}

// As the last thing that a step does, it costs an unchecked run one test.
Local Stepped(Core& core, QueueStep step, Local buffer, int event) {
  return core.is_checked() ? PublishQueueStep(core, step, buffer, event) : buffer;
}

}  // namespace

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

}  // namespace foothill::abi
