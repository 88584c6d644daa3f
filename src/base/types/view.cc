#include "base/types/view.h"

#include <algorithm>

#include "base/debug/dcheck.h"
#include "base/util/text.h"

namespace foothill {

Shape Shape::Of(std::initializer_list<int64_t> extents) {
  FOOTHILL_DCHECK(extents.size() <= kMaxRank);
  Shape shape;
  for (const int64_t extent : extents) shape.dims[shape.rank++] = extent;
  return shape;
}

std::string ToText(const Shape& shape) { return Format("[{}]", Join(shape.extents())); }

std::optional<Shape> Broadcast(const Shape& a, const Shape& b) {
  const Shape& shorter = a.rank < b.rank ? a : b;
  Shape result = a.rank < b.rank ? b : a;
  for (int axis = 0; axis < shorter.rank; ++axis) {
    int64_t& extent = result.dims[result.rank - shorter.rank + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      return std::nullopt;
    }
  }
  return result;
}

bool BroadcastsTo(const Shape& from, const Shape& to) { return Broadcast(from, to) == to; }

Layout Layout::Dense(const Shape& shape) {
  Layout layout{.shape = shape};
  if (shape.IsEmpty()) return layout;
  int64_t stride = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    layout.strides[axis] = shape[axis] == 1 ? 0 : stride;
    stride *= shape[axis];
  }
  return layout;
}

Layout Layout::BroadcastTo(const Shape& target) const {
  FOOTHILL_DCHECK(BroadcastsTo(shape, target));
  Layout result{.shape = target};
  for (int axis = 0; axis < shape.rank; ++axis)
    result.strides[target.rank - shape.rank + axis] = strides[axis];
  return result;
}

Layout Layout::WithoutRepeats() const {
  Layout result = *this;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (strides[axis] == 0) result.shape.dims[axis] = std::min<int64_t>(shape[axis], 1);
  }
  return result;
}

}  // namespace foothill
