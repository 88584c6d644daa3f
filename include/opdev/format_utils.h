#pragma once

#include "../graph/utils/type_utils.h"
#include "common_types.h"

namespace op {

inline bool IsPrivateFormat(Format format) { return ::foothill::abi::IsPrivate(format); }

// "ND"
inline Text ToString(Format format) { return ge::TypeUtils::FormatToSerialString(format); }

}  // namespace op
