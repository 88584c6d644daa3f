// Converts a program's own values for storage in a host tensor.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/types/dtype.h"
#include "opdev/number_types.h"

namespace foothill::compute {

inline constexpr DTypeSet kHostValueTargets = kRealTypes | kWideUnsignedTypes;

// Writes `count` elements of `target`, which is one of kHostValueTargets. Both arrays may have any alignment,
// and may overlap: the result is as if `values` had been copied first. Any floating-point mode will do.
//
// The rules are those of Convert, with two exceptions. A value is rounded once on its way to a half type. A
// float becomes true if its magnitude exceeds float's epsilon, so NaN becomes false.
void ConvertHostValues(std::byte* out, DType target, const void* values, abi::SourceType source,
                       int64_t count);

}  // namespace foothill::compute
