#include "opbase/plan.h"

#include <optional>
#include <vector>

#include "base/settings.h"
#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "base/types/overlap.h"
#include "compute/elementwise/elementwise.h"
#include "runtime/capture.h"
#include "runtime/observer.h"
#include "runtime/pageable_writes.h"

namespace foothill {
namespace {

using Views = SmallVector<View, 4>;

bool MustBeCopied(const View& input, Access access, const View& output, bool output_overlaps_itself) {
  const bool same_elements = input.data == output.data && SizeOf(input.dtype) == SizeOf(output.dtype) &&
                             input.layout == output.layout;
  if (same_elements) return access != Access::kReadInStep || output_overlaps_itself;
  return MayOverlap(input, output);
}

Buffer RedirectToCopy(View& input) {
  const View distinct = {input.data, input.dtype, input.layout.WithoutRepeats()};
  Buffer buffer = AllocateBuffer(distinct.layout.shape.ElementCount() * SizeOf(input.dtype));
  const View copy = {buffer.get(), input.dtype, Layout::Dense(distinct.layout.shape)};
  compute::Copy(copy, distinct);
  input = {copy.data, copy.dtype, copy.layout.BroadcastTo(input.layout.shape)};
  return buffer;
}

void RunStep(const Step& step, const Operand* operands, std::span<View> views, const AccessRules& rules) {
  std::vector<Buffer> copies;
  bool is_serial = false;
  for (size_t output = 0; output < views.size(); ++output) {
    if (operands[output].access != Access::kWrite || views[output].layout.shape.IsEmpty()) continue;
    const bool overlaps_itself = MayOverlapItself(views[output].layout);
    is_serial = is_serial || overlaps_itself;
    for (size_t input = 0; input < views.size(); ++input) {
      const Access access = operands[input].access;
      if (access != Access::kWrite && !views[input].layout.shape.IsEmpty() &&
          MustBeCopied(views[input], access, views[output], overlaps_itself)) {
        copies.push_back(RedirectToCopy(views[input]));
      }
    }
  }
  std::optional<SerialSection> serial;
  if (is_serial) serial.emplace();
  step.body(views, rules);
}

void RunSteps(const Plan& plan, Views& views, const AccessRules& rules) {
  size_t first = 0;
  for (const Step& step : plan.steps) {
    RunStep(step, plan.operands.data() + first, {views.data() + first, step.operand_count}, rules);
    first += step.operand_count;
  }
}

void CheckWorkspace(const Plan& plan, Workspace workspace) {
  const Blame blame = {Mistake::kSmallWorkspace, workspace.data};
  if (workspace.size < plan.workspace_size) {
    Fail(blame, ACLNN_ERR_PARAM_INVALID, "workspaceSize is {}, but the first call asked for {} bytes",
         workspace.size, plan.workspace_size);
  }
  if (workspace.data == nullptr) {
    Fail(blame, ACLNN_ERR_PARAM_NULLPTR, "workspace is null, but the first call asked for {} bytes",
         plan.workspace_size);
  }
  if (const auto fault =
          FindAccessFault(workspace.data, ByteRange::Of(workspace.data, plan.workspace_size))) {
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

std::vector<std::shared_ptr<void>> AnnounceWrites(const Plan& plan, const Views& views) {
  std::vector<std::shared_ptr<void>> host_writes;
  for (size_t index = 0; index < views.size(); ++index) {
    if (plan.operands[index].access < Access::kWrite || views[index].layout.shape.IsEmpty()) continue;
    if (auto write = AnnounceWrite(views[index].Bytes())) host_writes.push_back(std::move(write));
  }
  return host_writes;
}

Touch TouchOf(const Operand& operand, const Argument& argument, const View& view, Workspace workspace) {
  const bool is_in_workspace = argument.workspace_offset >= 0;
  const bool is_opaque = operand.access == Access::kRaw;
  return {.name = is_in_workspace ? "workspace" : ToText(argument.name),
          .base = is_in_workspace ? workspace.data : argument.storage,
          .view = view,
          .writes = is_opaque ? argument.is_output || is_in_workspace : operand.access == Access::kWrite,
          .is_opaque = is_opaque,
          .is_internal = !is_in_workspace && !argument.is_input && !argument.is_output};
}

// A plan with its addresses, as observers see it.
struct BoundPlan {
  // The first of the step's operands.
  size_t StartOf(size_t step) const {
    size_t first = 0;
    for (size_t each = 0; each < step; ++each) first += plan.steps[each].operand_count;
    return first;
  }

  // An in-place scatter also reads its table, but only where it writes it.
  bool IsTouched(size_t operand) const {
    return !plan.operands[operand].layout.shape.IsEmpty() && !(IsTable(operand) && operand > 0 && IsTable(0));
  }
  bool IsTable(size_t operand) const {
    return plan.lookup && plan.operands[operand].argument == plan.lookup->table;
  }

  // `stand_ins` may take the place of the views of its touches.
  void Run(size_t number, std::span<const View> stand_ins = {}) const {
    const size_t first = StartOf(number);
    const Step& step = plan.steps[number];
    Views own(std::span(views.data() + first, step.operand_count));
    for (size_t index = 0, next = 0; index < own.size() && next < stand_ins.size(); ++index) {
      if (IsTouched(first + index)) own[index] = stand_ins[next++];
    }
    RunStep(step, plan.operands.data() + first, {own.data(), own.size()}, rules);
  }

  bool ListPieces(int64_t limit, Work::PieceVisit visit) const try {
    return plan.lookup->list_pieces({views.data(), views.size()}, limit, visit);
  } catch (const Error&) {
    return true;  // an index is out of range, so the step is about to fail and moves nothing
  }

  Plan plan;
  Views views;
  AccessRules rules;
};

[[gnu::cold, gnu::noinline]] void LaunchObserved(const Plan& plan, const Views& views,
                                                 const AccessRules& rules, Stream& stream,
                                                 Workspace workspace) {
  const auto bound = std::make_shared<const BoundPlan>(BoundPlan{plan, views, rules});
  Work work = {plan.name,       Work::Kind::kOperator, &stream,       {},
               plan.only_moves, plan.signature,        rules.borrowed};
  size_t index = 0;
  for (const Step& step : plan.steps) {
    std::vector<Touch>& touches = work.steps.emplace_back();
    touches.reserve(step.operand_count);
    for (const size_t end = index + step.operand_count; index < end; ++index) {
      if (!bound->IsTouched(index)) continue;
      const Operand& operand = plan.operands[index];
      Touch& touch =
          touches.emplace_back(TouchOf(operand, plan.arguments[operand.argument], views[index], workspace));
      touch.steers = operand.argument == plan.steering_argument;
      touch.is_indexed = bound->IsTable(index);
    }
  }
  if (plan.lookup) {
    work.list_pieces = [bound](int64_t limit, Work::PieceVisit visit) {
      return bound->ListPieces(limit, visit);
    };
    work.combines = plan.lookup->combines;
  } else if (plan.only_moves) {
    work.rerun = [bound](size_t step, std::span<const View> stand_ins) { bound->Run(step, stand_ins); };
  }
  SubmitObserved(std::move(work), plan.cost,
                 [bound, pending = AnnounceWrites(plan, views)](size_t step) { bound->Run(step); });
}

}  // namespace

void AddToSignature(Plan& plan, const ArgumentName& name, DType dtype, std::span<const int64_t> extents) {
  if (!GetSettings().IsTracing()) return;
  const std::string text = Format("{} {}[{}]", name, dtype, Join(extents));
  Publish(&CallObserver::OnDetail, std::string_view(text));
  plan.signature =
      std::make_shared<std::string>(plan.signature ? Format("{}, {}", *plan.signature, text) : text);
}

std::string ToText(const ArgumentName& name) {
  return name.member < 0 ? name.parameter : Format("{}[{}]", name.parameter, name.member);
}

void Launch(const Plan& plan, Stream& stream, Workspace workspace) {
  if (plan.steps.empty()) return;
  if (plan.resources) CheckAliases(plan);
  if (plan.workspace_size > 0) CheckWorkspace(plan, workspace);
  const AccessRules rules = {.time = plan.resources ? AddressSpace().LastFreeTime() : UINT64_MAX,
                             .borrowed = Borrowing::OfThisThread()};
  const bool is_captured = IsCapturing(stream);
  Views views;
  for (const Operand& operand : plan.operands) {
    View& view = views.push_result([&] { return View{nullptr, operand.dtype, operand.layout}; });
    if (operand.layout.shape.IsEmpty()) continue;
    const Argument& argument = plan.arguments[operand.argument];
    void* storage = argument.workspace_offset < 0
                        ? argument.storage
                        : static_cast<std::byte*>(workspace.data) + argument.workspace_offset;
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
  if (is_captured)
    return Capture(stream, {plan.name, [plan, workspace](Stream& later) { Launch(plan, later, workspace); }});
  if (MayBeObserved()) return LaunchObserved(plan, views, rules, stream, workspace);
  if (stream.TryRunNow(plan.name, plan.cost, [&] { RunSteps(plan, views, rules); })) return;
  stream.Enqueue(plan.name, [plan, views, rules, pending = AnnounceWrites(plan, views)]() mutable {
    RunSteps(plan, views, rules);
  });
}

}  // namespace foothill
