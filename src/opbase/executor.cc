#include "opbase/executor.h"

#include <algorithm>

#include "base/util/function_ref.h"
#include "opbase/recording.h"
#include "runtime/device.h"

namespace foothill {
namespace {

void ForEachCounted(Plan& plan, Counted counted, FunctionRef<void(Argument&)> visit) {
  for (Argument& argument : plan.arguments) {
    if (argument.is_input && counted != Counted::kOutputs) visit(argument);
  }
  for (Argument& argument : plan.arguments) {
    if (argument.is_output && counted != Counted::kInputs) visit(argument);
  }
}

// Empty tensors often have no address.
void Bind(Plan& plan, Argument& argument, void* storage) {
  const bool is_used = std::ranges::any_of(plan.operands, [&](const Operand& operand) {
    return &plan.arguments[operand.argument] == &argument && !operand.layout.shape.IsEmpty();
  });
  if (is_used) NotNull(storage, "addr", ACLNN_ERR_INNER_NULLPTR);
  argument.storage = storage;
}

}  // namespace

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
    Launch(plan, StreamOf(stream), workspace);
  });
  if (is_spent) Executors().Destroy(executor);
  return status;
}

void Rebind(Plan& plan, Counted counted, size_t index, void* storage) {
  size_t count = 0;
  ForEachCounted(plan, counted, [&](Argument& argument) {
    if (argument.name.member != ArgumentName::kAbsent && count++ == index) Bind(plan, argument, storage);
  });
  if (index >= count)
    Fail(ACLNN_ERR_PARAM_INVALID, "index is {}, but {} has {} such tensors", index, plan.name, count);
}

void RebindMember(Plan& plan, Counted counted, size_t index, size_t member, void* storage) {
  size_t parameters = 0;
  bool found = false;
  ForEachCounted(plan, counted, [&](Argument& argument) {
    if (argument.name.member <= 0) ++parameters;
    if (parameters - 1 != index || argument.name.member < 0 ||
        static_cast<size_t>(argument.name.member) != member)
      return;
    Bind(plan, argument, storage);
    found = true;
  });
  if (!found) {
    Fail(ACLNN_ERR_PARAM_INVALID, "{} has no list at irIndex {} with a member at relativeIndex {}", plan.name,
         index, member);
  }
}

}  // namespace foothill
