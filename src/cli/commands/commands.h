// The subcommands of `foothill`. Each returns the exit status, or throws.
#pragma once

#include <string>
#include <vector>

#include "base/chip.h"

namespace foothill::cli {

int Compile(const std::vector<std::string>& arguments);

struct KernelFlag {
  std::string type;  // an operator's, or ALL
  std::string flag;
};

struct BuildOptions {
  std::vector<std::string> projects;
  std::string output;
  std::vector<std::string> include_folders;
  std::vector<std::string> definitions;
  std::string flags;         // for the compiler, with spaces between
  int jobs = 0;              // 0 is one for each usable CPU
  std::string auto_sync;     // "on", "off", or empty
  std::string device_rules;  // as for `foothill cc`, or empty
  bool is_cached = false;    // the output is an entry of Python's cache, and has nobody else's files
  bool skips_inference = false;
  bool is_quiet = false;

  // With any host source, these take the place of the project's folders.
  std::vector<std::string> host_sources;
  std::vector<std::string> api_sources;
  std::vector<std::string> kernel_sources;  // files, or folders of them
  std::vector<std::string> host_flags;
  std::vector<KernelFlag> kernel_flags;

  std::string vendor = "customize";
  std::string installer;
  bool has_vendor_libraries = false;
};

int BuildPackage(const BuildOptions& options);

struct TestOptions {
  std::string filter;
  bool checks = false;
  bool is_strict = false;
};

// Builds the package, and then builds and runs the project's examples and tests.
int TestPackage(const BuildOptions& options, const TestOptions& test_options);

struct InstallOptions {
  std::string installer;
  std::string path;  // empty for ASCEND_OPP_PATH
  bool is_quiet = false;
};

int InstallPackage(const InstallOptions& options);

// For Python: one source file, into libkernels.so with a description of each kernel.
int BuildKernelLibrary(const BuildOptions& options);

// The last part of `folder` names the operator.
int NewProject(const std::string& folder, bool is_portable);

// These take the command lines of the vendor's tools.
int Msopgen(const std::vector<std::string>& arguments);
int Msprof(const std::vector<std::string>& arguments);

struct CheckOptions {
  std::vector<std::string> command;
  std::string json;
  std::string sarif;
  std::string suppressions;
  std::vector<std::string> disabled;
  std::vector<std::string> chips;
  bool is_strict = false;
};

int CheckProgram(const CheckOptions& options);
int ListChecks();

int TraceProgram(const std::string& output, const std::vector<std::string>& command);

struct ProfileOptions {
  std::vector<std::string> command;
  std::string output = "foothill-profile";
  std::string json;
  std::string baseline;
  double most_growth_percent = 5;
  std::string chip;
  std::string costs;
  std::string journal;  // of a process that has profiled itself, in place of a command
};

int ProfileProgram(const ProfileOptions& options);

struct InfoOptions {
  std::string python;  // whose torch and torch_npu are looked at; empty for any python3
  bool is_strict = false;
};

int ShowInfo(const InfoOptions& options);

// As commands for a POSIX shell.
int ShowEnvironment(bool only_prefix);
// Sets the same variables in this process, for the programs that it starts.
void EnterToolkitEnvironment();
// Likewise, for a job with a process for each device. Thread counts that the user has set stay.
void ShareOutDevices(int count);
// Replaces this process with the program.
int RunInEnvironment(std::vector<std::string> command);

// Those whose name contains `filter`, in any case. With chips, it shows what is known of a device.
int ListOperators(const std::string& filter, bool as_json, const std::vector<std::string>& chip_names);

// Of the values of --chip, which may have commas. Throws at a name that is no chip's.
std::vector<const Chip*> ChipsOfOption(const std::vector<std::string>& names);

// Writes the program that records what a device does.
int WriteProbe(const std::string& output);
// Runs that program here, as the chip of the recording, and lists what differs.
int CompareProbe(const std::string& recording);

}  // namespace foothill::cli
