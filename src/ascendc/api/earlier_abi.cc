// libascendcl: what kernels that were compiled with earlier headers call.
#include "foothill/ascendc/abi.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

// They do not tell which pipes a queue joins, so it counts as a barrier between all.
constexpr int kAllToAll = 8 * 6 + 6;

Local AllocateBuffer(Queue& queue) { return AllocateBuffer(queue, kAllToAll); }
void FreeBuffer(Queue& queue, Local buffer) { FreeBuffer(queue, buffer, kAllToAll); }
bool Enqueue(Queue& queue, Local buffer, int32_t depth) { return Enqueue(queue, buffer, depth, kAllToAll); }
Local Dequeue(Queue& queue) { return Dequeue(queue, kAllToAll); }

void CheckLocalElement(const char* name, Local element, size_t size, bool writes) {
  CheckLocalElement(name, element, size, writes ? ElementUse::kWrite : ElementUse::kRead);
}

void CheckGlobalElement(const char* name, Global element, size_t size, bool writes) {
  CheckGlobalElement(name, element, size, writes ? ElementUse::kWrite : ElementUse::kRead);
}

}  // namespace foothill::abi
#pragma GCC visibility pop
