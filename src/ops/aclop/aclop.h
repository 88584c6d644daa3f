// The operators that have only an aclop form. libacl_op_compiler calls them in libopapi.
#pragma once

#include "acl/acl_base.h"
#include "aclnn/acl_meta.h"
#include "runtime/aclop.h"

namespace foothill::abi {

struct PlannedAclop {
  const char* name;  // for RunExecutor
  aclOpExecutor* executor;
};

// Throws if there is no operator of that type, or if it refuses the arguments.
ACL_FUNC_VISIBILITY PlannedAclop PlanAclop(const AclopCall& call);

}  // namespace foothill::abi
