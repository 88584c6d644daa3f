// Convolutions with one input channel in each group. As products they would use each patch too few times to
// repay gathering it.
#pragma once

#include "base/types/view.h"
#include "compute/conv/patch_kernels.h"

namespace foothill::compute {

// `out` and `input` are [image, channel, three spatial axes]. `filters` is [group, output channel, input
// channel, three axes of taps] and not empty. Returns false, having done nothing, if they do not suit it.
bool TryCorrelateDepthwise(const View& out, const View& input, const View& filters, const View* bias,
                           const Window& window, Rounding rounding);

}  // namespace foothill::compute
