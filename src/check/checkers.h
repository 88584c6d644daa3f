// Each of these adds the observers of one file. start.cc has their order.
#pragma once

#include "base/system/process.h"

namespace foothill::check {

// What the checkers share.
void WatchCurrentCall();
void WatchAllocations();

void CheckFailures();
void CheckHandles();
void CheckAddressKinds();
void CheckBounds();
void CheckStreamOrder();
void CheckCaptures();
void WatchFreshMemory();
void CheckHostAccess();
void CheckUndefinedValues();
void CheckUndefinedLanes();
void CheckKernelRules();
void CheckPipeOrder();
void CheckCoreOrder();

void LogCalls();
void WriteTimeline();

// At exit.
void ReportLeaks();
void EndProtection();

// Makes the one Observer of the process listen to the events of each of these interfaces.
template <class Observer, class... Interfaces>
void Subscribe() {
  (Interfaces::All().push_back(&Immortal<Observer>()), ...);
}

}  // namespace foothill::check
