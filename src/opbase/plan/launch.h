// An operator's second call.
#pragma once

#include <cstdint>

#include "opbase/plan/plan.h"

namespace foothill {

// As the caller of the second call describes it.
struct Workspace {
  void* data = nullptr;
  uint64_t size = 0;
};

// Hands the steps to the stream, with the addresses that the arguments have now. An operand that does not fit
// its memory becomes a fault in the stream, and nothing runs. A workspace that is too small throws.
void Launch(const Plan& plan, Stream& stream, Workspace workspace);

}  // namespace foothill
