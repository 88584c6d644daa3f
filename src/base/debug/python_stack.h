// The lines of the Python code that made a call. The interpreter is found at run time, by its public C API.
#pragma once

#include <string_view>
#include <vector>

#include "base/debug/source_lines.h"

namespace foothill {

// Innermost first, without the frames of PyTorch, torch_npu and Foothill's own package; empty if there is no
// interpreter. A thread that runs no Python, such as autograd's, gets the lines of the last thread that did.
// The caller need not hold the GIL, and may hold locks that the GIL's holder waits for.
std::vector<SourcePlace> PythonStack();

// Whether the program or library at this path is Python, or a layer that passes its calls on.
bool IsPythonMachinery(std::string_view module);

}  // namespace foothill
