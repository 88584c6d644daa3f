// The command line of `foothill`.
#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.h"

namespace foothill::cli {
namespace {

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
  std::string filter;
  ops->add_option("name", filter, "List only those whose name contains this");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (info->parsed()) return ShowInfo();
  if (ops->parsed()) return ListOperators(filter);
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
