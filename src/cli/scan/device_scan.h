// Finds what a device's compiler would refuse in a source. That takes a compilation of its own, so that
// nothing in it can change the user's build.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "base/chip.h"
#include "cli/cc/toolchain.h"

namespace foothill::cli {

// It ends the first line of each of these diagnostics. Their other lines are indented.
inline constexpr std::string_view kDeviceRulesTag = "[device-rules]";

struct DeviceScan {
  std::string source;
  Words preprocess;  // the command for a device's build, but for `-E` and its files
  Words compile;
  std::filesystem::path folder;
  const Chip* chip;
  bool makes_errors;
};

struct ScanResult {
  std::string diagnostics;
  bool has_errors = false;
};

ScanResult Scan(const DeviceScan& scan);

// A compiler's output, without the diagnostics of a scan that are in `seen`. It adds the others there.
std::string WithoutRepeatedDiagnostics(const std::string& output, std::set<std::string>& seen);

}  // namespace foothill::cli
