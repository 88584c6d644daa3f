#include "base/system/signals.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <utility>

#include "base/system/process.h"

namespace foothill {
namespace {

using Handler = void (*)(int, siginfo_t*, void*);

// A handler that displaces ours often passes signals on to it, or puts it back later. Each handler that we
// displace therefore gets an entry point of its own, so that a signal goes down the chain and not in a
// circle.
constexpr size_t kEntries = 8;

struct Chain {
  std::array<struct sigaction, kEntries> displaced;
  size_t count;
};

std::array<Chain, NSIG> chains;
std::array<std::atomic<SignalHook>, 4> hooks;
std::atomic<size_t> hook_count = 0;

void PassOn(const struct sigaction& action, int signal, siginfo_t* info, void* context) {
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
    if ((action.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
    return (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(signal, info, context)
                                               : action.sa_handler(signal);
  }
  if (signal == kInterruptSignal) return;
  sigaction(signal, &action, nullptr);
  if (info->si_code <= 0) raise(signal);  // a real fault comes again by itself
}

template <size_t kEntry>
void Handle(int signal, siginfo_t* info, void* context) {
  const int interrupted_errno = errno;
  const bool is_handled = std::ranges::any_of(
      hooks, [&](SignalHook hook) { return hook != nullptr && hook(signal, info, context); });
  errno = interrupted_errno;
  if (!is_handled) PassOn(chains[signal].displaced[kEntry], signal, info, context);
}

constexpr auto kHandlers = []<size_t... kEntry>(std::index_sequence<kEntry...>) {
  return std::array<Handler, kEntries>{Handle<kEntry>...};
}(std::make_index_sequence<kEntries>());

bool IsClaimed(int signal, struct sigaction& current) {
  sigaction(signal, nullptr, &current);
  return std::ranges::count(kHandlers, current.sa_sigaction) > 0 && (current.sa_flags & SA_SIGINFO) != 0;
}

}  // namespace

void AddSignalHook(SignalHook hook) { hooks.at(hook_count++) = hook; }

bool ClaimSignal(int signal) {
  struct sigaction current = {};
  if (IsClaimed(signal, current)) return false;
  struct ClaimMutex : ForkSafeMutex {};
  const std::lock_guard<std::mutex> lock(Immortal<ClaimMutex>());
  if (IsClaimed(signal, current)) return false;
  // A program that saves and restores a handler with signal() puts ours back without its flags.
  size_t entry = std::ranges::find(kHandlers, current.sa_sigaction) - kHandlers.begin();
  if (entry == kEntries) {
    Chain& chain = chains[signal];
    const size_t last = std::min(chain.count, kEntries - 1);
    for (entry = 0; entry < last && chain.displaced[entry].sa_handler != current.sa_handler;) ++entry;
    chain.displaced[entry] = current;
    chain.count = std::max(chain.count, entry + 1);
  }
  struct sigaction action = {};
  action.sa_sigaction = kHandlers[entry];
  sigemptyset(&action.sa_mask);
  sigaddset(&action.sa_mask, kInterruptSignal);
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(signal, &action, nullptr);
  return true;
}

}  // namespace foothill
