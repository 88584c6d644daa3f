// Picks what a mask holds true, in row-major order. `flags` is a dense view of bytes, of which all but 0 are
// true, and may be empty. An output has room on its first axis for all, and shares no memory with an input.
// Each function returns how many it picked, and writes no more of the output than that.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

int64_t CountPicked(const View& flags);

// Each row of `out` is the position of one, as int32 or int64.
int64_t ListPositions(const View& out, const View& flags);

// `values` is dense too, and has the shape of `flags` and the dtype of `out`.
int64_t SelectValues(const View& out, const View& values, const View& flags);

// The reverse: `out` gets `self`, but where picked the first elements of `values`, of any shape, in turn.
// Here the flags are not empty, and `self` may be the very same elements as `out`. Throws a fault if there
// are too few values.
void PlaceValues(const View& out, const View& self, const View& values, const View& flags);

}  // namespace foothill::compute
