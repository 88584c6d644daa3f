// The arguments of `foothill cc`, sorted by the stage that takes them.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/chip.h"
#include "cli/cc/toolchain.h"

namespace foothill::cli {

inline bool StartsWithAny(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

// An input file, or an option with its value.
struct Argument {
  enum class Kind : uint8_t { kSource, kOtherInput, kForPreprocessor, kForLinker, kForAll };
  Kind kind;
  Words words;
};

enum class DeviceRules : uint8_t { kWarn, kError, kOff };

class CommandLine {
 public:
  explicit CommandLine(const Words& words);

  bool Has(std::initializer_list<std::string_view> options) const {
    return std::ranges::any_of(
        arguments, [&](const Argument& each) { return std::ranges::count(options, each.words[0]) > 0; });
  }

  bool Mentions(std::string_view prefix) const {
    return std::ranges::any_of(arguments, [&](const Argument& each) {
      return (each.words[0] + each.words.back()).starts_with(prefix);
    });
  }

  // The value of the last -D for this macro.
  std::optional<std::string> Definition(std::string_view macro) const;

  std::vector<Argument> arguments;
  std::optional<std::string> output;
  std::optional<std::filesystem::path> launchers;
  std::optional<std::filesystem::path> kernel_list;
  bool exports_kernels = false;
  bool has_auto_sync = true;
  bool names_architecture = false;
  DeviceRules device_rules = DeviceRules::kWarn;

 private:
  void Add(const Words& words);
  void AddInput(const std::string& file);

  std::string language_ = "none";
};

}  // namespace foothill::cli
