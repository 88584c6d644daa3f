// Softmaxes of float views, and their gradient. An output of the shape of `x` is either the very same
// elements as an input, or shares no memory with it.
#pragma once

#include <span>

#include "base/types/view.h"

namespace foothill::compute {

// `x` is not empty. Any `statistics` are float64, with extent 1 on the axis. The first gets each row's
// maximum, and the second the logarithm of its sum of e^(x - maximum).
void Softmax(const View& out, const View& x, int axis, bool logarithm, std::span<const View> statistics = {});

// Over the last axis, on which `loss` has extent 1. It is not empty, and no dtype is float64. Here no output
// shares memory with an input.
void SoftmaxCrossEntropy(const View& loss, const View& gradient, const View& logits, const View& labels);

// `x` is the output of the softmax, and is not empty.
void SoftmaxBackward(const View& out, const View& grad, const View& x, int axis, bool logarithm);

}  // namespace foothill::compute
