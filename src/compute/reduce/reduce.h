// Reductions of real views over a set of axes. An output has the input's shape with extent 1 on those axes,
// is not empty, shares no memory with the input, and may have any real dtype. Null outputs are left out.
#pragma once

#include <algorithm>
#include <array>

#include <cstdint>

#include "base/types/view.h"
#include "compute/core/row_matrix.h"

namespace foothill::compute {

enum class Total : uint8_t { kSum, kSumWithoutNaN, kMean, kProduct };

// Of the elements as converted to the dtype of `out`, which for a mean is a float.
void ReduceTotal(const View& out, const View& x, AxisSet axes, Total total);

// Whether all elements are nonzero, or any is.
void ReduceTruth(const View& out, const View& x, AxisSet axes, bool all);

// The largest or smallest of at least one element, and along a single axis its first position. NaN wins.
void ReduceExtreme(const View* values, const View* positions, const View& x, AxisSet axes, bool largest);

// The smallest and the largest of all elements, as ReduceExtreme finds them. `x` has rank 1 or more.
template <class T>
std::array<T, 2> ExtremesOf(const View& x) {
  std::array<T, 2> ends{};
  Layout one = {.shape = x.layout.shape};
  std::fill_n(one.shape.dims.begin(), one.shape.rank, 1);
  for (const int end : {0, 1}) {
    const View extreme = {reinterpret_cast<std::byte*>(&ends[end]), kDTypeOf<T>, one};
    ReduceExtreme(&extreme, nullptr, x, (1U << one.shape.rank) - 1, /*largest=*/end == 1);
  }
  return ends;
}

// The rest take floats.
void ReduceNorm(const View& out, const View& x, AxisSet axes, double order);
void ReduceLogSumExp(const View& out, const View& x, AxisSet axes);

struct SpreadOptions {
  int64_t correction;
  bool takes_root;  // the standard deviation, not the variance
};
void ReduceSpread(const View& out, const View* mean, const View& x, AxisSet axes, SpreadOptions options);

// Whether summing or multiplying `from` gives another result if it is first converted to `to`.
bool ConversionMatters(DType from, DType to);

}  // namespace foothill::compute
