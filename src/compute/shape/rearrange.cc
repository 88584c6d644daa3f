#include "compute/shape/rearrange.h"

#include <algorithm>
#include <optional>
#include <span>

#include "base/system/thread_pool.h"
#include "base/util/small_vector.h"
#include "compute/core/kernels.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

constexpr int64_t kMoveTaskElements = 32 * kKiB;

struct CopyAxis {
  int64_t extent;
  int64_t out_stride;
  int64_t in_stride;
};

// The views give only the addresses and dtype, since there may be more axes than a view can have.
void CopyAlong(std::span<const CopyAxis> axes, View out, View in) {
  if (axes.size() > kMaxRank) {
    const int64_t size = SizeOf(out.dtype);
    for (int64_t at = 0; at < axes[0].extent; ++at) {
      CopyAlong(axes.subspan(1), {out.data + at * axes[0].out_stride * size, out.dtype, {}},
                {in.data + at * axes[0].in_stride * size, in.dtype, {}});
    }
    return;
  }
  out.layout = in.layout = {};
  for (const CopyAxis& axis : axes) {
    const int at = out.layout.shape.rank++;
    out.layout.shape.dims[at] = axis.extent;
    out.layout.strides[at] = axis.out_stride;
    in.layout.strides[at] = axis.in_stride;
  }
  in.layout.shape = out.layout.shape;
  Copy(out, in);
}

// Splits each axis of `out` in two, along one of which `in` stands still.
void Repeat(const View& out, const View& in, bool repeats_each) {
  SmallVector<CopyAxis, 2 * kMaxRank> axes;
  for (int axis = 0; axis < out.layout.shape.rank; ++axis) {
    const int64_t extent = in.layout.shape[axis];
    const int64_t repeats = out.layout.shape[axis] / extent;
    const int64_t stride = out.layout.strides[axis];
    if (repeats > 1) axes.push_back({repeats, repeats_each ? stride : stride * extent, 0});
    if (extent > 1)
      axes.push_back({extent, repeats_each ? stride * repeats : stride, in.layout.strides[axis]});
  }
  CopyAlong(axes, out, in);
}

void RollFrom(int axis, const View& out, const View& in, const AxisAmounts& shifts) {
  const Shape& shape = out.layout.shape;
  while (axis < shape.rank && shifts[axis] == 0) ++axis;
  if (axis == shape.rank) return Copy(out, in);
  const int64_t shift = shifts[axis];
  const int64_t rest = shape[axis] - shift;
  RollFrom(axis + 1, SliceOf(out, axis, 0, shift), SliceOf(in, axis, rest, shift), shifts);
  RollFrom(axis + 1, SliceOf(out, axis, shift, rest), SliceOf(in, axis, 0, rest), shifts);
}

bool IsRowMajor(const View& view) { return view.layout == Layout::Dense(view.layout.shape); }

View Flattened(const View& dense) {
  return {dense.data, dense.dtype, Layout::Dense(Shape::Of({dense.layout.shape.ElementCount()}))};
}

}  // namespace

void RepeatWhole(const View& out, const View& in) { Repeat(out, in, /*repeats_each=*/false); }

void RepeatEach(const View& out, const View& in) { Repeat(out, in, /*repeats_each=*/true); }

void Roll(const View& out, const View& in, const AxisAmounts& shifts) { RollFrom(0, out, in, shifts); }

void RollFlat(const View& out, const View& in, int64_t shift) {
  std::optional<DenseTemporary> source;
  std::optional<DenseTemporary> target;
  if (!IsRowMajor(in)) Copy(source.emplace(in.dtype, in.layout.shape).view, in);
  if (!IsRowMajor(out)) target.emplace(out.dtype, out.layout.shape);
  Roll(Flattened(target ? target->view : out), Flattened(source ? source->view : in), {shift});
  if (target) Copy(out, target->view);
}

void PadWithValue(const View& out, const View& in, const AxisAmounts& before, const Scalar& value) {
  View inner = out;
  for (int axis = 0; axis < out.layout.shape.rank; ++axis) {
    const int64_t end = before[axis] + in.layout.shape[axis];
    const int64_t after = out.layout.shape[axis] - end;
    if (before[axis] > 0) Fill(SliceOf(inner, axis, 0, before[axis]), value);
    if (after > 0) Fill(SliceOf(inner, axis, end, after), value);
    inner = SliceOf(inner, axis, before[axis], in.layout.shape[axis]);
  }
  Copy(inner, in);
}

void KeepTriangle(const View& out, const View& in, TriangleSide side, int64_t diagonal) {
  const Shape& shape = out.layout.shape;
  const int64_t rows = shape[shape.rank - 2];
  const int64_t cols = shape[shape.rank - 1];
  const bool is_lower = side == TriangleSide::kLower;
  const int64_t first_split = std::clamp(diagonal, -rows, cols) + (is_lower ? 1 : 0);
  const PlaneCopy copy = ActiveKernels().plane_copies[out.dtype];
  std::byte zero[kMaxElementSize] = {};
  const Plane zeros = {zero, 0, 0};
  const auto copy_part = [&](Plane to, Plane from, int64_t row, int64_t begin, int64_t end) {
    if (begin < end && to.data != from.data) copy(to.From(row, begin), from.From(row, begin), 1, end - begin);
  };
  ParallelFor(shape.ElementCount() / cols, CeilDiv(kMoveTaskElements, cols), [&](int64_t begin, int64_t end) {
    for (int64_t matrix = begin / rows; matrix * rows < end; ++matrix) {
      const Plane to = NthMatrixOf(out, matrix);
      const Plane from = NthMatrixOf(in, matrix);
      const int64_t end_row = std::min(end - matrix * rows, rows);
      for (int64_t row = std::max<int64_t>(begin - matrix * rows, 0); row < end_row; ++row) {
        const int64_t split = std::clamp<int64_t>(first_split + row, 0, cols);
        copy_part(to, is_lower ? from : zeros, row, 0, split);
        copy_part(to, is_lower ? zeros : from, row, split, cols);
      }
    }
  });
}

}  // namespace foothill::compute
