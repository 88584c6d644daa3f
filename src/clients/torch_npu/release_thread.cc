#include "clients/torch_npu/release_thread.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "base/system/signals.h"

namespace foothill {
namespace {

constexpr std::string_view kReleaseThread = "release_thread";
// In nanoseconds. The thread's queue has room for thousands of calls, more than are made in this time.
constexpr uint64_t kTimerSlack = 4'000'000;

// Without privileges, a thread can change only its own timer slack.
bool LengthenOwnSleeps(int signal, siginfo_t* info, void* /*context*/) {
  if (signal != kInterruptSignal || info->si_code != SI_TKILL) return false;
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  if (name.data() != kReleaseThread) return false;
  prctl(PR_SET_TIMERSLACK, kTimerSlack);
  return true;
}

}  // namespace

void CalmReleaseThreads() {
  [[maybe_unused]] static const bool is_hooked = (AddSignalHook(LengthenOwnSleeps), true);
  std::error_code ignored;  // then it only runs more slowly
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    if (name != kReleaseThread) continue;
    ClaimSignal(kInterruptSignal);
    syscall(SYS_tgkill, getpid(), std::stoi(thread.path().filename()), kInterruptSignal);
  }
}

}  // namespace foothill
