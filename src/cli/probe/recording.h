// What the probe has recorded.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/chip.h"

namespace foothill::cli {

struct RecordedCall {
  // The statuses that the probe has beside those of a device.
  static constexpr int kCrashed = -1;
  static constexpr int kNotInLibrary = -2;

  std::string call;
  std::string about;
  // By dtype; a call that is made only once has one, with an empty name.
  std::map<std::string, int> statuses;
  std::vector<std::string> values;
};

struct ProbeRecording {
  const Chip* chip;
  std::vector<RecordedCall> calls;
};

// Throws, with the cause, for a file that is damaged, is something else, or has a later version.
ProbeRecording ReadRecording(const std::filesystem::path& path);

}  // namespace foothill::cli
