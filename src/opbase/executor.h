// The object that an operator's first call hands to its second.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/util/handle_pool.h"
#include "opbase/plan/launch.h"
#include "opdev/op_executor.h"

namespace foothill {

// Which arguments an index counts. One that is changed in place is both an input and an output.
enum class Counted : uint8_t { kInputsThenOutputs, kInputs, kOutputs };

class Executor : public aclOpExecutor {
 public:
  static constexpr const char* kNoun = "executor";

  Executor() {
    plan.arguments.GrowInto(argument_room_);
    plan.operands.GrowInto(operand_room_);
    plan.steps.GrowInto(step_room_);
  }

  // That of its Recording, if an authored operator has made one.
  Plan& FinishedPlan();

  // Later launches use `storage` for the index-th tensor.
  void Rebind(Counted counted, size_t index, void* storage);
  // The same for a member of the index-th parameter, which is a list.
  void RebindMember(Counted counted, size_t index, size_t member, void* storage);

  bool repeatable = false;
  Plan plan;

 private:
  struct Numbering;

  const Numbering& NumberingOf(const Plan& finished);

  std::shared_ptr<const Numbering> numbering_;  // made at first use
  decltype(plan.arguments)::Room<kUsualArguments> argument_room_;
  decltype(plan.steps)::Room<kUsualSteps> step_room_;
  decltype(plan.operands)::Room<kUsualOperands> operand_room_;
};

HandlePool<Executor>& Executors();

struct DestroyExecutor {
  void operator()(Executor* executor) const { Executors().Destroy(executor); }
};
// One that a first call has not handed to its caller yet.
using UnreleasedExecutor = std::unique_ptr<Executor, DestroyExecutor>;

// Throws unless `executor` is alive.
Executor& ExecutorOf(aclOpExecutor* executor, aclError code_if_null = ACLNN_ERR_PARAM_NULLPTR);

// An operator's second call. It frees an executor that is not repeatable, even if the launch fails.
aclnnStatus RunExecutor(const char* function, aclOpExecutor* executor, aclrtStream stream,
                        Workspace workspace = {}) noexcept;

}  // namespace foothill
