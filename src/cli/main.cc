// The command line of `foothill`.
#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.h"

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
  command.add_option("-j,--jobs", options.jobs, "How many compilers run at once")->check(CLI::Range(1, 1024));
  command.add_flag("--skip-inference", options.skips_inference,
                   "Generated aclnn calls do not run the inference functions");
  command.add_flag("-q,--quiet", options.is_quiet, "Show no progress");
}

int Main(int argc, char** argv) {
  // Its arguments are the compiler's, and must reach it untouched.
  if (argc > 1 && std::string_view(argv[1]) == "cc") return Compile({argv + 2, argv + argc});
  CLI::App app("Foothill runs programs written for Ascend NPUs on the CPU.", "foothill");
  app.set_version_flag("--version", FOOTHILL_VERSION);
  app.require_subcommand(0, 1);
  const CLI::App* info =
      app.add_subcommand("info", "Show the chip, devices, threads and instruction set in use");
  CLI::App* ops = app.add_subcommand("ops", "List the operators, with their dtypes on the chosen chip");
  app.add_subcommand("cc", "Compile and link Ascend C kernels and host code; takes the arguments of c++");
  CLI::App* create = app.add_subcommand("new", "Create an operator project with an example and tests");
  std::string folder;
  create->add_option("name", folder, "The new folder, which names the operator, such as my_op")->required();
  BuildOptions options;
  CLI::App* build = app.add_subcommand("build", "Build an operator project into a package");
  AddBuildOptions(*build, options);
  CLI::App* test = app.add_subcommand("test", "Build an operator project, and run its examples and tests");
  AddBuildOptions(*test, options);
  CLI::App* build_kernels = app.add_subcommand("build-kernels")->group("");
  AddBuildOptions(*build_kernels, options);
  CLI::App* env = app.add_subcommand(
      "env", "Print the shell settings that point a CANN build here: eval \"$(foothill env)\"");
  bool only_prefix = false;
  env->add_flag("--prefix", only_prefix, "Print just the toolkit's root");
  bool as_json = false;
  ops->add_flag("--json", as_json, "Print their descriptions, with the dtypes of any chip");
  std::string filter;
  ops->add_option("name", filter, "List only those whose name contains this");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (create->parsed()) return NewProject(folder);
  if (build->parsed()) return BuildPackage(options);
  if (test->parsed()) return TestPackage(options);
  if (build_kernels->parsed()) return BuildKernelLibrary(options);
  if (env->parsed()) return ShowEnvironment(only_prefix);
  if (info->parsed()) return ShowInfo();
  if (ops->parsed()) return ListOperators(filter, as_json);
  std::cerr << app.help();
  return 2;
}

}  // namespace
}  // namespace foothill::cli

int main(int argc, char** argv) try {
  return foothill::cli::Main(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "foothill: " << error.what() << '\n';
  return 1;
}
