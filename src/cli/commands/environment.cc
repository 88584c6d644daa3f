// `foothill env` and `foothill run`. cmake/set_env.sh sets the same variables.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <iostream>

#include "base/settings.h"
#include "base/util/error.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "cli/commands/observed_program.h"

namespace foothill::cli {
namespace {

struct ToolkitVariable {
  const char* name;
  const char* folder;  // within the toolkit
  bool is_search_path;
};

constexpr ToolkitVariable kToolkitVariables[] = {{"ASCEND_TOOLKIT_HOME", "", false},
                                                 {"ASCEND_HOME_PATH", "", false},
                                                 {"ASCEND_HOME_DIR", "", false},
                                                 {"ASCEND_INSTALL_PATH", "", false},
                                                 {"ASCEND_OPP_PATH", "/opp", false},
                                                 {"PATH", "/bin", true},
                                                 {"LD_LIBRARY_PATH", "/lib64", true},
                                                 {"CMAKE_PREFIX_PATH", "", true},
                                                 {"PKG_CONFIG_PATH", "/lib64/pkgconfig", true}};

}  // namespace

int ShowEnvironment(bool only_prefix) {
  const std::string root = ToolkitRoot();
  if (only_prefix) {
    std::cout << root << '\n';
    return 0;
  }
  for (const auto& [name, folder, is_search_path] : kToolkitVariables) {
    std::cout << Format("export {}='{}{}'{}\n", name, ReplaceAll(root, "'", "'\\''"), folder,
                        is_search_path ? Format("\"${{}:+:${}}\"", name, name) : "");
  }
  return 0;
}

void EnterToolkitEnvironment() {
  for (const auto& [name, folder, is_search_path] : kToolkitVariables) {
    std::string value = ToolkitRoot().string() + folder;
    const char* before = std::getenv(name);
    if (before == nullptr && std::string_view(name) == "PATH") before = "/bin:/usr/bin";
    if (is_search_path && before != nullptr && *before != '\0') value += Format(":{}", before);
    setenv(name, value.c_str(), 1);
  }
}

void ShareOutDevices(int count) {
  setenv("FOOTHILL_DEVICES", ToText(count).c_str(), 1);
  const std::string threads = ToText(std::clamp(UsableCpuCount() / count, 1, kMaxThreads));
  for (const char* name : {"FOOTHILL_THREADS", "OMP_NUM_THREADS"}) setenv(name, threads.c_str(), 0);
}

int RunInEnvironment(std::vector<std::string> command) {
  EnterToolkitEnvironment();
  CheckRunnable(command[0]);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  Fail(ACL_ERROR_FAILURE, "cannot run \"{}\": {}", command[0], std::strerror(errno));
}

}  // namespace foothill::cli
