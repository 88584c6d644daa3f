// What host_values.cc shares with its loops in host_routes_simd.cc.
#pragma once

#include <array>
#include <limits>
#include <tuple>

#include "compute/core/loop.h"
#include "opdev/number_types.h"

namespace foothill::compute {

using HostSources = abi::SourceTypes<std::tuple>;
inline constexpr size_t kHostSourceCount = std::tuple_size_v<HostSources>;

// A float is true if its magnitude exceeds this.
inline constexpr float kTruthThreshold = std::numeric_limits<float>::epsilon();

// The way from one source type to one target. Where `to_float` is set it runs first, and the rest of the
// route is that of a float. Where neither is set, the cast loop from `stored_as` has the right rules.
struct HostRoute {
  const Loop* to_float = nullptr;
  const Loop* direct = nullptr;
  DType stored_as{};  // has the source's size
};

using HostRoutes = std::array<PerDType<HostRoute>, kHostSourceCount>;  // [source][target]

}  // namespace foothill::compute
