// Running results along one axis of a real view that is not empty. Outputs have its shape, and either are the
// very same elements or share no memory with it.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// Sums or products of the elements as converted to the dtype of `out`.
void ScanTotal(const View& out, const View& x, int axis, bool multiplies);

// The largest or smallest element so far, and its last position. NaN wins.
void ScanExtreme(const View& values, const View& positions, const View& x, int axis, bool largest);

}  // namespace foothill::compute
