#include "runtime/overflow_mode.h"

#include <atomic>

#include "base/settings.h"

namespace foothill {
namespace {

std::atomic<bool> is_set_to_saturate = false;

}  // namespace

bool Saturates() {
  static const bool lacks_infinity = !GetSettings().chip->family->has_infinity;
  return lacks_infinity || is_set_to_saturate.load(std::memory_order_relaxed);
}

void SetSaturates(bool saturates) { is_set_to_saturate = saturates; }

}  // namespace foothill
