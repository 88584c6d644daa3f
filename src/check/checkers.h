// Each of these adds the observers of one file. start.cc has their order.
#pragma once

#include "base/debug/subscribe.h"
#include "base/types/view.h"

namespace foothill::check {

// What the checkers share.
void WatchCurrentCall();
void WatchAllocations();
void WatchPoolPieces();

void CheckFailures();
void CheckHandles();
void CheckAddressKinds();
void CheckBounds();
void CheckWorkspaces();
void CheckStreamOrder();
void CheckCaptures();
void WatchFreshMemory();
void CheckHostAccess();
void CheckUndefinedValues();
void CheckUndefinedLanes();
void CheckKernelRules();
void CheckPipeOrder();
void CheckCoreOrder();
void CheckDeviceRules();

// For FOOTHILL_REFUSE. It needs none of the others.
void RefuseAsDevice();

// Lets a checker poison these bytes. They stay open for as long as it holds the checkers' lock.
void OpenExposedPages(ByteRange bytes);

// At exit.
void ReportLeaks();
void EndProtection();

}  // namespace foothill::check
