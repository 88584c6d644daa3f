// What the tokens of a source tell about its device functions. It must have been preprocessed with
// kDeviceMarking, since `__aicore__` is otherwise gone.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/cc/unit.h"

namespace foothill::cli {

inline constexpr const char* kDeviceMarking = "-D__aicore__=__attribute__((foothill_device))";
// A template with the two types of a cast. It is called where the operand is no constant.
inline constexpr const char* kCastMarker = "foothill_scalar_cast";

struct SourceLine {
  auto operator<=>(const SourceLine&) const = default;

  std::string file;  // as the line markers spell it
  int line = 0;
};

class DeviceCode {
 public:
  // Also edits the tokens, so that each scalar cast calls kCastMarker.
  explicit DeviceCode(Unit& unit);

  // Whether the line is in a device function of the user's.
  bool Has(const SourceLine& line) const;

  // Whether a function of the user's has this name, and none that a device can call has it too.
  bool IsHostFunction(const std::string& name) const { return host_functions_.contains(name); }

  // The RoundMode or CMPMODE of the call there, if it is written out.
  std::optional<std::string> ModeAt(const SourceLine& line, const std::string& instruction) const;

 private:
  struct Function {
    SourceLine first;
    int last_line;
  };

  void AddModes(const Tokens& tokens, size_t begin, size_t end);

  std::vector<Function> functions_;
  std::set<std::string> host_functions_;
  std::map<std::pair<SourceLine, std::string>, std::set<std::string>> modes_;
};

}  // namespace foothill::cli
