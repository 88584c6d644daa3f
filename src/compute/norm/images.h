// The two halves of a batch norm, an image at a time. `x` is [batch, channel, ...] and is not empty.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// With fewer elements, a loop over one image would spend its time on starting and ending.
inline constexpr int64_t kLongImage = 32;

// The variance and the mean of each channel. Both outputs are dense, and have the WidenedDType of `x`.
void ChannelMoments(const View& variance, const View& mean, const View& x);

// Whether ScaleImages takes `x` and `out`, and is quicker than an element-wise loop.
bool SuitsScaleImages(DType dtype, const Layout& x, const Layout& out);

// out = x * scale + shift. The last two are dense float32, with a value for each channel. `out` is the very
// same elements as `x`, or shares no memory with it.
void ScaleImages(const View& out, const View& x, const View& scale, const View& shift);

}  // namespace foothill::compute
