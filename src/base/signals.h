// For signal handlers that share a signal with the program.
#pragma once

#include <csignal>

namespace foothill {

// Does what `previous` would have done with the signal.
inline void PassOnSignal(const struct sigaction& previous, int signal, siginfo_t* info, void* context) {
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  if (previous.sa_handler != SIG_DFL && previous.sa_handler != SIG_IGN) return previous.sa_handler(signal);
  if (signal == SIGURG) return;  // ignored by default
  sigaction(signal, &previous, nullptr);
  if (info->si_code <= 0) raise(signal);  // a real fault comes again by itself
}

}  // namespace foothill
