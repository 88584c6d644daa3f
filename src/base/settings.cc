#include "base/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/built_for.h"
#include "base/util/error.h"

namespace foothill {
namespace {

// One variable. Case and outer spaces do not matter, and an empty value counts as unset.
class Variable {
 public:
  explicit Variable(const char* name) : name_(name) {
    const char* value = std::getenv(name);
    if (value != nullptr) given_ = Trim(value);
    value_ = Lowercase(given_);
  }

  // The index of the value among `choices`; 0 if unset.
  size_t Choice(const std::vector<const char*>& choices) const {
    if (value_.empty()) return 0;
    for (size_t index = 0; index < choices.size(); ++index) {
      if (Lowercase(choices[index]) == value_) return index;
    }
    Refuse("one of " + Join(choices));
  }

  bool IsOff() const { return value_.empty() || value_ == "0" || value_ == "false" || value_ == "off"; }

  bool Switch() const { return Choice({"0", "1", "false", "true", "off", "on"}) % 2 == 1; }

  int Count(int limit, int fallback) const {
    if (value_.empty()) return fallback;
    int count = 0;
    const auto [rest, error] = std::from_chars(value_.data(), value_.data() + value_.size(), count);
    if (error != std::errc() || *rest != '\0' || count < 1 || count > limit) {
      Refuse(Format("a whole number from 1 to {}", limit));
    }
    return count;
  }

  // From `least` to a bound that no clock overflows at.
  double Seconds(int least, double fallback) const {
    if (value_.empty()) return fallback;
    double seconds = -1;
    const char* rest =
        std::from_chars(value_.data(), value_.data() + value_.size(), seconds, std::chars_format::fixed).ptr;
    const bool in_range = seconds >= least && seconds <= INT32_MAX;
    if (*rest != '\0' || !in_range) Refuse(Format("a number of seconds from {} to {}", least, INT32_MAX));
    return seconds;
  }

  uint64_t Size(uint64_t fallback) const {
    if (value_.empty()) return fallback;
    double number = 0;
    const char* rest =
        std::from_chars(value_.data(), value_.data() + value_.size(), number, std::chars_format::fixed).ptr;
    std::string_view unit = Trim(rest);
    const size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
    if (prefix != std::string_view::npos) {
      number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
      unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
    }
    const bool in_range = number >= 1 && number <= 0x1p50;
    if (!in_range || !(unit.empty() || unit == "b")) {
      Refuse("a size from 1 byte to 1024T, such as 512M, 8G or 8GiB");
    }
    return static_cast<uint64_t>(number);
  }

 private:
  [[noreturn]] void Refuse(const std::string& valid) const {
    Fail(ACL_ERROR_INVALID_PARAM, "{} is \"{}\", but must be {}", name_, given_.substr(0, 100), valid);
  }

