#include "hccl/doorbell.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace foothill::hccl {

void Doorbell::Ring() {
  ++rings_;
  if (has_sleeper_) syscall(SYS_futex, &rings_, FUTEX_WAKE, 1);
}

void Doorbell::Wait(uint32_t ticket, std::chrono::milliseconds limit) {
  const timespec time = {limit.count() / 1000, limit.count() % 1000 * 1000000};
  has_sleeper_ = true;
  syscall(SYS_futex, &rings_, FUTEX_WAIT, ticket, &time);
  has_sleeper_ = false;
}

}  // namespace foothill::hccl
