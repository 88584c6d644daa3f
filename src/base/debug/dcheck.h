// Preconditions of our own code. They are tested in the sanitizer builds, and cost nothing in a release.
#pragma once

#include <cstdio>
#include <cstdlib>

#ifndef FOOTHILL_DEBUG_CHECKS
#define FOOTHILL_DEBUG_CHECKS 0
#endif

namespace foothill {

[[noreturn, gnu::cold]] inline void FailDebugCheck(const char* file, int line, const char* condition) {
  std::fprintf(stderr, "%s:%d: a bug in Foothill: %s is false\n", file, line, condition);
  std::abort();
}

}  // namespace foothill

#define FOOTHILL_DCHECK(condition)                                                                    \
  (FOOTHILL_DEBUG_CHECKS && !(condition) ? ::foothill::FailDebugCheck(__FILE__, __LINE__, #condition) \
                                         : void())
