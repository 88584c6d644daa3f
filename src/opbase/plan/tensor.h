// A tensor as the first call sees it: a shape and a place, but no values.
#pragma once

#include "opbase/plan/plan.h"

namespace foothill {

// An argument of a plan, or another view of the same elements.
struct Tensor {
  ArgumentName name;
  int argument;
  DType dtype;
  int64_t offset;
  Layout layout;

  const Shape& shape() const { return layout.shape; }
  int rank() const { return layout.shape.rank; }
  bool IsEmpty() const { return layout.shape.IsEmpty(); }

  Tensor With(const Layout& other) const { return {name, argument, dtype, offset, other}; }
  Tensor BroadcastTo(const Shape& target) const { return With(layout.BroadcastTo(target)); }
  // The `count` positions of `axis` that begin at `start` and lie `step` apart.
  Tensor Sliced(int axis, int64_t start, int64_t count, int64_t step = 1) const;
  // With a new axis of extent 1 at this position. The rank must be below kMaxRank.
  Tensor WithUnitAxis(int axis) const;
  // One position of `axis`, without that axis.
  Tensor Selected(int axis, int64_t position) const;
  Tensor Transposed(int first, int second) const;
  // With leading axes of extent 1, if its rank is lower.
  Tensor WithRankAtLeast(int lowest) const {
    return rank() >= lowest ? *this : WithUnitAxis(0).WithRankAtLeast(lowest);
  }

  Operand As(Access access) const { return {argument, access, dtype, offset, layout}; }

  // Of reading or writing each element once.
  Cost AccessCost() const {
    return Cost::OfBytes(static_cast<double>(shape().ElementCount() * SizeOf(dtype)));
  }
};

// "self [2, 3]"
std::string ToText(const Tensor& tensor);

}  // namespace foothill
