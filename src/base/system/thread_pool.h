// The process's one pool of compute threads. Any number of threads may use it at once.
#pragma once

#include <cstdint>

#include "base/util/function_ref.h"

namespace foothill {

// Calls body(begin, end) for ranges of at most `grain` items that cover [0, count), on the caller and on any
// idle workers, and returns when all are done. The ranges do not depend on the number of threads. An
// exception from `body` is rethrown here. A nested call runs serially.
void ParallelFor(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

// How many threads a ParallelFor from this thread may use.
int ParallelWidth();

// While it lives, this thread's ParallelFor calls run serially and in order.
class SerialSection {
 public:
  SerialSection();
  ~SerialSection();
  SerialSection(const SerialSection&) = delete;
  SerialSection& operator=(const SerialSection&) = delete;
};

}  // namespace foothill
