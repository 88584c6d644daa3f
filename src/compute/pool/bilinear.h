// Resizing images by linear interpolation on both axes.
#pragma once

#include <array>

#include "base/types/view.h"

namespace foothill::compute {

// Both are [N, C, H, W] of a float dtype, not empty, and share no memory. Positions follow PyTorch's rules. A
// scale above 0 takes the place of the ratio of the sizes, unless the corners are aligned.
void ResizeBilinearly(const View& out, const View& in, bool aligns_corners, std::array<double, 2> scales);

}  // namespace foothill::compute