  const char* name_;
  std::string given_;
  std::string value_;
};

Isa ReadIsa() {
  const std::vector<Isa> usable = UsableIsas();
  std::vector<const char*> names(usable.size());
  std::ranges::transform(usable, names.begin(), NameOf);
  return usable[Variable("FOOTHILL_ISA").Choice(names)];
}

// Off, on or strict, which are the three values of Level.
template <class Level>
Level ReadLevel(const char* variable) {
  const size_t choice = Variable(variable).Choice({"0", "1", "false", "true", "off", "on", "strict"});
  return static_cast<Level>(choice == 6 ? 2 : choice % 2);
}

// A plain run does not follow the build, since it would then refuse what earlier releases ran.
const Chip* ReadChip(bool follows_build, const std::vector<const Chip*>& checked) {
  if (const std::string name = VariableText("FOOTHILL_SOC"); !name.empty())
    return &ChipNamed(name, "FOOTHILL_SOC");
  if (!follows_build) return kChips;
  const std::vector<BuiltFor> builds = AllBuiltFor();
  const auto built = std::ranges::min_element(builds, {}, &BuiltFor::fit);
  if (built == builds.end()) return checked.empty() ? kChips : checked[0];
  const auto named = std::ranges::find(checked, built->chip->family, &Chip::family);
  return built->fit != BuiltFor::Fit::kChip && named != checked.end() ? *named : built->chip;
}

// Devices are all alike and are numbered from 0 whichever are visible, so only the length of the list
// matters.
int CountVisibleDevices() {
  const auto commas = std::ranges::count(VariableText("ASCEND_RT_VISIBLE_DEVICES"), ',');
  return static_cast<int>(std::min<int64_t>(commas + 1, kMaxDevices));
}

Settings ReadSettings() {
  const auto checking = ReadLevel<Checking>("FOOTHILL_CHECK");
  const std::vector<const Chip*> checked =
      ChipsNamed(VariableText("FOOTHILL_CHECK_CHIPS"), "a name in FOOTHILL_CHECK_CHIPS");
  const std::string profile_journal = VariableText("FOOTHILL_PROFILE_JOURNAL");
  const bool is_watched = checking != Checking::kOff || !profile_journal.empty();
  const Chip* chip = ReadChip(is_watched, checked);
  const int devices = Variable("FOOTHILL_DEVICES").Count(kMaxDevices, CountVisibleDevices());
  const uint64_t host_memory = UsableMemoryBytes();
  const uint64_t host_share = RoundDown<uint64_t>(host_memory / devices, 2 * kMiB);
  return {
      .chip = chip,
      .device_count = devices,
      .host_memory_bytes = host_memory,
      .device_memory_bytes =
          Variable("FOOTHILL_DEVICE_MEMORY").Size(std::min(chip->memory_bytes, host_share)),
      .thread_count =
          Variable("FOOTHILL_THREADS").Count(kMaxThreads, std::min(UsableCpuCount(), kMaxThreads)),
      .isa = ReadIsa(),
      .launch_blocking = Variable("ASCEND_LAUNCH_BLOCKING").Switch(),
      .kernel_timeout_seconds = Variable("FOOTHILL_KERNEL_TIMEOUT").Count(1000000, is_watched ? 1200 : 60),
      .checking = checking,
      .checked_chips = checked,
      .refusing = ReadLevel<Refusing>("FOOTHILL_REFUSE"),
      .disabled_checks = VariableText("FOOTHILL_CHECK_DISABLE"),
      .suppression_file = VariableText("FOOTHILL_CHECK_SUPPRESSIONS"),
      .journal_file = VariableText("FOOTHILL_CHECK_JOURNAL"),
      .journal_owner = VariableText("FOOTHILL_CHECK_OWNER"),
      .logs_calls = Variable("FOOTHILL_TRACE").Switch(),
      .trace_file = VariableText("FOOTHILL_TRACE_FILE"),
      .profile_journal = profile_journal,
      .cost_file = VariableText("FOOTHILL_PROFILE_COSTS"),
  };
}

}  // namespace

std::string VariableText(const char* name) {
  const char* value = std::getenv(name);
  return std::string(Trim(value != nullptr ? value : ""));
}

const Settings& GetSettings() {
  static const Settings settings = ReadSettings();
  return settings;
}

CollectiveSettings ReadCollectiveSettings() {
  using Seconds = CollectiveSettings::Seconds;
  return {
      .connect_timeout = Seconds(Variable("HCCL_CONNECT_TIMEOUT").Seconds(1, 120)),
      .exec_timeout = Seconds(Variable("HCCL_EXEC_TIMEOUT").Seconds(0, 1836)),
      .address = VariableText("HCCL_IF_IP"),
      .interfaces = VariableText("HCCL_SOCKET_IFNAME"),
      .visible_devices = Split(VariableText("ASCEND_RT_VISIBLE_DEVICES"), ','),
  };
}

uint64_t ReadCacheSize() { return Variable("FOOTHILL_CACHE_SIZE").Size(kGiB); }

bool AreObserversAskedFor() {
  return !Variable("FOOTHILL_CHECK").IsOff() || !Variable("FOOTHILL_TRACE").IsOff() ||
         !Variable("FOOTHILL_REFUSE").IsOff() || !VariableText("FOOTHILL_TRACE_FILE").empty() ||
         !VariableText("FOOTHILL_PROFILE_JOURNAL").empty();
}

}  // namespace foothill
