#pragma once

#include <cstdint>

#include <span>

#include "ascendc/core.h"

namespace foothill::ascendc {

inline constexpr int64_t kMaxBlocks = 65535;

// Whether any of a kernel's arguments is the host's. If none is, it has no business outside device memory.
bool HasHostPointer(std::span<const void* const> pointers);

// Runs every block of a kernel on the thread pool. If any faults, it throws the fault of the lowest.
void RunGrid(const abi::Closure& closure, int64_t block_count, const AccessRules& access,
             const OperatorSettings& settings);

}  // namespace foothill::ascendc
