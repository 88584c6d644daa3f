#include "runtime/lifecycle.h"

#include <atomic>
#include <charconv>
#include <filesystem>
#include <string>

#include "base/settings.h"
#include "base/system/files.h"
#include "base/system/json.h"
#include "runtime/device.h"
#include "runtime/streams/stream.h"

namespace foothill {
namespace {

enum class Phase : uint8_t { kFresh, kInitialized, kFinalized };
std::atomic<Phase> phase = Phase::kFresh;

std::string ReadConfigFile(const char* path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);  // fails for folders and pipes
  if (error) Fail(ACL_ERROR_INVALID_FILE, "cannot read the config file \"{}\": {}", path, error.message());
  if (size > kMiB) Fail(ACL_ERROR_INVALID_FILE, "the config file \"{}\" is larger than 1 MiB", path);
  return ReadFile(path);
}

nlohmann::json ParseConfigFile(const char* path) {
  const std::string text = ReadConfigFile(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    Fail(ACL_ERROR_PARSE_FILE, "the config file \"{}\" is in UTF-16; save it as UTF-8", path);
  }
  if (Trim(text).empty()) return {};
  try {
    return ParseJson<nlohmann::json>(text);
  } catch (const std::exception& error) {
    Fail(ACL_ERROR_PARSE_FILE, "the config file \"{}\" is not valid JSON: {}", path, error.what());
  }
}

// The first release ignored this key, so a value that names no device is ignored still.
int DefaultDeviceIn(const nlohmann::json& config) {
  const nlohmann::json::json_pointer key("/defaultDevice/default_device");
  if (!config.contains(key)) return kNoDefaultDevice;
  const std::string text =
      config.at(key).is_string() ? config.at(key).get<std::string>() : config.at(key).dump();
  int device = kNoDefaultDevice;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), device).ptr;
  return *rest == '\0' && device >= 0 && device < GetSettings().device_count ? device : kNoDefaultDevice;
}

nlohmann::json ReadConfiguration(const char* config_path) {
  GetSettings();
  return config_path != nullptr && *config_path != '\0' ? ParseConfigFile(config_path) : nlohmann::json();
}

}  // namespace

void CheckConfiguration(const char* config_path) { ReadConfiguration(config_path); }

void Initialize(const char* config_path) {
  const int device = DefaultDeviceIn(ReadConfiguration(config_path));
  if (phase.exchange(Phase::kInitialized) == Phase::kInitialized) {
    Fail(ACL_ERROR_REPEAT_INITIALIZE, "aclInit has already been called");
  }
  SetDefaultDevice(device);
}

void Finalize() {
  FinishStreams(kEveryDevice);
  if (phase.exchange(Phase::kFinalized) == Phase::kFinalized) {
    Fail(ACL_ERROR_REPEAT_FINALIZE, "aclFinalize has already been called");
  }
}

}  // namespace foothill
