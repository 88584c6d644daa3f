// Normalisations of float views. An output of the input's shape is either the very same
// elements as the input or shares no memory with it.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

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
