#include "support/heap/failing_heap.h"

#include <malloc.h>
#include <sys/prctl.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>

namespace test {
namespace {

constexpr int kOutsideAny = -1;

thread_local int own_countdown = kOutsideAny;
std::atomic<int> shared_countdown = 0;
std::atomic<int64_t> failure_count = 0;

bool HostsMeeting() {
  std::array<char, 16> name{};
  prctl(PR_GET_NAME, name.data());
  return std::string_view(name.data()) == "foothill-meet";
}

bool MustFail() {
  const bool fails = own_countdown == kOutsideAny
                         ? shared_countdown > 0 && !HostsMeeting() && --shared_countdown == 0
                         : own_countdown > 0 && --own_countdown == 0;
  if (fails) ++failure_count;
  return fails;
}

}  // namespace

FailingAllocation::FailingAllocation(int count) : outer_count_(std::exchange(own_countdown, count)) {}
FailingAllocation::~FailingAllocation() { own_countdown = outer_count_; }
bool FailingAllocation::IsPending() { return own_countdown > 0; }

void FailAllocationOfOtherThreads(int count) { shared_countdown = count; }

int64_t FailedAllocationCount() { return failure_count; }

}  // namespace test

void* operator new(size_t size) {
  void* memory = test::MustFail() ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

extern "C" int posix_memalign(void** memory, size_t alignment, size_t size) noexcept {
  *memory = test::MustFail() ? nullptr : memalign(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}
