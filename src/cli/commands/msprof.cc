// `msprof`, which scripts put before their program. It takes the vendor's options, and runs `foothill
// profile` or `foothill trace`.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <map>

#include "base/util/error.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "cli/commands/observed_program.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMsprofHelp =
    R"(Run a program with the options of the vendor's profiler: with `op` under `foothill profile`, and else under
`foothill trace`
Usage: msprof [op [simulator]] [OPTIONS] [PROGRAM [ARGUMENTS]]

Options:
  --application=COMMAND   The program and its arguments, if they do not come last
  --output=DIR            Where to make the folder with the results. The default is the current folder
  --soc-version=NAME      With `op`, the chip
  -h,--help               Print this help message and exit

Other options with a value, such as --launch-count=2, have no effect. With `op` times are estimates,
and without it they are this CPU's.
)";

// A new one for each run, named as the vendor's are.
fs::path MakeRunFolder(const fs::path& parent, const char* prefix) {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> stamp{};
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d%H%M%S", std::localtime(&now));
  std::string name = parent / Format("{}_{}_XXXXXX", prefix, stamp.data());
  std::error_code error;
  fs::create_directories(parent, error);
  if (mkdtemp(name.data()) == nullptr)
    Fail(ACL_ERROR_INVALID_FILE, "cannot make a folder in \"{}\"", parent.string());
  return name;
}

}  // namespace

int Msprof(const std::vector<std::string>& arguments) {
  auto word = arguments.begin();
  const auto take = [&](std::string_view expected) {
    const bool is_next = word != arguments.end() && *word == expected;
    if (is_next) ++word;
    return is_next;
  };
  const bool is_for_operators = take("op");
  if (is_for_operators) take("simulator");
  std::map<std::string, std::string> options;
  while (word != arguments.end() && word->starts_with('-') && !take("--")) {
    if (take("-h") || take("--help")) {
      std::cout << kMsprofHelp;
      return 0;
    }
    const std::string& option = *word++;
    const size_t equals = option.find('=');
    if (equals == std::string::npos && word == arguments.end())
      Fail(ACL_ERROR_INVALID_PARAM, "msprof: {} needs a value", option);
    options[option.substr(0, equals)] = equals != std::string::npos ? option.substr(equals + 1) : *word++;
  }
  const std::string application = options["--application"];
  const Words program =
      Joined({fs::is_regular_file(application) ? Words{application} : SplitWords(application),
              {word, arguments.end()}});
  if (program.empty())
    Fail(ACL_ERROR_INVALID_PARAM, "msprof needs a program, after its options or as --application=PROGRAM");
  const fs::path output = options["--output"].empty() ? "." : options["--output"];
  for (const auto& [option, value] : options) {
    if (option != "--application" && option != "--output" && !(is_for_operators && option == "--soc-version"))
      std::cerr << "msprof: " << option << " has no effect here\n";
  }
  EnterToolkitEnvironment();
  CheckRunnable(program[0]);
  if (!is_for_operators) return TraceProgram(MakeRunFolder(output, "PROF") / "trace.json", program);
  ProfileOptions profile;
  profile.command = program;
  if (const std::string& chip = options["--soc-version"]; !chip.empty())
    profile.chip = ChipNamed(chip, "--soc-version").name;
  profile.output = MakeRunFolder(output, "OPPROF");
  profile.json = fs::path(profile.output) / "profile.json";
  return ProfileProgram(profile);
}

}  // namespace foothill::cli
