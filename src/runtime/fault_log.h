#pragma once

#include "base/util/error.h"

namespace foothill {

// Prints a kernel's fault to standard error, unless a checker reports it or it has been printed before. Other
// errors are left alone.
void LogKernelFault(const char* kernel, const Error& fault) noexcept;

}  // namespace foothill
