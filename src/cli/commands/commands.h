// The subcommands of `foothill`. Each returns the exit status, or throws.
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

int Compile(const std::vector<std::string>& arguments);

struct BuildOptions {
  std::vector<std::string> projects;
  std::string output;
  std::vector<std::string> include_folders;
  std::vector<std::string> definitions;
  std::string flags;       // for the compiler, with spaces between
  int jobs = 0;            // 0 is one for each usable CPU
  std::string auto_sync;   // "on", "off", or empty
  bool is_cached = false;  // the output is an entry of Python's cache, and has nobody else's files
  bool skips_inference = false;
  bool is_quiet = false;
};

int BuildPackage(const BuildOptions& options);

// Builds the package, and then builds and runs the project's examples and tests.
int TestPackage(const BuildOptions& options);

// For Python: one source file, into libkernels.so with a description of each kernel.
int BuildKernelLibrary(const BuildOptions& options);

// The last part of `folder` names the operator.
int NewProject(const std::string& folder);

struct CheckOptions {
  std::vector<std::string> command;
  std::string json;
  std::string suppressions;
  std::vector<std::string> disabled;
  bool is_strict = false;
};

int CheckProgram(const CheckOptions& options);
int ListChecks();

int TraceProgram(const std::string& output, const std::vector<std::string>& command);

int ShowInfo();

// As commands for a POSIX shell.
int ShowEnvironment(bool only_prefix);
// Sets the same variables in this process, for the programs that it starts.
void EnterToolkitEnvironment();
// Replaces this process with the program.
int RunInEnvironment(std::vector<std::string> command);

// Those whose name contains `filter`, in any case.
int ListOperators(const std::string& filter, bool as_json);

}  // namespace foothill::cli
