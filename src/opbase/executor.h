// The object that an operator's first call hands to its second.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/util/handle_pool.h"
#include "opbase/plan.h"
#include "opdev/op_executor.h"

namespace foothill {

struct Executor : aclOpExecutor {
  static constexpr const char* kNoun = "executor";

  Executor() {}  // NOLINT(modernize-use-equals-default): a defaulted one would zero the plan's storage

  // That of its Recording, if an authored operator has made one.
  Plan& FinishedPlan();

  Plan plan;
  bool repeatable = false;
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

// Which arguments an index counts. One that is changed in place is both an input and an output.
enum class Counted : uint8_t { kInputsThenOutputs, kInputs, kOutputs };

// Later launches use `storage` for the index-th tensor.
void Rebind(Plan& plan, Counted counted, size_t index, void* storage);
// The same for a member of the index-th parameter, which is a list.
void RebindMember(Plan& plan, Counted counted, size_t index, size_t member, void* storage);

}  // namespace foothill
