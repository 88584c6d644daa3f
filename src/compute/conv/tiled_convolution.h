// Convolution with channels last, for small images and for Winograd's algorithm.
#pragma once

#include "compute/conv/patch_kernels.h"

namespace foothill::compute {

// `filters` is [group, output channel, input channel, taps...], and not empty. False if another way is
// quicker, or if a result of Winograd's algorithm is not finite; `out` may have been written then.
bool TryCorrelateInTiles(const View& out, const View& input, const View& filters, const View* bias,
                         const Window& window, const ConvolutionOptions& options);

}  // namespace foothill::compute
