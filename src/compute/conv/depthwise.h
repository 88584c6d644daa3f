// Convolutions with one input channel in each group. As products they would use each patch too few times to
// repay gathering it.
#pragma once

#include "base/types/view.h"
#include "compute/conv/convolution.h"

namespace foothill::compute {

// Takes the arguments of Convolve. Returns false, having done nothing, if they do not suit it.
bool TryConvolveDepthwise(const View& out, const View& input, const View& weight, const View* bias,
                          const ConvolutionOptions& options);

}  // namespace foothill::compute
