#pragma once

#include "compute/index/indexing.h"

namespace foothill::compute {

// ScatterIndexed, for any mode and a real dtype. Without `includes_self`, an element that is hit forgets its
// old value. NaN wins a maximum or minimum, and a mean of integers is rounded down.
void ScatterReduce(const View& table, const IndexedView& to, const View& in, int axis, ScatterMode mode,
                   bool includes_self);

}  // namespace foothill::compute
