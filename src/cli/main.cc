// The command line of `foothill`.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/settings.h"
#include "base/system/files.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"

namespace foothill::cli {
namespace {

void AddBuildOptions(CLI::App& command, BuildOptions& options) {
  command
      .add_option("project", options.projects,
                  "A folder with op_host/ and op_kernel/, or with several such folders in it")
      ->required()
      ->type_name("DIR");
  command.add_option("-o,--output", options.output, "The folder of the package")
      ->required()
      ->type_name("OUT");
  command.add_option("-I", options.include_folders, "Another folder of headers")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_option("-D", options.definitions, "A macro for every source")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  command.add_option("--flags", options.flags,
                     "More for the compiler and linker, such as --flags=\"-O0 -g\"");
  command.add_option("-j,--jobs", options.jobs, "How many compilers run at once, from 1 to 1024")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
  command.add_flag("--skip-inference", options.skips_inference,
                   "Generated aclnn calls do not run the inference functions");
  command
      .add_option("--cce-auto-sync", options.auto_sync,
                  "Whether `foothill check` counts on the barriers that the device's compiler inserts")
      ->check(CLI::IsMember({"on", "off"}).description(""))
      ->type_name("on|off");
  command
      .add_option("--device-rules", options.device_rules,
                  "What to do about kernel code that the device's compiler refuses")
      ->check(CLI::IsMember({"warn", "error", "off"}).description(""))
      ->type_name("warn|error|off");
  command.add_flag("--cache", options.is_cached)->group("");
  command.add_flag("-q,--quiet", options.is_quiet, "Show no progress");
}

KernelFlag KernelFlagOf(const std::string& text) {
  const size_t colon = text.find(':');
  if (colon == std::string::npos || !IsIdentifier(text.substr(0, colon)))
    Fail(ACL_ERROR_INVALID_PARAM, "--kernel-flag={} names no operator; write --kernel-flag=ALL:{}", text,
         text);
  return {text.substr(0, colon), text.substr(colon + 1)};
}

void AddPackageOptions(CLI::App& command, BuildOptions& options) {
  const auto add_list = [&](const char* name, auto& values, const char* kind, const char* help) {
    return command.add_option(name, values, help)->type_name(kind)->allow_extra_args(false);
  };
  CLI::Option* host = add_list("--host", options.host_sources, "FILE",
                               "A source with definitions or tiling, for a project with no op_host/");
  add_list("--kernel", options.kernel_sources, "PATH", "A kernel's source, or a folder of them")->needs(host);
  add_list("--api", options.api_sources, "FILE", "A source with hand-written aclnn calls")->needs(host);
  add_list("--host-flag", options.host_flags, "FLAG", "A compiler flag for the host code only");
  // A flag on each line, as CMake has them.
  const auto read_flags = [&](const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      for (const std::string& flag : Split(ReadFile(file), '\n')) {
        if (!flag.empty())
          Append(options.host_flags, flag.starts_with("SHELL:") ? SplitWords(flag.substr(6)) : Words{flag});
      }
    }
  };
  command.add_option_function<std::vector<std::string>>("--host-flags-from", read_flags)
      ->allow_extra_args(false)
      ->group("");
  const auto take_kernel_flags = [&](const std::vector<std::string>& given) {
    std::ranges::transform(given, std::back_inserter(options.kernel_flags), KernelFlagOf);
  };
  command
      .add_option_function<std::vector<std::string>>("--kernel-flag", take_kernel_flags,
                                                     "A flag for one operator's kernel, or for ALL")
      ->type_name("TYPE:FLAG")
      ->allow_extra_args(false);
  command
      .add_option("--installer", options.installer,
                  "Also write a file that installs the package when it is run")
      ->type_name("FILE");
  command.add_flag("--libraries", options.has_vendor_libraries,
                   "Also write lib<vendor>.so, lib<vendor>.a and a CMake package for them");
  command.add_option("--vendor", options.vendor, "The name for those two; the default is customize")
      ->type_name("NAME");
}

void AddTestOptions(CLI::App& command, TestOptions& options) {
  command
      .add_option("-k,--filter", options.filter, "Run only the programs and tests whose name contains this")
      ->type_name("TEXT");
  command.add_flag("--check", options.checks, "Run each program under `foothill check`");
  command.add_flag("--strict", options.is_strict, "The same, failing on warnings too");
}

void AddInstallOptions(CLI::App& command, InstallOptions& options) {
  command.add_option("installer", options.installer, "The file of `foothill build --installer`")
      ->required()
      ->type_name("FILE");
  command
      .add_option("--install-path", options.path,
                  "The folder that gets vendors/<vendor>; the default is $ASCEND_OPP_PATH")
      ->type_name("DIR");
  command.add_flag("-q,--quiet", options.is_quiet, "Print only errors");
}

void AddCheckOptions(CLI::App& command, CheckOptions& options) {
  command.add_option("--json", options.json, "Also write the findings to this file")->type_name("FILE");
  command.add_option("--sarif", options.sarif, "Also write them as SARIF, for code scanning and editors")
      ->type_name("FILE");
  command.add_option("--suppressions", options.suppressions, "Leave out the findings that this file names")
      ->type_name("FILE");
  command.add_option("--disable", options.disabled, "Leave out these kinds of finding")
      ->type_name("KIND,...")
      ->allow_extra_args(false);
  command.add_option("--chip", options.chips, "Judge the run by the rules of these chips, or of all")
      ->type_name("NAME,...")
      ->allow_extra_args(false);
  command.add_flag("--strict", options.is_strict, "Fail on warnings too");
}

void AddProfileOptions(CLI::App& command, ProfileOptions& options) {
  command
      .add_option("-o,--output", options.output,
                  "The folder for the page and the trace; the default is foothill-profile")
      ->type_name("DIR");
  command.add_option("--json", options.json, "Also write the counts, estimates and advice to this file")
      ->type_name("FILE");
  CLI::Option* baseline = command
                              .add_option("--baseline", options.baseline,
                                          "Fail if an estimate has grown since this file of --json")
                              ->type_name("FILE");
  const auto without_sign = [](const std::string& text) {
    return text.ends_with('%') ? text.substr(0, text.size() - 1) : text;
  };
  command
      .add_option("--max-growth", options.most_growth_percent, "By how much it may grow; the default is 5")
      ->type_name("PERCENT")
      ->transform(without_sign)
      ->needs(baseline);
  command.add_option("--chip", options.chip, "The chip to run as, in place of FOOTHILL_SOC")
      ->type_name("NAME");
  command.add_option("--costs", options.costs, "Figures of your own for the model, as rows of its table")
      ->type_name("FILE");
  command.add_option("--journal", options.journal)->group("");
}

// Takes what follows `--` out of the arguments, since it must reach the program untouched. `run` needs no
// dashes.
std::vector<std::string> TakeProgram(int& argc, char** argv) {
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command != "check" && command != "trace" && command != "profile" && command != "run") return {};
  char** const end = argv + argc;
  // Its one option comes first.
  const std::string_view option = argc > 2 ? argv[2] : "";
  const int first = std::min(argc, option == "--devices" ? 4 : option.starts_with("--devices=") ? 3 : 2);
  const bool has_no_dashes = command == "run" && argc > first && argv[first][0] != '-';
  char** const last = has_no_dashes ? argv + first : std::find(argv, end, std::string_view("--"));
  argc = static_cast<int>(last - argv);
  return {has_no_dashes ? last : std::min(last + 1, end), end};
}

