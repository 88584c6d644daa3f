// torch_npu frees the arguments of queued calls on a thread that polls with sleeps of a microsecond. It wakes
// some 15,000 times a second, and each time takes a core from our work: a third of a model's time on two
// cores of a virtual machine.
#pragma once

namespace foothill {

// Lets the sleeps of each such thread last a few milliseconds.
void CalmReleaseThreads();

}  // namespace foothill
