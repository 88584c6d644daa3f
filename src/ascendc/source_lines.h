#pragma once

#include <span>
#include <string>

namespace foothill::ascendc {

// " at add.cpp:12 in KernelAdd::Compute", for the innermost of these return addresses that is in a kernel's
// own source. Without debug information it gives a function or file and an offset, and failing that, "".
std::string KernelSourceLine(std::span<void* const> return_addresses);

}  // namespace foothill::ascendc
