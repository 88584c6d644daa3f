// Logging for host code beside Ascend C kernels. The arguments are those of printf.
#pragma once

#include "../../foothill/authoring/log.h"

#define ASC_CPU_LOG_DEBUG(...) FOOTHILL_LOG(kDebug, "AscendC", __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) FOOTHILL_LOG(kInfo, "AscendC", __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) FOOTHILL_LOG(kWarning, "AscendC", __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) FOOTHILL_LOG(kError, "AscendC", __VA_ARGS__)
