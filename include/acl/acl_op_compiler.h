/* Running an operator by its name. Link with -lacl_op_compiler. */
#ifndef FOOTHILL_ACL_ACL_OP_COMPILER_H_
#define FOOTHILL_ACL_ACL_OP_COMPILER_H_

#include "acl_op.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum aclopCompileType FOOTHILL_ENUM_BASE {
  ACL_COMPILE_SYS = 0,
  ACL_COMPILE_UNREGISTERED = 1
} aclopCompileType;

typedef enum aclCompileOpt FOOTHILL_ENUM_BASE {
  ACL_PRECISION_MODE = 0,
  ACL_OP_COMPILER_CACHE_MODE = 7,
  ACL_OP_JIT_COMPILE = 10,
  ACL_ALLOW_HF32 = 14
} aclCompileOpt;

/* The one operator is "Identity", from one tensor to another of the same dtype, shape and storage format. Any
 * other name gives ACL_ERROR_OP_NOT_FOUND; use the aclnn operator. */
ACL_FUNC_VISIBILITY aclError aclopCompileAndExecute(const char* opType, int numInputs,
                                                    const aclTensorDesc* const inputDesc[],
                                                    const aclDataBuffer* const inputs[], int numOutputs,
                                                    const aclTensorDesc* const outputDesc[],
                                                    aclDataBuffer* const outputs[], const aclopAttr* attr,
                                                    aclopEngineType engineType, aclopCompileType compileFlag,
                                                    const char* opPath, aclrtStream stream);
/* The form for outputs whose shapes the operator decides. */
ACL_FUNC_VISIBILITY aclError aclopCompileAndExecuteV2(
    const char* opType, int numInputs, aclTensorDesc* inputDesc[], aclDataBuffer* inputs[], int numOutputs,
    aclTensorDesc* outputDesc[], aclDataBuffer* outputs[], aclopAttr* attr, aclopEngineType engineType,
    aclopCompileType compileFlag, const char* opPath, aclrtStream stream);

/* Options from 0 to 63 are kept and have no effect. ACL_OP_JIT_COMPILE is "disable" at first. */
ACL_FUNC_VISIBILITY aclError aclSetCompileopt(aclCompileOpt opt, const char* value);
/* With the final null byte; 0 for an option that has no value. */
ACL_FUNC_VISIBILITY size_t aclGetCompileoptSize(aclCompileOpt opt);
ACL_FUNC_VISIBILITY aclError aclGetCompileopt(aclCompileOpt opt, char* value, size_t length);

#ifdef __cplusplus
}
#endif

#endif
