#include "cli/commands/observed_program.h"

#include <unistd.h>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/system/subprocess.h"
#include "base/util/error.h"

namespace foothill::cli {
namespace {

std::atomic<pid_t> child = 0;
std::atomic<int> early_signal = 0;

void Forward(int signal, siginfo_t* info, void* /*context*/) {
  if (child == 0) {
    early_signal = signal;
  } else if (info->si_code != SI_KERNEL) {  // a terminal has told the program too
    kill(child, signal);
  }
}

}  // namespace

void CheckRunnable(const std::string& program) {
  const auto is_runnable = [](const std::filesystem::path& path) {
    return access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path);
  };
  const bool is_path = program.find('/') != std::string::npos;
  if (is_path && is_runnable(program)) return;
  if (is_path && access(program.c_str(), F_OK) == 0)
    Fail(ACL_ERROR_INVALID_PARAM, "cannot run \"{}\": it is not an executable file", program);
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : Split(search_path != nullptr ? search_path : "/bin:/usr/bin", ':')) {
    if (!is_path && is_runnable(std::filesystem::path(folder) / program)) return;
  }
  Fail(ACL_ERROR_INVALID_PARAM, "cannot run \"{}\": there is no such program{}", program,
       is_runnable(program) ? Format(" in PATH; write ./{}", program) : "");
}

void CheckWritable(const std::string& path) {
  namespace fs = std::filesystem;
  const fs::path target = fs::exists(path) ? fs::path(path) : fs::absolute(path).parent_path();
  if (fs::is_directory(path) || access(target.c_str(), W_OK) != 0)
    Fail(ACL_ERROR_INVALID_PARAM, "cannot write {}", path);
}

void WriteReport(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) Fail(ACL_ERROR_FAILURE, "cannot write {}", path);
}

int RunObserved(const std::vector<std::string>& command) {
  struct sigaction action = {};
  action.sa_sigaction = Forward;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    struct sigaction previous = {};
    sigaction(signal, nullptr, &previous);
    if (previous.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
  child = StartProgram(command);
  if (early_signal != 0) kill(child, early_signal);
  const int status = WaitForProgram(child);
  child = 0;
  return status;
}

void WarnOfNoUse(const char* subcommand, const std::string& program) {
  std::cerr << "foothill " << subcommand << ": warning: " << program
            << " made no call to Foothill; is it linked with these libraries?\n";
}

}  // namespace foothill::cli
