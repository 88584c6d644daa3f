#include "ascendc/traps.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>
#include <vector>

#include "base/debug/source_lines.h"
#include "base/settings.h"
#include "base/system/buffer.h"
#include "base/system/signals.h"

namespace foothill::ascendc {
namespace {

constexpr size_t kSignalStackBytes = 256 * kKiB;
constexpr int kTicksPerSecond = 20;

// Set on the threads that have run blocks. On any other, reading a thread-local variable may allocate.
pthread_key_t armed_key;

bool OnSignal(int signal, siginfo_t* info, void* context) {
  Core* core = pthread_getspecific(armed_key) != nullptr ? Core::Current() : nullptr;
  if (core == nullptr) return false;
  if (signal == kInterruptSignal && core->launch().timed_out) {
    core->InterruptFromSignal(context);  // if that has no effect, the watchdog tries again
  } else if (signal == SIGABRT && info->si_code == SI_TKILL) {
    core->FaultFromSignal(context, "an assert failed, or it called abort", nullptr);
  } else if (signal == kInterruptSignal || info->si_code <= 0) {
    return false;
  } else if (signal == SIGFPE) {
    core->FaultFromSignal(context, "integer division by zero, or an overflowing one", nullptr);
  } else if (signal == SIGILL) {
    core->FaultFromSignal(
        context,
        "it reached a trap, which compilers put where a division by zero or a null pointer is certain",
        nullptr);
  } else if (core->IsOverflowing(info->si_addr)) {
    core->FaultFromSignal(context, "its stack of 1 MiB overflowed", nullptr);
  } else {
    core->FaultFromSignal(context,
                          info->si_addr != nullptr ? "invalid memory access"
                                                   : "invalid memory access through a null or wild pointer",
                          info->si_addr);
  }
  return true;
}

bool IsBeingDebugged() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "TracerPid:";) {
  }
  int tracer = 0;
  return status >> tracer && tracer != 0;
}

class Watchdog {
 public:
  void AddThread() {
    const std::lock_guard lock(mutex_);
    ForgetParent();
    threads_.push_back(pthread_self());
  }

  void RemoveThread() {
    const std::lock_guard lock(mutex_);
    std::erase(threads_, pthread_self());
  }

  void Watch(LaunchState& launch) {
    const std::lock_guard lock(mutex_);
    ForgetParent();
    if (!is_running_) StartThread("foothill-watch", [this] { Serve(); });
    is_running_ = true;
    launches_.push_back({&launch, GetSettings().kernel_timeout_seconds * kTicksPerSecond});
  }

  void Unwatch(LaunchState& launch) {
    const std::lock_guard lock(mutex_);
    std::erase_if(launches_, [&](const Watched& watched) { return watched.launch == &launch; });
  }

  // Changes in a forked child, whose threads must announce themselves anew.
  static inline std::atomic<int> generation = 1;

 private:
  struct Watched {
    LaunchState* launch;
    int ticks_left;
  };

  void ForgetParent() {
    if (std::exchange(known_generation_, generation.load()) == generation) return;
    threads_.clear();
    launches_.clear();
    is_running_ = false;
  }

  // It never needs waking, so a launch costs no system call; after five idle seconds it ends.
  void Serve() {
    for (int idle_ticks = 0;;
         std::this_thread::sleep_for(std::chrono::milliseconds(1000 / kTicksPerSecond))) {
      const std::lock_guard lock(mutex_);
      idle_ticks = launches_.empty() ? idle_ticks + 1 : 0;
      is_running_ = idle_ticks < 5 * kTicksPerSecond;
      if (!is_running_) return;
      for (Watched& watched : launches_) {
        if (watched.ticks_left > 0) {
          --watched.ticks_left;
        } else if (!IsBeingDebugged()) {
          Interrupt(*watched.launch);
        }
      }
    }
  }

  void Interrupt(LaunchState& launch) {
    // A block that calls instructions stops by itself, and gets one tick to do so.
    if (!launch.timed_out) {
      launch.program_code = ProgramCode();
      launch.timed_out = true;
      return;
    }
    ClaimSignal(kInterruptSignal);
    for (const pthread_t thread : threads_) pthread_kill(thread, kInterruptSignal);
  }

  ForkSafeMutex mutex_;
  std::vector<pthread_t> threads_;  // that have run blocks
  std::vector<Watched> launches_;
  bool is_running_ = false;
  int known_generation_ = 0;
};

[[gnu::constructor]] void CountForks() {
  OnFork(nullptr, nullptr, [] { ++Watchdog::generation; });
}

thread_local int armed_generation = 0;
thread_local std::byte* signal_stack = nullptr;

void DisarmThread(void* /*key*/) {
  Immortal<Watchdog>().RemoveThread();
  armed_generation = 0;
  if (signal_stack == nullptr) return;
  const stack_t disabled = {.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  sigaltstack(&disabled, nullptr);
  FreeBuffer()(std::exchange(signal_stack, nullptr));
}

// At each launch, since test frameworks and crash reporters install handlers whenever they like.
void ClaimSignals() {
  [[maybe_unused]] static const bool has_hook = [] {
    if (pthread_key_create(&armed_key, DisarmThread) != 0) throw std::bad_alloc();
    StackTrace().Capture();  // the first use loads a library, which a handler must not
    AddSignalHook(OnSignal);
    return true;
  }();
  // Asking about them all takes longer than a small launch, and whoever handles faults takes SIGSEGV too.
  thread_local std::chrono::steady_clock::time_point next_look;
  const auto now = std::chrono::steady_clock::now();
  if (!ClaimSignal(SIGSEGV) && now < next_look && GetSettings().checking == Checking::kOff) return;
  for (const int signal : {SIGBUS, SIGFPE, SIGILL, SIGABRT}) ClaimSignal(signal);
  next_look = now + std::chrono::microseconds(200);
}

}  // namespace

void ArmTraps() {
  if (armed_generation == Watchdog::generation) return;
  // A handler needs another stack when a fiber's has overflowed.
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    signal_stack = AllocateBuffer(kSignalStackBytes).release();
    stack = {.ss_sp = signal_stack, .ss_flags = 0, .ss_size = kSignalStackBytes};
    sigaltstack(&stack, nullptr);
  }
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, kInterruptSignal);
  pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
  pthread_setspecific(armed_key, &armed_generation);
  Immortal<Watchdog>().AddThread();
  armed_generation = Watchdog::generation;
}

Deadline::Deadline(LaunchState& launch) : launch_(launch) {
  ClaimSignals();
  Immortal<Watchdog>().Watch(launch);
}

Deadline::~Deadline() { Immortal<Watchdog>().Unwatch(launch_); }

}  // namespace foothill::ascendc
