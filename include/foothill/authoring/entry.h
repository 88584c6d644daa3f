// What the aclnn functions that `foothill build` generates call. Not for operators to use.
#pragma once

#include "../../aclnn/aclnn_base.h"
#include "package.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

struct Entry {
  const char* type;
  const char* name;       // "aclnnAdd"
  const char* plan_name;  // "aclnnAddGetWorkspaceSize"
  uint32_t version;       // it has the parameters up to this one
  bool runs_inference;
};

// `arguments` has the address of each of the function's own arguments.
aclnnStatus PlanEntry(const Package& package, const Entry& entry, const void* const* arguments,
                      uint64_t* workspace_size, aclOpExecutor** executor) noexcept;
aclnnStatus RunEntry(const Entry& entry, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                     aclrtStream stream) noexcept;

}  // namespace foothill::abi
#pragma GCC visibility pop
