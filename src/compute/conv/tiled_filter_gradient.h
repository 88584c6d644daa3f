// The gradient of a convolution's filters, with channels last.
#pragma once

#include "compute/conv/patch_kernels.h"

namespace foothill::compute {

// As FilterGradient. False if another way is quicker, or if a result of Winograd's algorithm is not finite;
// `shares` may have been written then.
bool TryFilterGradientInTiles(const View& shares, const View& of_out, const View& input, const Window& window,
                              const ConvolutionOptions& options);

}  // namespace foothill::compute
