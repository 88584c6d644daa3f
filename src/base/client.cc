#include "base/client.h"

#include <atomic>

namespace foothill {
namespace {

std::atomic<void (*)()> calm_torch_npu_threads = nullptr;

}  // namespace

void NoteTorchNpu(void (*calm_threads)()) { calm_torch_npu_threads = calm_threads; }

bool IsUnderTorchNpu() { return calm_torch_npu_threads.load(std::memory_order_relaxed) != nullptr; }

void CalmClientThreads() {
  if (const auto calm = calm_torch_npu_threads.load()) calm();
}

}  // namespace foothill
