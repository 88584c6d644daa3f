// Reads debug information, with libbacktrace.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/debug/source_lines.h"

namespace foothill {

// The name as it is, if it is not mangled. Empty for null.
std::string Demangled(const char* name);

// `call` has only a module and an offset, and that module is loaded at `base`. The result has a place for
// each level of inlining, innermost first, with as much as the module's file tells. There is at least one.
std::vector<SourcePlace> Symbolize(const SourcePlace& call, uintptr_t base);

}  // namespace foothill
