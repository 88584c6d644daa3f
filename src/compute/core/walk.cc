#include "compute/core/walk.h"

#include <algorithm>
#include <cstdlib>

#include "base/debug/dcheck.h"
#include "base/util/integer.h"

namespace foothill::compute {

Walk::Walk(std::span<const View> outs, std::span<const View> inputs)
    : operand_count_(static_cast<int>(outs.size() + inputs.size())) {
  const Shape& shape = outs[0].layout.shape;
  FOOTHILL_DCHECK(operand_count_ <= kMaxOperands && !shape.IsEmpty());
  int operand = 0;
  for (const std::span<const View> views : {outs, inputs}) {
    for (const View& view : views) {
      FOOTHILL_DCHECK(view.layout.shape == shape);
      data_[operand++] = view.data;
    }
  }
  for (int index = shape.rank - 1; index >= 0; --index) {
    if (shape[index] != 1) Insert(outs, inputs, index);
  }
  MergeAxes();
  ChooseRowAxis();
  while (rank_ < 2) axes_[rank_++] = {.extent = 1, .strides = {}};
}

// Keeps the axes ordered by the first output's stride, which it makes positive.
inline void Walk::Insert(std::span<const View> outs, std::span<const View> inputs, int index) {
  const auto stride_of = [index](const View& view) {
    return view.layout.strides[index] * SizeOf(view.dtype);
  };
  const int64_t stride = stride_of(outs[0]);
  int at = rank_++;
  for (; at > 0 && axes_[at - 1].strides[0] > std::abs(stride); --at) axes_[at] = axes_[at - 1];
  Axis& axis = axes_[at];
  axis.extent = outs[0].layout.shape[index];
  int64_t* next = axis.strides.data();
  for (const View& view : outs) *next++ = stride_of(view);
  for (const View& view : inputs) *next++ = stride_of(view);
  for (int operand = 0; stride < 0 && operand < operand_count_; ++operand) {
    data_[operand] += (axis.extent - 1) * axis.strides[operand];
    axis.strides[operand] = -axis.strides[operand];
  }
}

void Walk::MergeAxes() {
  if (rank_ == 0) return;
  int last = 0;
  for (int next = 1; next < rank_; ++next) {
    bool continues = true;
    for (int operand = 0; operand < operand_count_; ++operand) {
      continues =
          continues && axes_[next].strides[operand] == axes_[last].strides[operand] * axes_[last].extent;
    }
    if (continues) {
      axes_[last].extent *= axes_[next].extent;
    } else {
      axes_[++last] = axes_[next];
    }
  }
  rank_ = last + 1;
}

void Walk::ChooseRowAxis() {
  for (int operand = 1; operand < operand_count_ && !has_transposed_input_; ++operand) {
    int densest = 0;
    for (int axis = 1; axis < rank_; ++axis) {
      const int64_t stride = std::abs(axes_[axis].strides[operand]);
      if (stride != 0 && stride < std::abs(axes_[densest].strides[operand])) densest = axis;
    }
    has_transposed_input_ = densest != 0;
    for (; densest > 1; --densest) std::swap(axes_[densest], axes_[densest - 1]);
  }
}

Tile Walk::FirstPlanes() const {
  Tile tile;
  tile.rows = axes_[1].extent;
  tile.cols = axes_[0].extent;
  for (int operand = 0; operand < operand_count_; ++operand) {
    tile.planes[operand] = {data_[operand], axes_[1].strides[operand], axes_[0].strides[operand]};
  }
  return tile;
}

int64_t Walk::TileCount(int64_t rows, int64_t cols) const {
  int64_t count = CeilDiv(axes_[0].extent, cols) * CeilDiv(axes_[1].extent, rows);
  for (int axis = 2; axis < rank_; ++axis) count *= axes_[axis].extent;
  return count;
}

void Walk::VisitTiles(int64_t rows, int64_t cols, int64_t begin, int64_t end,
                      FunctionRef<void(const Tile&)> visit) const {
  std::array<int64_t, kMaxRank> step;
  std::array<int64_t, kMaxRank> position{};
  int64_t rest = begin;
  for (int axis = 0; axis < rank_; ++axis) {
    step[axis] = axis == 0 ? cols : axis == 1 ? rows : 1;
    const int64_t steps = CeilDiv(axes_[axis].extent, step[axis]);
    position[axis] = rest % steps * step[axis];
    rest /= steps;
  }
  Tile tile = FirstPlanes();
  for (int64_t index = begin; index < end; ++index) {
    tile.cols = std::min(cols, axes_[0].extent - position[0]);
    tile.rows = std::min(rows, axes_[1].extent - position[1]);
    for (int operand = 0; operand < operand_count_; ++operand) {
      int64_t offset = 0;
      for (int axis = 0; axis < rank_; ++axis) offset += position[axis] * axes_[axis].strides[operand];
      tile.planes[operand].data = data_[operand] + offset;
    }
    visit(tile);
    for (int axis = 0; axis < rank_; ++axis) {
      position[axis] += step[axis];
      if (position[axis] < axes_[axis].extent) break;
      position[axis] = 0;
    }
  }
}

}  // namespace foothill::compute
