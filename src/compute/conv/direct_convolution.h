// Convolutions whose windows overlap much, without a matrix of patches.
#pragma once

#include "base/types/view.h"
#include "compute/conv/patch_kernels.h"

namespace foothill::compute {

// `out` and `input` are [image, channel, three spatial axes]. `filters` is [group, output channel, terms] and
// not empty, with the terms of an input channel together. Returns false, having done nothing, for a
// convolution that does not suit.
bool TryCorrelateDirectly(const View& out, const View& input, const View& filters, const View* bias,
                          const Window& window, Rounding rounding);

}  // namespace foothill::compute
