// The gradient of an ordinary convolution's filters.
#pragma once

#include "compute/conv/convolution.h"

namespace foothill::compute {

// Into how many shares the sum over images and positions is split, so that they can be worked on side by
// side. `filters` and `out` have rank 5.
int64_t FilterGradientShares(const Shape& filters, const Shape& out, int64_t groups);

// `shares` is float32 [share, output channel, input channel and taps], and the gradient is their sum.
// `of_out` is the gradient of the convolution's result. It and `input` have rank 5 and are not empty, and its
// positions are evenly spaced.
void FilterGradient(const View& shares, const View& of_out, const View& input, const Shape& filters,
                    const ConvolutionOptions& options);

}  // namespace foothill::compute
