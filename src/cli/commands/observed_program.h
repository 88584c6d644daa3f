// Runs a user's program for `foothill check`, `foothill trace` and `foothill profile`.
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

// Throws unless there is such a program, so that a mistyped name overwrites no earlier result.
void CheckRunnable(const std::string& program);

// Throws unless WriteReport will be able to write there, which may be a pipe or a terminal.
void CheckWritable(const std::string& path);
void WriteReport(const std::string& path, const std::string& text);

// The status as a shell gives it. A signal that would end this process goes to the program, so that there is
// still time to finish the report.
int RunObserved(const std::vector<std::string>& command);

// For a run in which no process announced itself.
void WarnOfNoUse(const char* subcommand, const std::string& program);

}  // namespace foothill::cli
