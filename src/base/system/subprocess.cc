#include "base/system/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/util/error.h"

namespace foothill {
namespace {

// An errno value.
int Spawn(const std::vector<std::string>& arguments, const posix_spawn_file_actions_t* actions,
          pid_t& child) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  return posix_spawnp(&child, pointers[0], actions, nullptr, pointers.data(), environ);
}

[[noreturn]] void FailToStart(const std::vector<std::string>& arguments, int error) {
  Fail(ACL_ERROR_FAILURE, "cannot run \"{}\": {}", arguments[0], std::generic_category().message(error));
}

// An errno value, or else 0 and the exit status in `status`.
int Wait(pid_t child, int& status) {
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0) {
    if (errno != EINTR) return errno;
  }
  status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
  return 0;
}

// The same.
int Capture(const std::vector<std::string>& arguments, bool with_errors, std::string& output, int& status) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  if (with_errors) {
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  pid_t child = 0;
  const int error = Spawn(arguments, &actions, child);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0;
       (size = read(ends[0], chunk.data(), chunk.size())) > 0 || (size < 0 && errno == EINTR);) {
    if (size > 0) output.append(chunk.data(), size);
  }
  close(ends[0]);
  return error != 0 ? error : Wait(child, status);
}

}  // namespace

pid_t StartProgram(const std::vector<std::string>& arguments) {
  pid_t child = 0;
  if (const int error = Spawn(arguments, nullptr, child); error != 0) FailToStart(arguments, error);
  return child;
}

int WaitForProgram(pid_t child) {
  int status = 0;
  if (const int error = Wait(child, status); error != 0) {
    Fail(ACL_ERROR_FAILURE, "cannot learn how process {} ended: {}", child,
         std::generic_category().message(error));
  }
  return status;
}

int RunProgram(const std::vector<std::string>& arguments) { return WaitForProgram(StartProgram(arguments)); }

int RunProgram(const std::vector<std::string>& arguments, std::string& output) {
  int status = 0;
  if (const int error = Capture(arguments, true, output, status); error != 0) FailToStart(arguments, error);
  return status;
}

std::string OutputOf(const std::vector<std::string>& arguments) {
  std::string output;
  int status = 0;
  Capture(arguments, false, output, status);
  return output;
}

std::optional<std::string> OutputOfSuccess(const std::vector<std::string>& arguments) {
  std::string output;
  int status = 0;
  return Capture(arguments, false, output, status) == 0 && status == 0 ? std::optional(output) : std::nullopt;
}

int RunInChild(FunctionRef<void()> work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) FailToStart({"a child process"}, errno);
  if (child > 0) return WaitForProgram(child);
  const int silence = open("/dev/null", O_WRONLY);
  dup2(silence, STDOUT_FILENO);
  try {
    work();
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace foothill
