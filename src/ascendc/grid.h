#pragma once

#include <cstdint>

#include "ascendc/core.h"

namespace foothill::ascendc {

inline constexpr int64_t kMaxBlocks = 65535;

// Runs every block of a kernel on the thread pool. If any faults, it throws the fault of the lowest.
void RunGrid(const abi::Closure& closure, int64_t block_count, const AccessRules& access,
             const OperatorSettings& settings);

}  // namespace foothill::ascendc
