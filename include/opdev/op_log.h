// Logs and checks for a hand-written op_api. Formats are those of printf. A project that defines one of these
// names first keeps its own.
#pragma once

#include "../aclnn/aclnn_base.h"
#include "../foothill/authoring/log.h"

#ifndef OP_LOGE
#define OP_LOGE(code, ...) FOOTHILL_LOG(kError, code, __VA_ARGS__)
#endif
#ifndef OP_LOGW
#define OP_LOGW(...) FOOTHILL_LOG(kWarning, ACLNN_SUCCESS, __VA_ARGS__)
#endif
#ifndef OP_LOGI
#define OP_LOGI(...) FOOTHILL_LOG(kInfo, ACLNN_SUCCESS, __VA_ARGS__)
#endif
#ifndef OP_LOGD
#define OP_LOGD(...) FOOTHILL_LOG(kDebug, ACLNN_SUCCESS, __VA_ARGS__)
#endif

// Each of these acts unless the condition holds.
#ifndef OP_CHECK
#define OP_CHECK(holds, log, leave) \
  do {                              \
    if (!(holds)) {                 \
      log;                          \
      leave;                        \
    }                               \
  } while (false)
#endif
#ifndef CHECK_RET
#define CHECK_RET(holds, result) \
  OP_CHECK(holds, FOOTHILL_LOG(kError, ACLNN_SUCCESS, "the check %s failed", #holds), return result)
#endif
#ifndef CHECK_COND
#define CHECK_COND(holds, code, ...) OP_CHECK(holds, FOOTHILL_LOG(kError, code, __VA_ARGS__), return code)
#endif
