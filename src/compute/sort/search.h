#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// For each of `values`, where it would go in a rising sequence: before its equals, or with `right` after
// them. The sequences are on the last axis. There is one for all values, or one for each row of them, and
// they may be empty. Both sides are compared in `dtype`, which is one of the three of inner loops. `out` is
// not empty.
void SearchSorted(const View& out, const View& sequences, const View& values, DType dtype, bool right);

}  // namespace foothill::compute
