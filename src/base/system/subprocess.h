// Running other programs. Arguments go to them as they are, through no shell.
#pragma once

#include <sys/types.h>
#include <optional>
#include <string>
#include <vector>

#include "base/util/function_ref.h"

namespace foothill {

// The exit status, or 128 plus the signal that ended it. Throws if it cannot be started, or if its status
// is lost, as it is while SIGCHLD is ignored.
int RunProgram(const std::vector<std::string>& arguments);

// The same in two steps.
pid_t StartProgram(const std::vector<std::string>& arguments);
int WaitForProgram(pid_t child);

// The first, with all that it prints, errors too, appended to `output`.
int RunProgram(const std::vector<std::string>& arguments, std::string& output);

// What it prints; "" if it cannot be started. Its error output is dropped.
std::string OutputOf(const std::vector<std::string>& arguments);

// The same, or nothing unless it succeeds.
std::optional<std::string> OutputOfSuccess(const std::vector<std::string>& arguments);

// Runs `work` in a forked child, with standard output dropped. The status is 1 if it throws.
int RunInChild(FunctionRef<void()> work);

}  // namespace foothill
