// Logs and checks for inference and tiling functions. `subject` is the operator's name or its context; the
// rest is as for printf. A project that defines one of these names first keeps its own.
#pragma once

#include "../foothill/authoring/log.h"
#include "../graph/ge_error_codes.h"

#ifndef OP_LOGE
#define OP_LOGE(subject, ...) FOOTHILL_LOG(kError, subject, __VA_ARGS__)
#endif
#ifndef OP_LOGW
#define OP_LOGW(subject, ...) FOOTHILL_LOG(kWarning, subject, __VA_ARGS__)
#endif
#ifndef OP_LOGI
#define OP_LOGI(subject, ...) FOOTHILL_LOG(kInfo, subject, __VA_ARGS__)
#endif
#ifndef OP_LOGD
#define OP_LOGD(subject, ...) FOOTHILL_LOG(kDebug, subject, __VA_ARGS__)
#endif

// Unlike OP_CHECK, these act when the condition holds.
#ifndef OP_CHECK_IF
#define OP_CHECK_IF(is_wrong, log, leave) \
  do {                                    \
    if (is_wrong) {                       \
      log;                                \
      leave;                              \
    }                                     \
  } while (false)
#endif
#ifndef OP_TILING_CHECK
#define OP_TILING_CHECK(is_wrong, log, leave) OP_CHECK_IF(is_wrong, log, leave)
#endif
#ifndef OP_CHECK_NULL_WITH_CONTEXT
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                                       \
  OP_CHECK_IF((pointer) == nullptr, FOOTHILL_LOG(kError, context, "%s is null", #pointer), \
              return ge::GRAPH_FAILED)
#endif
