// Scalars beside integer tensors, whose dtype may not hold them.
#pragma once

#include <cstdint>

#include "opbase/planner.h"

namespace foothill {

enum class Range : uint8_t { kBelow, kWithin, kAbove, kNotANumber };

// Where `value`, once truncated, lies against the range of `dtype`. Only integer dtypes have one.
Range RangeOf(const Scalar& value, DType dtype);

// For a scalar that would give an unrelated result if it wrapped, such as a divisor.
const Scalar& InRange(const ScalarArgument& value, DType dtype);

// The element that a fill writes. As in PyTorch, an unsigned dtype takes small negative integers, so that -1
// sets every bit. Floats convert as by aclnnCast.
Scalar FillValue(const ScalarArgument& value, DType dtype);

}  // namespace foothill
