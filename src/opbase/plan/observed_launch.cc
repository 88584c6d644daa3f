#include "opbase/plan/observed_launch.h"

#include <algorithm>
#include <vector>

#include "opbase/plan/execution.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

class ObservedPlan : public std::enable_shared_from_this<ObservedPlan> {
 public:
  ObservedPlan(const Plan& plan, std::span<const View> views, const AccessRules& rules, Stream& stream,
               Workspace workspace)
      : plan_(plan),
        views_(views.begin(), views.end()),
        rules_(rules),
        workspace_(workspace),
        execution_(plan_, views_, rules_, stream) {}

  // Copying the inputs that would be overwritten is a step of its own, before the plan's.
  std::vector<WorkStep> Describe() {
    std::vector<WorkStep> steps;
    if (CopiesFirst()) {
      WorkStep& copying = steps.emplace_back(WorkStep{.touches = {}, .only_moves = true});
      for (const uint32_t operand : execution_.overwritten_inputs())
        copying.touches.push_back(TouchOf(operand));
    }
    for (const Step& step : plan_.steps) steps.push_back(Describe(step));
    return steps;
  }

  void Run(size_t described_step) {
    if (described_step == 0) execution_.Begin();
    if (!CopiesFirst()) return execution_.Run(plan_.steps[described_step]);
    if (described_step > 0) execution_.Run(plan_.steps[described_step - 1]);
  }

 private:
  bool CopiesFirst() const { return !execution_.overwritten_inputs().empty(); }

  WorkStep Describe(const Step& step) {
    WorkStep described = {.touches = {}, .only_moves = FollowsMoves(step)};
    for (uint32_t index = step.first_operand; index < step.first_operand + step.operand_count; ++index) {
      if (!IsTouched(step, index)) continue;
      Touch& touch = described.touches.emplace_back(TouchOf(index));
      touch.steers =
          step.steering_argument >= 0 && plan_.ArgumentOf(plan_.operands[index]).name.parameter ==
                                             plan_.arguments[step.steering_argument].name.parameter;
      touch.is_indexed = IsTable(step, index);
      for (const UsedParts* parts = step.used_parts; parts != nullptr; parts = parts->next) {
        if (parts->argument != plan_.operands[index].argument) continue;
        touch.list_used_parts = [self = shared_from_this(), &step, parts, index](PartVisit visit) {
          self->ListUsedParts(step, *parts, index, visit);
        };
      }
    }
    if (LooksUp(step)) {
      described.list_pieces = [self = shared_from_this(), &step](int64_t limit, WorkStep::PieceVisit visit) {
        return self->ListPieces(step, limit, visit);
      };
      described.combines = step.lookup->combines;
    } else if (described.only_moves && !described.touches.empty() && described.touches[0].writes) {
      described.rerun = [self = shared_from_this(), &step](std::span<const View> stand_ins) {
        self->Rerun(step, stand_ins);
      };
    }
    return described;
  }

  bool IsHidden(const Operand& operand) const { return IsInStreamScratch(plan_, plan_.ArgumentOf(operand)); }

  // A value that goes into a temporary cannot be followed further, so it counts as used.
  bool FollowsMoves(const Step& step) const {
    return step.only_moves && std::ranges::none_of(plan_.OperandsOf(step), [&](const Operand& operand) {
             return operand.access == Access::kWrite && IsHidden(operand);
           });
  }

  bool LooksUp(const Step& step) const {
    return step.lookup != nullptr &&
           std::ranges::none_of(plan_.OperandsOf(step), [&](const Operand& each) { return IsHidden(each); });
  }

  bool IsTable(const Step& step, uint32_t operand) const {
    const int argument = plan_.operands[operand].argument;
    return LooksUp(step) && (argument == step.lookup->table || argument == step.lookup->second_table);
  }

  // An in-place scatter also reads its table, but only where it writes it.
  bool IsTouched(const Step& step, uint32_t operand) const {
    if (plan_.operands[operand].layout.shape.IsEmpty() || IsHidden(plan_.operands[operand])) return false;
    return operand == step.first_operand || !IsTable(step, operand) || !IsTable(step, step.first_operand);
  }

  Touch TouchOf(uint32_t index) const {
    const Operand& operand = plan_.operands[index];
    const Argument& argument = plan_.ArgumentOf(operand);
    const bool is_opaque = operand.access == Access::kRaw;
    return {
        .name = argument.is_temporary ? "workspace" : ToText(argument.name),
        .base = argument.is_temporary ? workspace_.data : argument.storage,
        .view = views_[index],
        .writes = is_opaque ? argument.is_output || argument.is_temporary : operand.access == Access::kWrite,
        .is_opaque = is_opaque,
        .is_internal = !argument.is_temporary && !argument.is_input && !argument.is_output,
        .is_partly_written = argument.result_shape != nullptr};
  }

  std::span<const View> ViewsOf(const Step& step) const {
    return std::span(views_).subspan(step.first_operand, step.operand_count);
  }

  // `stand_ins` take the place of the views of its touches.
  void Rerun(const Step& step, std::span<const View> stand_ins) const {
    SmallVector<View, 4> own(ViewsOf(step));
    for (uint32_t index = 0, next = 0; index < own.size(); ++index) {
      if (IsTouched(step, step.first_operand + index)) own[index] = stand_ins[next++];
    }
    RunStep(plan_, step, own, rules_);
  }

  bool ListPieces(const Step& step, int64_t limit, WorkStep::PieceVisit visit) const try {
    return step.lookup->list_pieces(ViewsOf(step), limit, visit);
  } catch (const Error&) {
    return true;  // an index is out of range, so the step is about to fail and moves nothing
  }

  void ListUsedParts(const Step& step, const UsedParts& parts, uint32_t operand, PartVisit visit) const try {
    parts.list(ViewsOf(step), views_[operand], visit);
  } catch (const Error&) {
    return;  // likewise
  }

  Plan plan_;
  std::vector<View> views_;
  AccessRules rules_;
  Workspace workspace_;
  Execution execution_;
};

}  // namespace

void LaunchObserved(const Plan& plan, std::span<const View> views, const AccessRules& rules, Stream& stream,
                    Workspace workspace) {
  const auto observed = std::make_shared<ObservedPlan>(plan, views, rules, stream, workspace);
  SubmitObserved(
      {plan.name, Work::Kind::kOperator, &stream, observed->Describe(), plan.signature, rules.borrowed},
      plan.cost, [observed, pending = AnnounceWrites(plan, views)](size_t step) { observed->Run(step); });
}

}  // namespace foothill
