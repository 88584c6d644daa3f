#include "base/types/view.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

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

std::optional<Layout> Layout::Reshaped(const Shape& target) const {
  FOOTHILL_DCHECK(shape.ElementCount() == target.ElementCount());
  if (shape.IsEmpty()) return Dense(target);
  Layout result = {.shape = target};
  // From the innermost axis out. `left` elements, `stride` apart, have no axis of the result yet.
  int source = shape.rank;
  int64_t left = 1;
  int64_t stride = 0;
  for (int axis = target.rank - 1; axis >= 0; --axis) {
    if (target[axis] == 1) continue;
    while (left % target[axis] != 0) {
      if (shape[--source] == 1) continue;
      if (left == 1) stride = strides[source];
      if (strides[source] != stride * left) return std::nullopt;
      left *= shape[source];
    }
    result.strides[axis] = stride;
    left /= target[axis];
    if (left > 1) stride *= target[axis];
  }
  return result;
}

Layout Layout::WithoutRepeats() const {
  Layout result = *this;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (strides[axis] == 0) result.shape.dims[axis] = std::min<int64_t>(shape[axis], 1);
  }
  return result;
}

bool ForEachRun(const View& view, int64_t limit, FunctionRef<void(ByteRange)> visit) {
  struct Axis {
    int64_t pitch;
    int64_t extent;
  };
  // Sorted by pitch.
  std::array<Axis, kMaxRank> axes{};
  int rank = 0;
  int64_t run = SizeOf(view.dtype);
  for (int axis = 0; axis < view.layout.shape.rank; ++axis) {
    if (view.layout.strides[axis] == 0) continue;
    axes[rank] = {std::abs(view.layout.strides[axis]) * run, view.layout.shape[axis]};
    for (int at = rank++; at > 0 && axes[at].pitch < axes[at - 1].pitch; --at)
      std::swap(axes[at], axes[at - 1]);
  }
  int first = 0;
  for (; first < rank && axes[first].pitch <= run; ++first)
    run += axes[first].pitch * (axes[first].extent - 1);
  int64_t count = 1;
  for (int axis = first; axis < rank; ++axis) {
    if (axes[axis].extent > limit / count) return false;
    count *= axes[axis].extent;
  }
  std::array<int64_t, kMaxRank> index{};
  uintptr_t begin = view.Bytes().begin;
  for (; count > 0; --count) {
    visit({begin, begin + run});
    for (int axis = first; axis < rank; ++axis) {
      begin += axes[axis].pitch;
      if (++index[axis] < axes[axis].extent) break;
      begin -= std::exchange(index[axis], 0) * axes[axis].pitch;
    }
  }
  return true;
}

}  // namespace foothill
