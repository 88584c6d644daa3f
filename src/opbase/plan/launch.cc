#include "opbase/plan/launch.h"

#include <vector>

#include "opbase/plan/execution.h"
#include "opbase/plan/observed_launch.h"
#include "runtime/streams/capture.h"

namespace foothill {
namespace {

void CheckWorkspace(const Plan& plan, Workspace workspace) {
  const Blame blame = {Mistake::kSmallWorkspace, workspace.data};
  if (workspace.size < plan.scratch_size) {
    Fail(blame, ACLNN_ERR_PARAM_INVALID, "workspaceSize is {}, but the first call asked for {} bytes",
         workspace.size, plan.scratch_size);
  }
  if (workspace.data == nullptr) {
    Fail(blame, ACLNN_ERR_PARAM_NULLPTR, "workspace is null, but the first call asked for {} bytes",
         plan.scratch_size);
  }
  if (const auto fault = FindAccessFault(workspace.data, ByteRange::Of(workspace.data, plan.scratch_size))) {
    Fail(blame, ACLNN_ERR_PARAM_INVALID, "workspace {}", *fault);
  }
}

void CheckAliases(const Plan& plan) {
  for (const Argument& argument : plan.arguments) {
    if (argument.alias_of < 0 || argument.storage == plan.arguments[argument.alias_of].storage) continue;
    Fail(ACLNN_ERR_PARAM_INVALID,
         "{} and {} were one descriptor in the first call, so they cannot have different addresses; give "
         "each its own",
         plan.arguments[argument.alias_of].name, argument.name);
  }
}

void CaptureLaunch(const Plan& plan, Stream& stream, Workspace workspace) {
  if (plan.has_result_shapes) {
    RefuseInCapture(plan.name, stream,
                    "since the shape of the result depends on the data, and a graph's shapes are fixed");
  }
  Capture(stream, {plan.name, [plan, workspace](Stream& later) { Launch(plan, later, workspace); }});
}

}  // namespace

void Launch(const Plan& plan, Stream& stream, Workspace workspace) {
  if (plan.steps.empty()) return;
  if (plan.is_authored) CheckAliases(plan);
  if (plan.is_authored && plan.scratch_size > 0) CheckWorkspace(plan, workspace);
  const AccessRules rules = {.time = plan.is_authored ? AddressSpace().LastFreeTime() : UINT64_MAX,
                             .borrowed = Borrowing::OfThisThread()};
  const bool is_captured = IsCapturing(stream);
  SmallVector<View, kUsualOperands> views;
  for (const Operand& operand : plan.operands) {
    View& view = views.push_result([&] { return View{nullptr, operand.dtype, operand.layout}; });
    const Argument& argument = plan.ArgumentOf(operand);
    if (operand.layout.shape.IsEmpty() || IsInStreamScratch(plan, argument)) continue;
    void* storage = argument.is_temporary ? static_cast<std::byte*>(workspace.data) + argument.scratch_offset
                                          : argument.storage;
    if (storage == nullptr) {
      Fail(ACLNN_ERR_PARAM_NULLPTR, "the data of {} is null; give it to aclCreateTensor or aclSetTensorAddr",
           argument.name);
    }
    view.data = reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(storage) +
                                             operand.offset * SizeOf(operand.dtype));
    if (const auto fault = is_captured ? std::nullopt : FindAccessFault(storage, view.Bytes(), rules)) {
      stream.EnqueueFault(plan.name, {ACL_ERROR_RT_AICORE_EXCEPTION,
                                      Format("{} {}", argument.name, *fault),
                                      {Mistake::kBadAccess, storage}});
      return;
    }
  }
  if (is_captured) return CaptureLaunch(plan, stream, workspace);
  if (MayBeObserved()) return LaunchObserved(plan, views, rules, stream, workspace);
  if (stream.TryRunNow(plan.name, plan.cost, [&] { Execute(plan, views, rules, stream); })) return;
  stream.Enqueue(plan.name,
                 [plan, kept = SmallVector<View, 4>(views), rules, &stream,
                  pending = AnnounceWrites(plan, views)]() mutable { Execute(plan, kept, rules, stream); });
}

}  // namespace foothill
