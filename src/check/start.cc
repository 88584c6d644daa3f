// Starts the checkers that the settings ask for, and ends a checked process.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "base/debug/observer.h"
#include "base/settings.h"
#include "check/checkers.h"
#include "check/report/reporter.h"
#include "check/state/lock.h"

namespace foothill::check {
namespace {

std::atomic<bool> is_checking = false;

void Finish(int status, void* /*argument*/) {
  if (!is_checking.exchange(false)) return;
  EndProtection();
  // A program that gives up does not clean up.
  if (status == 0) ReportLeaks();
  if (FinishReporter() && status == 0) std::exit(1);  // the C library goes on with the remaining handlers
}

// Exit handlers run in reverse order, so the sooner this is called, the more of the program's clean-up is
// seen.
void FinishAtExit() { [[maybe_unused]] static const int registered = on_exit(Finish, nullptr); }

void StartCheckers() {
  const auto wants = [](std::initializer_list<Kind> kinds) { return std::ranges::any_of(kinds, IsEnabled); };
  StartReporter();
  WatchCurrentCall();
  WatchAllocations();
  WatchPoolPieces();
  CheckFailures();
  CheckHandles();
  CheckAddressKinds();
  CheckBounds();
  if (wants({Kind::kIgnoredWorkspace})) CheckWorkspaces();
  if (wants({Kind::kMissingSync, Kind::kFreedInUse})) CheckStreamOrder();
  CheckCaptures();
  if (wants({Kind::kUninitialized})) WatchFreshMemory();
  // After those, since it asks them what to protect, and before any checker that reads memory.
  CheckHostAccess();
  if (wants({Kind::kUninitialized})) {
    CheckUndefinedValues();
    CheckUndefinedLanes();
  }
  CheckKernelRules();
  if (wants({Kind::kPipeRace, Kind::kVectorRace, Kind::kScalarRace, Kind::kUnmatchedFlag})) CheckPipeOrder();
  if (wants({Kind::kCoreRace, Kind::kSharedCacheLine})) CheckCoreOrder();
  if (wants({Kind::kFailsOnDevice, Kind::kMayFailOnDevice})) CheckDeviceRules();
  FinishAtExit();
  is_checking = true;
}

void StartIfAskedFor() {
  if (GetSettings().refusing != Refusing::kOff) RefuseAsDevice();
  if (GetSettings().checking != Checking::kOff) StartCheckers();
}

// Before all other code but the tracers', so that a fork takes the checkers' lock only after it has waited
// for the work that needs it.
[[gnu::constructor(102)]] void Register() {
  Lock::PrepareForForks();
  AddObserverStart(StartIfAskedFor);
  if (AreObserversAskedFor()) FinishAtExit();
}

}  // namespace
}  // namespace foothill::check
