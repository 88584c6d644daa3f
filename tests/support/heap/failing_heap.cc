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

bool IsThisOneDue() {
  if (own_countdown == 0) return false;
  if (own_countdown != kOutsideAny) return --own_countdown == 0;
  if (shared_countdown <= 0 || HostsMeeting()) return false;
  return --shared_countdown == 0;
}

bool MustFail() {
  if (!IsThisOneDue()) return false;
  ++failure_count;
  return true;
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
