// Copies that put elements in other places. `out` is not empty, has the dtype and rank of `in`, and shares no
// memory with it.
#pragma once

#include <array>
#include <cstdint>

#include "base/types/scalar.h"
#include "base/types/view.h"

namespace foothill::compute {

using AxisAmounts = std::array<int64_t, kMaxRank>;

// Each extent of `out` is a multiple of that of `in`. The first repeats whole axes, the second each element.
void RepeatWhole(const View& out, const View& in);
void RepeatEach(const View& out, const View& in);

// Each shift is less than its extent, and not negative.
void Roll(const View& out, const View& in, const AxisAmounts& shifts);
// As if both were flattened.
void RollFlat(const View& out, const View& in, int64_t shift);

// Puts `in`, which is not empty, at the position `before` of `out`, and `value` around it.
void PadWithValue(const View& out, const View& in, const AxisAmounts& before, const Scalar& value);

enum class TriangleSide : uint8_t { kLower, kUpper };

// Zeroes each matrix beyond a diagonal. Here `out` may be the very same elements as `in`.
void KeepTriangle(const View& out, const View& in, TriangleSide side, int64_t diagonal);

}  // namespace foothill::compute
