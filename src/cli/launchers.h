#pragma once

#include <filesystem>

#include "cli/tokens.h"

namespace foothill::cli {

// Adds a function aclrtlaunch_<kernel> after each kernel that is defined in `tokens` and is no template.
// Their declarations go to the file `declarations`, and beside it an aclrtlaunch_<kernel>.h for each, which
// includes it. A build system can so depend on one file whose name it knows.
void AddLaunchers(Tokens& tokens, const std::filesystem::path& declarations);

// Or adds a function foothill_describe_<kernel>, as foothill/ascendc/description.h has it. The file `list`
// gets the kernels' names, one a line.
void AddDescriptions(Tokens& tokens, const std::filesystem::path& list);

}  // namespace foothill::cli
