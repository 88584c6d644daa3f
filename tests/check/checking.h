// Runs programs under `foothill check`.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "support/shell.h"

namespace test {

inline const std::string kFoothill = Quoted(TOOLKIT_ROOT "/bin/foothill");
inline const std::string kCases = Quoted(CASES);

std::string TextOf(const std::filesystem::path& file);

struct Checked : Outcome {
  nlohmann::json report;

  const nlohmann::json& findings() const { return report.at("findings"); }
};

// `settings` are variables, and `options` those of `foothill check`.
Checked Check(const ScratchFolder& folder, const std::string& command, const std::string& options = "",
              const std::string& settings = "");

}  // namespace test
