// Element-wise work that pairs the two halves of an axis. Views have float dtypes and are not empty, and
// outputs share no memory with inputs.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

enum class GateFunction : uint8_t { kSigmoid, kSilu, kErfGelu, kTanhGelu };

// out = function(gate) * value
void ApplyGate(GateFunction function, const View& out, const View& gate, const View& value);

enum class RotaryPairs : uint8_t { kHalves, kNeighbours };

// out = in * cos + turned * sin, where `turned` has (-b, a) for each pair (a, b) along the last axis.
void RotatePairs(RotaryPairs pairs, const View& out, const View& in, const View& cos, const View& sin);

}  // namespace foothill::compute
