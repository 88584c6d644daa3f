// The environment variables that configure a process. docs/reference/settings.md describes them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "base/chip.h"
#include "base/system/host.h"

namespace foothill {

inline constexpr int kMaxDevices = 64;
inline constexpr int kMaxThreads = 1024;

enum class Checking : uint8_t { kOff, kOn, kStrict };

// Which of a device's rules make a call fail: none, those that were observed, or all.
enum class Refusing : uint8_t { kOff, kObserved, kAll };

struct Settings {
  const Chip* chip;
  int device_count;
  uint64_t host_memory_bytes;
  uint64_t device_memory_bytes;  // of each device
  int thread_count;
  Isa isa;
  bool launch_blocking;
  int kernel_timeout_seconds;
  Checking checking;
  std::vector<const Chip*> checked_chips;  // those of `foothill check --chip`
  Refusing refusing;
  std::string disabled_checks;
  std::string suppression_file;
  std::string journal_file;   // of `foothill check`
  std::string journal_owner;  // the pytest process whose test started this one
  bool logs_calls;
  std::string trace_file;       // of `foothill trace`
  std::string profile_journal;  // of `foothill profile`
  std::string cost_file;

  bool IsTracing() const { return logs_calls || !trace_file.empty(); }
};

// Read at the first successful call. A bad value throws an Error that lists the valid ones.
const Settings& GetSettings();

// The vendor's variables for collectives. Only a program that uses those must have valid values.
struct CollectiveSettings {
  using Seconds = std::chrono::duration<double>;

  Seconds connect_timeout;
  Seconds exec_timeout;  // 0 for none
  std::string address;
  std::string interfaces;
  std::vector<std::string> visible_devices;
};
CollectiveSettings ReadCollectiveSettings();

// The limit of Python's build cache, in bytes. It is read at each build.
uint64_t ReadCacheSize();

// The value of an environment variable without outer spaces, or "" if it is not set.
std::string VariableText(const char* name);

// Whether a variable asks for a checker, a tracer, a profile or refusals, or has a value that might. It reads
// no other setting.
bool AreObserversAskedFor();

}  // namespace foothill
