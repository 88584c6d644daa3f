// Which client the process runs. torch_npu hides some errors, and its users read Python, so the runtime and
// the checkers report differently under it. What an operator computes never depends on this.
#pragma once

namespace foothill {

// For src/clients, as the wheel loads.
void NoteTorchNpu();
bool IsUnderTorchNpu();

}  // namespace foothill
