// Signals that we share with the program, which may install handlers of its own at any time.
#pragma once

#include <csignal>

namespace foothill {

// Ignored by default and hardly used, and debuggers pass it on without stopping. It is blocked while a hook
// runs.
inline constexpr int kInterruptSignal = SIGURG;

// Returns whether it has dealt with the signal.
using SignalHook = bool (*)(int signal, siginfo_t* info, void* context);

// Hooks are asked in the order in which they were added. What none deals with goes to the program's handler.
void AddSignalHook(SignalHook hook);

// Puts the hooks in front of the handler that the signal has now, unless they are there already. It costs
// one system call, and returns whether they had to be put there.
bool ClaimSignal(int signal);

}  // namespace foothill
