#include "base/client.h"

#include <atomic>

namespace foothill {
namespace {

std::atomic<bool> is_under_torch_npu = false;

}  // namespace

void NoteTorchNpu() { is_under_torch_npu = true; }

bool IsUnderTorchNpu() { return is_under_torch_npu.load(std::memory_order_relaxed); }

}  // namespace foothill
