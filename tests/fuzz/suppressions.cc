// Any file is either refused by its name, or gives rules that can be matched against anything.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "base/util/error.h"
#include "check/report/filters.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace foothill;
  static const int file = memfd_create("suppressions", 0);
  static const std::string path = Format("/proc/self/fd/{}", file);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
  try {
    const check::Suppressions rules(path);
    const std::string itself(reinterpret_cast<const char*>(data), size);
    const SourcePlace stack[] = {{"/lib/liba.so", 16, "Kernel<int>::Run(int)", "/src/add.cpp", 12},
                                 {itself, 0, itself, itself, 0}};
    for (size_t kind = 0; kind < check::kKinds.size(); kind += 7)
      rules.Match(static_cast<check::Kind>(kind), "aclrtFree", stack);
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with(path)) std::abort();
  }
  return 0;
}
