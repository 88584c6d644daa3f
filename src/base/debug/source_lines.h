// From return addresses to the places in a program's own source.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/types/view.h"

namespace foothill {

struct SourcePlace {
  std::string module;  // the program or library
  uintptr_t offset = 0;
  std::string function;  // may be empty
  std::string file;      // empty without debug information
  int line = 0;
  std::string spelled_function{};  // with the templates behind half and the like, as suppressions may have it
};

// "add.cpp:12", or else "app+0x1234".
std::string ToText(const SourcePlace& place);

// False for Foothill's libraries and for those of the C and C++ runtimes.
bool IsProgramCode(const void* return_address);
// The path of the program or library that has such code, or "".
std::string ModuleOf(const void* return_address);
// All such code that is loaded now.
std::vector<ByteRange> ProgramCode();

// Innermost first, with inlined calls spelled out, and without the headers of the kernel API and of the C++
// library. Slow at first: it reads each module's debug information.
std::vector<SourcePlace> PlacesOf(std::span<void* const> return_addresses);

// " at add.cpp:12 in KernelAdd::Compute", for the innermost place that has a line. Without debug information
// it gives a function or file and an offset, and failing that, "".
std::string InnermostLine(std::span<void* const> return_addresses);

}  // namespace foothill
