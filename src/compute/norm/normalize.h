// Softmaxes and normalisations of float views. An output of the input's shape is either the very same
// elements as the input or shares no memory with it.
#pragma once

#include <span>

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

// `x` is not empty. Any `statistics` are float64, with extent 1 on the axis. The first gets each row's
// maximum, and the second the logarithm of its sum of e^(x - maximum).
void Softmax(const View& out, const View& x, int axis, bool logarithm, std::span<const View> statistics = {});

// Over the last axis, on which `loss` has extent 1. It is not empty, and no dtype is float64. Here no output
// shares memory with an input.
void SoftmaxCrossEntropy(const View& loss, const View& gradient, const View& logits, const View& labels);

// There is at least one row, which may have no elements. Null views are left out.
struct Normalization {
  const View* x;
  const View* addend;  // of the shape of x; the sum is what is normalised
  const View* weight;
  const View* bias;
  const View* out;
  const View* sum;
  // These have a value for each row. They are written last and never read, so they may overlap.
  const View* mean;
  const View* rstd;
  double epsilon;
  bool centres;  // subtracts the mean; otherwise it divides by the root mean square alone
};

// Over the last `axes` axes, which the weight and bias have, and on which the statistics have extent 1.
void NormalizeLayers(const Normalization& operands, int axes);

// `x` is [batch, channels, ...], the weight and bias [channels], and the statistics [batch, groups]. There is
// no addend.
void NormalizeGroups(const Normalization& operands, int64_t groups);

}  // namespace foothill::compute
