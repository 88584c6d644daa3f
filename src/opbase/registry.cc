#include "opbase/registry.h"

#include <algorithm>
#include <string_view>

#include "base/system/process.h"

namespace foothill {
namespace {

struct Registry {
  ForkSafeMutex mutex;
  std::vector<const OperatorInfo*> operators;
};

}  // namespace

OperatorRegistration::OperatorRegistration(const OperatorInfo& info) noexcept {
  auto& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  registry.operators.push_back(&info);
}

std::vector<const OperatorInfo*> RegisteredOperators() {
  auto& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  std::vector<const OperatorInfo*> sorted = registry.operators;
  std::ranges::sort(sorted, {}, [](const OperatorInfo* info) { return std::string_view(info->name); });
  return sorted;
}

}  // namespace foothill
