// What embedding layers need beside a lookup. Any view may be empty, and none shares memory with an output.
// Each function throws a fault for an index that is out of range, before it writes anything.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// Each row of `out` gets the sum or the mean of the rows of `grad` that have its index. The row
// `padding_index` gets 0.
void EmbeddingGradient(const View& out, const View& grad, const View& indices, int64_t padding_index,
                       bool averages);

}  // namespace foothill::compute
