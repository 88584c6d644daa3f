// Running other programs. Arguments go to them as they are, through no shell.
#pragma once

#include <string>
#include <vector>

namespace foothill {

// The exit status, or 128 plus the signal that ended it. Throws if it cannot be started.
int RunProgram(const std::vector<std::string>& arguments);

// What it prints; "" if it cannot be started. Its error output is dropped.
std::string OutputOf(const std::vector<std::string>& arguments);

}  // namespace foothill
