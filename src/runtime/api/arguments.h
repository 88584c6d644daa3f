// Checks of the C API's arguments.
#pragma once

#include "base/util/error.h"

namespace foothill {

// For enums whose values run from `first` to `last`.
inline void CheckEnum(const char* name, int value, int last, const char* type, int first = 0) {
  if (value < first || value > last)
    Fail(ACL_ERROR_INVALID_PARAM, "{} is {}, which is no {}", name, value, type);
}

}  // namespace foothill
