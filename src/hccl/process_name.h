#pragma once

#include <sys/utsname.h>
#include <unistd.h>

#include <string>

#include "base/util/text.h"

namespace foothill::hccl {

// "process 12 on name"
inline std::string ProcessName() {
  utsname system = {};
  uname(&system);
  return Format("process {} on {}", getpid(), static_cast<const char*>(system.nodename));
}

}  // namespace foothill::hccl
