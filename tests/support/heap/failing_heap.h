// Allocations that fail on request. A program that links this has its `new` and `posix_memalign` replaced,
// which a sanitizer does not allow.
#pragma once

#include <cstdint>

namespace test {

// While it lives, allocation number `count` of this thread fails. With 0 none does.
class FailingAllocation {
 public:
  explicit FailingAllocation(int count);
  ~FailingAllocation();
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;

  // Of the newest one of this thread.
  static bool IsPending();

 private:
  int outer_count_;
};

// The same for the threads that are outside any FailingAllocation, as the library's own are, counted
// together. The thread that hosts a meeting of ranks is spared, since a rank that it drops cannot learn why.
void FailAllocationOfOtherThreads(int count);

int64_t FailedAllocationCount();

}  // namespace test
