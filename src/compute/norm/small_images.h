// The last step of a batch norm, for images so small that an element-wise loop would spend its time between
// them.
#pragma once

#include "base/types/view.h"

namespace foothill::compute {

// Whether `x`, which is [batch, channel, ...] and not empty, and `out` suit ScaleSmallImages.
bool AreSmallImages(DType dtype, const Layout& x, const Layout& out);

// out = x * scale + shift. The last two are dense float32, with a value for each channel. `out` is the very
// same elements as `x`, or shares no memory with it.
void ScaleSmallImages(const View& out, const View& x, const View& scale, const View& shift);

}  // namespace foothill::compute
