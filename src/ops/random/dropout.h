#pragma once

#include "opbase/planner.h"

namespace foothill {

// A dropout mask for a tensor of this shape: a line of uint8 with a bit for each element, the lowest of each
// byte first, where 1 keeps it. Returns the bytes that are needed, made dense.
Tensor DropoutBits(Planner& planner, const Tensor& mask, std::span<const int64_t> extents);

}  // namespace foothill
