// `npu-smi info`, for builds that detect the chip with it. They read the third word of the seventh line, so
// the table's head keeps its six lines.
#include <cstdio>
#include <exception>
#include <string_view>

#include "base/settings.h"

namespace foothill {
namespace {

void ShowDevices() {
  const Settings& settings = GetSettings();
  constexpr const char* kRule = "+----------------------+----------+--------------+\n";
  const char* const name = settings.chip->name + std::string_view("Ascend").size();
  std::printf("%s| %-46s |\n%s", kRule, "Foothill " FOOTHILL_VERSION ": simulated on the CPU", kRule);
  std::printf("| NPU   Name           | Health   | Memory (MiB) |\n| %-20s | %-8s | %-12s |\n%s", "", "", "",
              kRule);
  for (int device = 0; device < settings.device_count; ++device) {
    std::printf("| %-5d %-14s | OK       | %-12llu |\n", device, name,
                static_cast<unsigned long long>(settings.device_memory_bytes / kMiB));
  }
  std::printf("%sThere is no NPU here. FOOTHILL_SOC and FOOTHILL_DEVICES choose what is simulated.\n", kRule);
}

}  // namespace
}  // namespace foothill

int main(int argc, char** argv) try {
  if (argc != 2 || std::string_view(argv[1]) != "info") {
    std::fputs("usage: npu-smi info\nThis is Foothill's npu-smi, which has no other command.\n", stderr);
    return 2;
  }
  foothill::ShowDevices();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "npu-smi: %s\n", error.what());
  return 1;
}
