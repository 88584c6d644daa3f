// Discrete Fourier transforms of any length, in float64 and in n log n time.
#pragma once

#include <cstdint>

#include "base/types/view.h"

namespace foothill::compute {

inline constexpr int64_t kMaxFourierLength = int64_t{1} << 29;

struct FourierOptions {
  int64_t length;
  bool is_inverse = false;  // the exponent is positive; `scale` alone normalizes
  // The input has positions 0 to length / 2 of a sequence whose others are their conjugates.
  bool is_hermitian = false;
  double scale = 1;
};

// Transforms the rows of `in`, which is [batches, rows, n], after multiplying them by `window`, if given.
// That has `length` elements.
//
// `out` is not empty and shares no memory with the others. It gets as many of the first results as its axis 2
// has. If it is real, it gets their real parts, or else both parts on a fourth axis.
void Fourier(const View& out, const View& in, const View* window, const FourierOptions& options);

}  // namespace foothill::compute
