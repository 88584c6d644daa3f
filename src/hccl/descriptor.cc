#include "hccl/descriptor.h"

#include <unistd.h>

#include <cerrno>
#include <set>
#include <system_error>

#include "base/system/process.h"
#include "base/util/error.h"
#include "hccl/hccl_types.h"

namespace foothill::hccl {
namespace {

struct OpenDescriptors {
  OpenDescriptors() {
    OnFork(nullptr, nullptr, [] {
      for (const int number : std::exchange(Immortal<OpenDescriptors>().numbers, {})) close(number);
    });
  }

  ForkSafeMutex mutex;
  std::set<int> numbers;
};

}  // namespace

Descriptor::Descriptor(int number, const char* do_what) : number_(number) {
  if (number < 0) Fail(HCCL_E_SYSCALL, "cannot {}: {}", do_what, SystemErrorText());
  try {
    auto& open = Immortal<OpenDescriptors>();
    const std::lock_guard lock(open.mutex);
    open.numbers.insert(number);
  } catch (...) {
    close(number);
    throw;
  }
}

Descriptor::~Descriptor() {
  if (!IsOpen()) return;
  auto& open = Immortal<OpenDescriptors>();
  const std::lock_guard lock(open.mutex);
  if (open.numbers.erase(number_) > 0) close(number_);
}

std::string SystemErrorText() { return std::generic_category().message(errno); }

}  // namespace foothill::hccl