// Python, too, loses the status of its children while it ignores SIGCHLD.
int Confirmed(int status, const BuildOptions& options) {
  if (status == 0 && options.is_cached) std::cout << "foothill: built\n";
  return status;
}

int Main(int argc, char** argv) {
  // These have the command lines of other tools.
  for (const auto& [name, tool] : {std::pair("cc", &Compile), {"msopgen", &Msopgen}, {"msprof", &Msprof}}) {
    if (argc > 1 && std::string_view(argv[1]) == name) return tool({argv + 2, argv + argc});
  }
  CLI::App app("Foothill runs programs written for Ascend NPUs on the CPU.", "foothill");
  app.set_version_flag("--version", FOOTHILL_VERSION);
  app.require_subcommand(0, 1);
  CLI::App* info =
      app.add_subcommand("info", "Show the settings in use, and what is wrong with the installation");
  InfoOptions info_options;
  info->add_option("--python", info_options.python, "The Python whose torch and torch_npu are looked at")
      ->type_name("PROGRAM")
      ->take_last();
  info->add_flag("--strict", info_options.is_strict, "Exit with 1 if there is a problem");
  CLI::App* ops = app.add_subcommand("ops", "List the operators, with their dtypes on the chosen chip");
  app.add_subcommand("cc", "Compile and link Ascend C kernels and host code; takes the arguments of c++");
  CLI::App* create = app.add_subcommand("new", "Create an operator project with an example and tests");
  std::string folder;
  create->add_option("name", folder, "The new folder, which names the operator, such as my_op")->required();
  bool is_portable = false;
  create->add_flag("--portable", is_portable, "Use no Foothill header, and add the build files of msopgen");
  app.add_subcommand("msopgen",
                     "Create an operator project from the operator's JSON, as the vendor's tool does");
  app.add_subcommand("msprof",
                     "Run `foothill profile` or `foothill trace` with the options of the vendor's profiler");
  BuildOptions options;
  CLI::App* build = app.add_subcommand("build", "Build an operator project into a package");
  AddBuildOptions(*build, options);
  AddPackageOptions(*build, options);
  CLI::App* test = app.add_subcommand("test", "Build an operator project, and run its examples and tests");
  AddBuildOptions(*test, options);
  TestOptions test_options;
  AddTestOptions(*test, test_options);
  CLI::App* install = app.add_subcommand("install", "Install an operator package from its installer");
  InstallOptions install_options;
  AddInstallOptions(*install, install_options);
  CLI::App* build_kernels = app.add_subcommand("build-kernels")->group("");
  AddBuildOptions(*build_kernels, options);
  CheckOptions check_options;
  check_options.command = TakeProgram(argc, argv);
  const std::vector<std::string>& program = check_options.command;
  CLI::App* check =
      app.add_subcommand("check", "Run a program and report its mistakes: foothill check -- ./app");
  AddCheckOptions(*check, check_options);
  bool lists_checks = false;
  check->add_flag("--list", lists_checks, "List the kinds of finding");
  CLI::App* trace =
      app.add_subcommand("trace", "Run a program and write its timeline: foothill trace -o FILE -- ./app");
  std::string timeline;
  trace->add_option("-o,--output", timeline, "The timeline, as JSON for Perfetto")
      ->required()
      ->type_name("FILE");
  CLI::App* profile = app.add_subcommand(
      "profile", "Estimate how fast a program's kernels are on the device: foothill profile -- ./app");
  ProfileOptions profile_options;
  profile_options.command = program;
  AddProfileOptions(*profile, profile_options);
  CLI::App* run =
      app.add_subcommand("run", "Run a program in the toolkit's environment: foothill run python app.py");
  int devices = 0;
  for (CLI::App* command : {check, trace, profile, run}) {
    command->allow_extras();
    command
        ->add_option("--devices", devices,
                     "Offer so many devices, and give each process that share of the cores")
        ->type_name("N")
        ->check(CLI::Range(1, kMaxDevices).description(""));
  }
  CLI::App* env = app.add_subcommand(
      "env", "Print the shell settings that point a CANN build here: eval \"$(foothill env)\"");
  bool only_prefix = false;
  env->add_flag("--prefix", only_prefix, "Print just the toolkit's root");
  bool as_json = false;
  ops->add_flag("--json", as_json, "Print their descriptions, with the dtypes of any chip");
  std::vector<std::string> chips;
  ops->add_option("--chip", chips, "Show what is known of each on these chips, or on all")
      ->type_name("NAME,...")
      ->allow_extra_args(false);
  CLI::App* probe = app.add_subcommand(
      "probe", "Write a program that records what a real NPU does, or compare its recording");
  std::string probe_source = "foothill_probe.cpp";
  CLI::Option* written =
      probe
          ->add_option("-o,--output", probe_source, "The program's source; the default is foothill_probe.cpp")
          ->type_name("FILE");
  std::string recording;
  const CLI::Option* compared =
      probe->add_option("--compare", recording, "List where Foothill differs from this recording")
          ->type_name("FILE")
          ->excludes(written);
  std::string filter;
  ops->add_option("name", filter, "List only those whose name contains this");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (lists_checks) return ListChecks();
  if (!profile_options.journal.empty()) return ProfileProgram(profile_options);
  for (const CLI::App* command : {check, trace, profile, run}) {
    if (!command->parsed() || (!program.empty() && command->remaining_size() == 0)) continue;
    std::cerr << "foothill " << command->get_name() << ": ";
    if (command->remaining_size() > 0) std::cerr << '"' << command->remaining()[0] << "\" is no option; ";
    std::cerr << "the program and its arguments come last, after --\n";
    return 2;
  }
  if (devices > 0) ShareOutDevices(devices);
  if (run->parsed()) return RunInEnvironment(program);
  if (check->parsed() || trace->parsed() || profile->parsed()) EnterToolkitEnvironment();
  if (check->parsed()) return CheckProgram(check_options);
  if (trace->parsed()) return TraceProgram(timeline, program);
  if (profile->parsed()) return ProfileProgram(profile_options);
  if (create->parsed()) return NewProject(folder, is_portable);
  if (build->parsed()) return Confirmed(BuildPackage(options), options);
  if (test->parsed()) return TestPackage(options, test_options);
  if (install->parsed()) return InstallPackage(install_options);
  if (build_kernels->parsed()) return Confirmed(BuildKernelLibrary(options), options);
  if (env->parsed()) return ShowEnvironment(only_prefix);
  if (info->parsed()) return ShowInfo(info_options);
  if (ops->parsed()) return ListOperators(filter, as_json, chips);
  if (probe->parsed()) return compared->count() > 0 ? CompareProbe(recording) : WriteProbe(probe_source);
  std::cerr << app.help();
  return 2;
}

}  // namespace
}  // namespace foothill::cli

int main(int argc, char** argv) try {
  // A parent that ignores it passes that on, and the status of each child would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  return foothill::cli::Main(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "foothill: " << error.what() << '\n';
  return 1;
}
