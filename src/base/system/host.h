// What the machine under us offers.
#pragma once

#include <cstdint>
#include <vector>

namespace foothill {

// The instruction sets that inner loops are compiled for. On Arm the baseline is NEON.
enum class Isa : uint8_t { kBaseline, kAvx2, kAvx512 };

const char* NameOf(Isa isa);

// Those that this build has and this CPU runs, best first.
std::vector<Isa> UsableIsas();

// Cheap enough for an inner loop.
[[gnu::always_inline]] inline bool IsIntel() {
#if defined(__x86_64__)
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

// Whether an instruction multiplies and adds pairs of bfloat16 values sooner than two of floats do.
bool HasQuickBFloat16Pairs();

// The CPUs and the memory that affinity and control groups allow this process.
int UsableCpuCount();
uint64_t UsableMemoryBytes();

struct CacheSizes {
  int64_t level2;
  int64_t last_level;
};

// In bytes; typical values where the system does not say.
const CacheSizes& HostCaches();

}  // namespace foothill
