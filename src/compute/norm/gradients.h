// The gradients of normalisations, on float views whose `x` is not empty. An output of its
// shape is either the very same elements as `x` or `grad`, or shares no memory with them.
#pragma once

#include <cstdint>

#include "base/types/view.h"
#include "compute/core/row_matrix.h"
#include "compute/elementwise/loops.h"

namespace foothill::compute {

namespace loops {

// grad, x, mean, of_grad, of_x, offset. It gives grad * of_grad + (x - mean) * of_x + offset.
Loops BatchNormElemtBackward;

}  // namespace loops

// Null views are left out. The statistics and the weight have their elements in row-major order.
struct NormalizationGradient {
  const View* grad;
  const View* x;
  const View* mean;  // null if the mean was not subtracted
  const View* rstd;
  const View* weight;
  const View* of_x;
  const View* of_weight;
  const View* of_bias;
};

// Over the last `axes` axes.
void NormalizeLayersBackward(const NormalizationGradient& operands, int64_t axes);

// For these two, `x` is [batch, channels, ...], and each channel has a weight. The statistics are
// [batch, groups] for the first, whose weight has rank 1, and [channels] for the second.
void NormalizeGroupsBackward(const NormalizationGradient& operands, int64_t groups);
void NormalizeChannelsBackward(const NormalizationGradient& operands);

// The sums over `axes` of grad, and of grad * (x - centres). The outputs and the centres have extent 1 there.
// It is quick if the other axes are dense in memory.
void SumGradientColumns(const View& sums, const View& dots, const View& grad, const View& x,
                        const View& centres, AxisSet axes);

}  // namespace foothill::compute
