// Makes built-in operators ask for a workspace, as they do on a device, and reports a caller that gives none.
// It is never touched, because real clients give it back to their pool before the second call.
#include "base/debug/described_call.h"
#include "base/util/text.h"
#include "check/checkers.h"
#include "check/state/allocations.h"
#include "check/state/current_call.h"

namespace foothill::check {
namespace {

// Empty if there is nothing wrong with it.
std::string FaultOfWorkspace(const void* workspace, uint64_t size, uint64_t asked) {
  if (workspace == nullptr) return "workspace is null";
  if (size < asked) return Format("workspaceSize is {}", size);
  const std::optional<Allocation> allocation = FindAllocation(workspace);
  if (!allocation || allocation->kind == MemoryKind::kPinned) return "workspace is no device memory";
  if (allocation->freed != nullptr) return "workspace has been freed";
  const auto room =
      static_cast<int64_t>(allocation->Requested().end - reinterpret_cast<uintptr_t>(workspace));
  // A mapping may go on in the next.
  if (room >= static_cast<int64_t>(asked) || allocation->kind == MemoryKind::kReserved) return "";
  return Format("workspace has room for {} bytes", std::max<int64_t>(room, 0));
}

class Workspaces final : public CallObserver {
  void OnPlanned(const DescribedCall& /*call*/, CallVerdict* verdict) override {
    verdict->asks_for_workspace = true;
  }

  void OnWorkspace(const void* workspace, uint64_t size, uint64_t asked) override {
    const std::string fault = FaultOfWorkspace(workspace, size, asked);
    if (fault.empty()) return;
    const CallSite& site = CurrentCall();
    Report(Kind::kIgnoredWorkspace, site, nullptr, [&] {
      return Description{Format("{}: {}, but the first call asked for {} bytes", site.call, fault, asked),
                         WithAllocation(reinterpret_cast<uintptr_t>(workspace))};
    });
  }
};

}  // namespace

void CheckWorkspaces() { Subscribe<Workspaces, CallObserver>(); }

}  // namespace foothill::check
