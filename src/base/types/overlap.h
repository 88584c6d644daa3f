// Whether strided views share memory. The exact question is NP-hard, so after a bounded search the answer
// is "may"; slices, transposes and interleaved views of one tensor are all decided exactly.
#pragma once

#include "base/types/view.h"

namespace foothill {

// Neither view may be empty.
bool MayOverlap(const View& a, const View& b);

// Whether two indices may address one element. The layout must not be empty.
bool MayOverlapItself(const Layout& layout);

}  // namespace foothill
