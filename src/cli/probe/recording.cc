#include "cli/probe/recording.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/system/json.h"
#include "base/util/integer.h"

namespace foothill::cli {
namespace {

constexpr int kRecordingVersion = 1;
constexpr uint64_t kLargestRecording = 64 * kMiB;

int StatusFrom(const nlohmann::json& json) {
  if (!json.is_number_integer() || json < INT32_MIN || json > INT32_MAX)
    Fail(ACL_ERROR_PARSE_FILE, "{} is no status", json.dump().substr(0, 40));
  return json;
}

// It is printed, and a call also becomes a line of a file.
std::string LineFrom(const nlohmann::json& json) {
  std::string text = json;
  if (std::ranges::any_of(text, [](unsigned char letter) { return letter < ' '; }))
    Fail(ACL_ERROR_PARSE_FILE, "a text has a control character");
  return text;
}

RecordedCall CallFrom(const nlohmann::json& json) {
  RecordedCall call = {
      LineFrom(json.at("call")), json.contains("about") ? LineFrom(json["about"]) : "", {}, {}};
  if (!call.call.starts_with("aclnn") || call.call.find('#') != std::string::npos)
    Fail(ACL_ERROR_PARSE_FILE, "\"{}\" is no call of an operator", call.call.substr(0, 100));
  if (json.contains("statuses")) {
    for (const auto& [dtype, status] : json["statuses"].get<std::map<std::string, nlohmann::json>>())
      call.statuses[dtype] = StatusFrom(status);
  } else {
    call.statuses[""] = StatusFrom(json.at("status"));
    call.values = Split(LineFrom(json.at("values")), ' ');
  }
  return call;
}

ProbeRecording RecordingFrom(const nlohmann::json& json) {
  if (!json.is_object() || json.value("format", nlohmann::json()) != "foothill-probe")
    Fail(ACL_ERROR_PARSE_FILE, R"(it is JSON of another kind, without "format": "foothill-probe")");
  if (json.at("version") != kRecordingVersion)
    Fail(ACL_ERROR_PARSE_FILE, "it has version {}, but this Foothill reads version {}",
         json["version"].dump().substr(0, 40), kRecordingVersion);
  ProbeRecording recording = {&ChipNamed(LineFrom(json.at("chip")), "its chip"), {}};
  if (!json.at("calls").is_array() || json["calls"].empty()) Fail(ACL_ERROR_PARSE_FILE, "it has no calls");
  for (const nlohmann::json& call : json["calls"]) try {
      recording.calls.push_back(CallFrom(call));
    } catch (const std::exception& error) {
      Fail(ACL_ERROR_PARSE_FILE, "call {}: {}", recording.calls.size() + 1, error.what());
    }
  return recording;
}

}  // namespace

ProbeRecording ReadRecording(const std::filesystem::path& path) {
  const std::string text = ReadFile(path, kLargestRecording);
  try {
    return RecordingFrom(ParseJson<nlohmann::json>(text));
  } catch (const std::exception& error) {
    Fail(ACL_ERROR_PARSE_FILE, "{} is no usable recording of the probe: {}", path.string(), error.what());
  }
}

}  // namespace foothill::cli
