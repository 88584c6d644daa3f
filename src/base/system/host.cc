#include "base/system/host.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "base/util/integer.h"
#include "base/util/text.h"

namespace foothill {
namespace {

// The numbers that a file starts with: none if it is missing or says "max".
std::vector<int64_t> ReadNumbers(const std::string& path) {
  std::ifstream file(path);
  std::vector<int64_t> numbers;
  for (int64_t number = 0; file >> number;) numbers.push_back(number);
  return numbers;
}

// The folders of this process's control groups and of all their ancestors, whose limits apply too.
std::vector<std::string> ControlGroupFolders() {
  std::vector<std::string> folders;
  std::ifstream file("/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {  // "id:controllers:/path"
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string root = "/sys/fs/cgroup/" + line.substr(first + 1, second - first - 1);
    std::string path = line.substr(second + 1);
    for (; path.find('/') != std::string::npos; path.erase(path.rfind('/'))) folders.push_back(root + path);
    folders.push_back(root);
  }
  return folders;
}

}  // namespace

const char* NameOf(Isa isa) {
  constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};
  return kNames[static_cast<int>(isa)];
}

std::vector<Isa> UsableIsas() {
  std::vector<Isa> usable;
#if FOOTHILL_HAVE_AVX2 || FOOTHILL_HAVE_AVX512
  __builtin_cpu_init();
  // Every CPU with these three also has F16C, which older compilers cannot ask about.
  const bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (FOOTHILL_HAVE_AVX512 && avx512) usable.push_back(Isa::kAvx512);
  if (FOOTHILL_HAVE_AVX2 && avx2) usable.push_back(Isa::kAvx2);
#endif
  usable.push_back(Isa::kBaseline);
  return usable;
}

bool HasQuickBFloat16Pairs() {
#if FOOTHILL_HAVE_AVX512
  // Intel's CPUs have the instruction too, but at no more than half the rate of their multiply-adds.
  return __builtin_cpu_supports("avx512bf16") && !IsIntel();
#else
  return false;
#endif
}

int UsableCpuCount() {
  cpu_set_t allowed;
  int64_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                       : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& folder : ControlGroupFolders()) {
    std::vector<int64_t> share = ReadNumbers(folder + "/cpu.max");  // quota, period
    for (const char* version1 : {"/cpu.cfs_quota_us", "/cpu.cfs_period_us"}) {
      for (const int64_t number : ReadNumbers(folder + version1)) share.push_back(number);
    }
    if (share.size() == 2 && share[0] > 0 && share[1] > 0)
      count = std::min(count, CeilDiv(share[0], share[1]));
  }
  return static_cast<int>(std::max<int64_t>(count, 1));
}

uint64_t UsableMemoryBytes() {
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const std::string& folder : ControlGroupFolders()) {
    for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
      for (const int64_t limit : ReadNumbers(folder + file)) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

const CacheSizes& HostCaches() {
  static const CacheSizes sizes = [] {
    CacheSizes found = {.level2 = 512 * kKiB, .last_level = 16 * kMiB};
    for (int index = 0;; ++index) {
      const std::string folder = Format("/sys/devices/system/cpu/cpu0/cache/index{}", index);
      const std::vector<int64_t> level = ReadNumbers(folder + "/level");
      const std::vector<int64_t> kibibytes = ReadNumbers(folder + "/size");
      if (level.empty() || kibibytes.empty() || kibibytes[0] <= 0) return found;
      if (level[0] >= 2) (level[0] == 2 ? found.level2 : found.last_level) = kibibytes[0] * 1024;
    }
  }();
  return sizes;
}

}  // namespace foothill
