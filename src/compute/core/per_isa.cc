#include "compute/core/per_isa.h"

#include "base/settings.h"

namespace foothill::compute {

const void* ForActiveIsa(const std::array<const void*, 3>& tables) {
  const Isa isa = GetSettings().isa;
  return tables[isa == Isa::kAvx512 ? 2 : isa == Isa::kAvx2 ? 1 : 0];
}

}  // namespace foothill::compute
