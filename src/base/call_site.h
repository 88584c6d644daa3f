// Where in the program something was called from, cheaply enough to ask at every instruction of a kernel.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/view.h"

namespace foothill {

// Sites are never destroyed, and equal ones are one object.
struct CallSite {
  // `call` names what was called. `stack` is needed where that is not the thread's own.
  static const CallSite* Here(const char* call);
  static const CallSite* Here(const char* call, ByteRange stack);
  static const CallSite* Of(const char* call, std::span<void* const> return_addresses);
  static const CallSite* WithIndex(uint32_t index);

  static constexpr int kIndexBits = 20;

  std::string call;
  std::vector<void*> return_addresses;  // the innermost few of the program's own code
  uint32_t index;
};

}  // namespace foothill
