#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/cc/tokens.h"

namespace foothill::cli {

struct Launchers {
  // The declarations go to `file`, and beside it an aclrtlaunch_<kernel>.h for each kernel, which includes
  // it. A build system can so depend on one file whose name it knows.
  void WriteHeaders(const std::filesystem::path& file) const;

  std::vector<std::string> kernels;
  std::string declarations;
};

// Adds a function aclrtlaunch_<kernel> after each kernel that is defined in `tokens` and is no template.
Launchers AddLaunchers(Tokens& tokens);

// Or adds a function foothill_describe_<number>, as foothill/ascendc/description.h has it. Returns the
// qualified names of the kernels, in the order of their numbers.
std::vector<std::string> AddDescriptions(Tokens& tokens, size_t first_number);
// The same, as foothill_describe_<kernel>.
void AddDescriptionsByName(Tokens& tokens);

}  // namespace foothill::cli
