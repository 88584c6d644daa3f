#include "opbase/executor.h"

#include <array>
#include <vector>

#include "opbase/recording.h"
#include "runtime/device.h"

namespace foothill {

// Finds an argument by the numbers that callers use, in constant time however long the lists are.
struct Executor::Numbering {
  struct Order {
    std::vector<int> tensors;
    std::vector<std::vector<int>> members;  // for each parameter; none, unless it is a list
  };

  explicit Numbering(const Plan& finished)
      : operand_count(finished.operands.size()), is_used(finished.arguments.size()) {
    for (const Operand& operand : finished.operands) {
      if (!operand.layout.shape.IsEmpty()) is_used[operand.argument] = true;
    }
    for (const bool outputs : {false, true}) {
      for (int index = 0; index < static_cast<int>(finished.arguments.size()); ++index) {
        const Argument& argument = finished.arguments[index];
        if (!(outputs ? argument.is_output : argument.is_input)) continue;
        for (const Counted counted :
             {Counted::kInputsThenOutputs, outputs ? Counted::kOutputs : Counted::kInputs}) {
          Order& order = orders[static_cast<size_t>(counted)];
          if (argument.name.member != ArgumentName::kAbsent) order.tensors.push_back(index);
          if (argument.name.member <= 0) order.members.emplace_back();
          if (argument.name.member >= 0 && !order.members.empty()) order.members.back().push_back(index);
        }
      }
    }
  }

  // Empty tensors often have no address.
  void Bind(Plan& finished, int argument, void* storage) const {
    if (is_used[argument]) NotNull(storage, "addr", ACLNN_ERR_INNER_NULLPTR);
    finished.arguments[argument].storage = storage;
  }

  size_t operand_count;
  std::vector<bool> is_used;
  std::array<Order, 3> orders;  // by Counted
};

Plan& Executor::FinishedPlan() {
  Recording* recording = Recording::Find(*this);
  return recording != nullptr ? recording->Finish() : plan;
}

HandlePool<Executor>& Executors() { return Immortal<HandlePool<Executor>>(); }

Executor& ExecutorOf(aclOpExecutor* executor, aclError code_if_null) {
  Executor* found = Executors().Find(NotNull(executor, "executor", code_if_null));
  if (found == nullptr) {
    Fail({Mistake::kSpentExecutor, executor}, ACLNN_ERR_PARAM_INVALID,
         "executor ({}) has already been launched or destroyed; only one given to "
         "aclSetAclOpExecutorRepeatable survives its launch",
         executor);
  }
  return *found;
}

aclnnStatus RunExecutor(const char* function, aclOpExecutor* executor, aclrtStream stream,
                        Workspace workspace) noexcept {
  bool is_spent = false;
  const aclnnStatus status = ApiCall(function, [&] {
    Executor& live = ExecutorOf(executor);
    is_spent = !live.repeatable;
    const Plan& plan = live.FinishedPlan();
    if (plan.asked_workspace > 0)
      Publish(&CallObserver::OnWorkspace, workspace.data, workspace.size, plan.asked_workspace);
    Launch(plan, StreamOf(stream), workspace);
  });
  if (is_spent) Executors().Destroy(executor);
  return status;
}

// An authored operator may record more after a first rebinding.
const Executor::Numbering& Executor::NumberingOf(const Plan& finished) {
  if (!numbering_ || numbering_->operand_count != finished.operands.size() ||
      numbering_->is_used.size() != finished.arguments.size())
    numbering_ = std::make_shared<Numbering>(finished);
  return *numbering_;
}

void Executor::Rebind(Counted counted, size_t index, void* storage) {
  Plan& finished = FinishedPlan();
  const Numbering& numbering = NumberingOf(finished);
  const std::vector<int>& tensors = numbering.orders[static_cast<size_t>(counted)].tensors;
  if (index >= tensors.size())
    Fail(ACLNN_ERR_PARAM_INVALID, "index is {}, but {} has {} such tensors", index, finished.name,
         tensors.size());
  numbering.Bind(finished, tensors[index], storage);
}

void Executor::RebindMember(Counted counted, size_t index, size_t member, void* storage) {
  Plan& finished = FinishedPlan();
  const Numbering& numbering = NumberingOf(finished);
  const auto& lists = numbering.orders[static_cast<size_t>(counted)].members;
  if (index >= lists.size() || member >= lists[index].size()) {
    Fail(ACLNN_ERR_PARAM_INVALID, "{} has no list at irIndex {} with a member at relativeIndex {}",
         finished.name, index, member);
  }
  numbering.Bind(finished, lists[index][member], storage);
}

}  // namespace foothill
