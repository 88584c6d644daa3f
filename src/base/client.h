// Which client the process runs. torch_npu hides some errors, and its users read Python, so the runtime and
// the checkers report differently under it. What an operator computes never depends on this.
#pragma once

namespace foothill {

// For src/clients, as the wheel loads. `calm_threads` is what CalmClientThreads does.
void NoteTorchNpu(void (*calm_threads)());
bool IsUnderTorchNpu();

// A client's threads expect the CPUs to be free while a device works. This asks those that have started so
// far to poll less often.
void CalmClientThreads();

}  // namespace foothill
