// The environment variables that configure a process. docs/settings.md describes them.
#pragma once

#include <cstdint>

#include "base/chip.h"
#include "base/host.h"

namespace foothill {

inline constexpr int kMaxDevices = 64;
inline constexpr int kMaxThreads = 1024;

struct Settings {
  const Chip* chip;
  int device_count;
  uint64_t host_memory_bytes;
  uint64_t device_memory_bytes;  // of each device
  int thread_count;
  Isa isa;
  bool launch_blocking;
  int kernel_timeout_seconds;
};

// Read at the first successful call. A bad value throws an Error that lists the valid ones.
const Settings& GetSettings();

}  // namespace foothill
