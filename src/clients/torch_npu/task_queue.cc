// Adapts to torch_npu's task queue: a thread of its own that makes the launches.
#include <pthread.h>

#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "base/client.h"
#include "base/settings.h"
#include "clients/torch_npu/libraries.h"
#include "clients/torch_npu/release_thread.h"
#include "runtime/device.h"

namespace foothill {
namespace {

bool IsOnTaskQueue() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return std::string_view(name.data()) == "acl_thread";
}

bool IsLaunch(std::string_view function) {
  return function.starts_with("aclnn") || function.starts_with("aclopCompile") ||
         function.starts_with("asdFftExec") || function.starts_with("Hccl") || function.ends_with("Async") ||
         function == "aclrtRecordEvent" || function == "aclrtStreamWaitEvent";
}

// When a launch fails on the queue, the wheel raises one exception and then drops every later operator in
// silence, so tensors hold stale memory. A fault that a sync reports leaves it working.
bool MoveToNextSync(const char* function, const Error& error) {
  // After a first call that failed comes the second, with no executor.
  thread_local bool has_no_executor = false;
  if (!IsLaunch(function) || !IsOnTaskQueue()) return false;
  const bool is_first_call = std::string_view(function).ends_with("GetWorkspaceSize");
  if (!std::exchange(has_no_executor, is_first_call) || is_first_call)
    StreamOf(nullptr).EnqueueFault(function, {error.code(), error.what(), {Mistake::kPublished}});
  return true;
}

[[gnu::constructor]] void AdaptToTaskQueue() {
  if (PathOfLoaded("libtorch_npu.so").empty()) return;
  NoteTorchNpu(CalmReleaseThreads);
  DeferFailures(MoveToNextSync);
  // Without the queue, a launch is made inside the Python line that causes it, and in order with the
  // allocator's events.
  if (AreObserversAskedFor()) setenv("TASK_QUEUE_ENABLE", "0", 1);
}

}  // namespace
}  // namespace foothill
