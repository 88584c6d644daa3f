#include "opbase/plan/execution.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "base/system/thread_pool.h"
#include "base/types/overlap.h"
#include "compute/elementwise/elementwise.h"
#include "opbase/plan/overlap.h"
#include "opbase/result_shape.h"
#include "runtime/memory/pageable_writes.h"
#include "runtime/observer.h"
#include "runtime/overflow_mode.h"

namespace foothill {
namespace {

bool MayAnyTwoOverlap(std::span<const View*> views) {
  std::ranges::sort(views, {}, [](const View* view) { return view->Bytes().begin; });
  for (size_t first = 0; first < views.size(); ++first) {
    const uintptr_t end = views[first]->Bytes().end;
    for (size_t next = first + 1; next < views.size() && views[next]->Bytes().begin < end; ++next) {
      if (MayOverlap(*views[first], *views[next])) return true;
    }
  }
  return false;
}

// A value that is only moved or filled in stays as it is, and so does one in a temporary, since a built-in
// operator's steps may count on an infinity there. A kernel's instructions saturate by themselves.
void SaturateResults(const Plan& plan, const Step& step, std::span<const View> views) {
  const bool converts = step.form == Step::Form::kCopy && views[0].dtype != views[1].dtype;
  const bool only_fills = step.operand_count == 1;
  if ((step.only_moves && !converts) || only_fills) return;
  for (size_t index = 0; index < views.size(); ++index) {
    const Operand& operand = plan.OperandsOf(step)[index];
    if (operand.access != Access::kWrite || IsInStreamScratch(plan, plan.ArgumentOf(operand))) continue;
    std::optional<SerialSection> serial;
    if (MayOverlapItself(views[index].layout)) serial.emplace();
    compute::Saturate(views[index]);
  }
}

}  // namespace

void RunStep(const Plan& plan, const Step& step, std::span<View> views, const AccessRules& rules) {
  const std::span<const Operand> operands = plan.OperandsOf(step);
  std::vector<Buffer> copies;
  // On one thread, an element that is written twice always keeps the same result.
  bool is_serial = false;
  SmallVector<const View*, 8> written;
  for (size_t output = 0; output < views.size(); ++output) {
    if (operands[output].access != Access::kWrite || views[output].layout.shape.IsEmpty()) continue;
    written.push_back(&views[output]);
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
  if (is_serial || (written.size() > 1 && MayAnyTwoOverlap(written))) serial.emplace();
  step.body(views, rules);
}

Execution::Execution(const Plan& plan, std::span<View> views, const AccessRules& rules, Stream& stream)
    : plan_(plan),
      views_(views),
      rules_(rules),
      stream_(stream),
      overwritten_inputs_(FindOverwrittenInputs(plan, views)) {}

void Execution::Begin() {
  View original{};
  const View* copy = nullptr;
  for (const uint32_t index : overwritten_inputs_) {
    View& view = views_[index];
    if (copy != nullptr && view.data == original.data && view.dtype == original.dtype &&
        view.layout == original.layout) {
      view = *copy;
      continue;
    }
    original = view;
    copies_.push_back(RedirectToCopy(view));
    copy = &view;
  }
  if (plan_.is_authored || plan_.scratch_size == 0) return;
  scratch_ = stream_.TakeScratch(plan_.scratch_size);
  for (size_t index = 0; index < views_.size(); ++index) {
    const Operand& operand = plan_.operands[index];
    const Argument& argument = plan_.ArgumentOf(operand);
    if (argument.is_temporary && !operand.layout.shape.IsEmpty())
      views_[index].data =
          scratch_.memory.get() + argument.scratch_offset + operand.offset * SizeOf(operand.dtype);
  }
}

void Execution::Run(const Step& step) {
  const std::span<View> views = views_.subspan(step.first_operand, step.operand_count);
  RunStep(plan_, step, views, rules_);
  if (Saturates()) SaturateResults(plan_, step, views);
  for (size_t index = 0; plan_.has_result_shapes && index < views.size(); ++index) {
    const Operand& operand = plan_.OperandsOf(step)[index];
    ResultShape* shape = plan_.ArgumentOf(operand).result_shape;
    if (shape == nullptr || operand.access != Access::kWrite) continue;
    shape->Set(views[index].layout);
    if (!views[index].layout.shape.IsEmpty())
      Publish(&RuntimeObserver::OnPartWritten, std::cref(views[index]));
  }
  if (&step + 1 == plan_.steps.end() && scratch_.memory) stream_.ReturnScratch(std::move(scratch_));
}

void Execute(const Plan& plan, std::span<View> views, const AccessRules& rules, Stream& stream) {
  if (plan.steps.size() == 1 && plan.scratch_size == 0 && !plan.has_result_shapes && !Saturates())
    return RunStep(plan, plan.steps[0], views, rules);
  Execution execution(plan, views, rules, stream);
  execution.Begin();
  for (const Step& step : plan.steps) execution.Run(step);
}

std::vector<std::shared_ptr<void>> AnnounceWrites(const Plan& plan, std::span<const View> views) {
  std::vector<std::shared_ptr<void>> host_writes;
  for (size_t index = 0; index < views.size(); ++index) {
    if (plan.operands[index].access < Access::kWrite || views[index].data == nullptr) continue;
    if (auto write = AnnounceWrite(views[index].Bytes())) host_writes.push_back(std::move(write));
  }
  return host_writes;
}

}  // namespace foothill
