// Operators that read or write at positions which are given as indices.
#include "compute/indexing.h"

#include <algorithm>
#include <vector>

#include "compute/elementwise.h"
#include "compute/subviews.h"
#include "ops/move_rules.h"
#include "ops/operator.h"
#include "ops/rules.h"
#include "ops/scalar_range.h"

namespace foothill {
namespace {

using compute::ScatterMode;

// As in PyTorch, a tensor of rank 0 may be indexed like one of shape [1].
Tensor WithAnAxis(const Tensor& tensor) {
  return tensor.rank() > 0 ? tensor : tensor.BroadcastTo(Shape::Of({1}));
}

// The same elements, with their axes starting at `axis` of `shape`, and repeated along the others.
Layout Spread(const Layout& layout, int axis, const Shape& shape) {
  Layout spread = {.shape = shape};
  std::copy_n(layout.strides.begin(), layout.shape.rank, spread.strides.begin() + axis);
  return spread;
}

// `table` looked up along `axis`, for which `shape` has `index_rank` axes. The indices cover `shape`.
compute::IndexedView LookUp(const View& table, int axis, int index_rank, const View& indices) {
  Layout origins = {.shape = indices.layout.shape};
  for (int each = 0; each < table.layout.shape.rank; ++each) {
    if (each != axis)
      origins.strides[each < axis ? each : each + index_rank - 1] = table.layout.strides[each];
  }
  return {{table.data, table.dtype, origins}, indices, table.layout.strides[axis] * SizeOf(table.dtype)};
}

// A lookup costs about as much again as the move.
Cost LookUpCost(const Tensor& visited, const Tensor& index) {
  Cost cost = {4 * visited.AccessCost().nanoseconds};
  cost += index.AccessCost();
  return cost;
}

// The axes of `index` begin at `first_index_axis` of `out`, in which `index_rank` axes replace `axis`.
void AddGatherStep(Planner& planner, const Tensor& out, const Tensor& table, int axis, const Tensor& index,
                   int first_index_axis, int index_rank) {
  if (index.IsEmpty()) return;
  planner.MarkAsMove();
  planner.AddStep(std::array{out.As(Access::kWrite), table.As(Access::kRead), index.As(Access::kRead)},
                  LookUpCost(out, index), [=](std::span<const View> views) {
                    const compute::CheckedIndices checked(views[2], views[1].layout.shape[axis]);
                    if (views[0].layout.shape.IsEmpty()) return;
                    View indices = checked.view();
                    indices.layout = Spread(indices.layout, first_index_axis, views[0].layout.shape);
                    compute::GatherIndexed(views[0], LookUp(views[1], axis, index_rank, indices));
                  });
}

// The axes of `index` take the place of `axis`.
void PlanTakeSlices(Planner& planner, const Tensor& table, int axis, const Tensor& index, const Tensor& out) {
  Shape shape = {.rank = table.rank() - 1 + index.rank()};
  if (shape.rank > kMaxRank) {
    Refuse("{} and {} give a result of rank {}, but the highest is {}", table, index, shape.rank, kMaxRank);
  }
  auto next = std::ranges::copy(table.shape().extents().first(axis), shape.dims.begin()).out;
  next = std::ranges::copy(index.shape().extents(), next).out;
  std::ranges::copy(table.shape().extents().subspan(axis + 1), next);
  CheckDTypeMatches(out, table);
  CheckWritable(out);
  AddGatherStep(planner, Conformed(out, shape, "the result has"), table, axis, index, axis, index.rank());
}

// As Gather and Scatter need it. `free_axis` is one on which `index` may be longer, or -1.
void CheckIndexFits(const Tensor& index, const Tensor& tensor, int free_axis) {
  if (index.rank() != tensor.rank()) Refuse("{} and {} must have the same rank", index, tensor);
  for (int axis = 0; axis < index.rank(); ++axis) {
    if (axis != free_axis && index.shape()[axis] > tensor.shape()[axis]) {
      Refuse("{} is longer than {} on axis {}", index, tensor, axis);
    }
  }
}

void ScatterInto(const View& out, const View& self, int axis, const View& indices, const View& source,
                 ScatterMode mode) {
  const DType dtype = mode == ScatterMode::kAssign ? out.dtype : compute::ScatterAccumulatorOf(out.dtype);
  std::optional<compute::DenseTemporary> wide;
  const View target = dtype == out.dtype ? out : wide.emplace(dtype, out.layout.shape).view;
  compute::Copy(target, self);
  compute::ScatterIndexed(LookUp(target, axis, 1, indices), source, axis, mode);
  if (wide) compute::Copy(out, target);
}

// `index` has the shape of `source`, or else rank 1 and runs along `axis`.
void AddScatterStep(Planner& planner, const Tensor& out, const Tensor& self, int axis, const Tensor& index,
                    const Tensor& source, ScatterMode mode) {
  planner.MarkAsMove();
  if (index.IsEmpty()) {
    if (out.argument == self.argument) return;
    return planner.AddElementwiseStep(out, {&self},
                                      [](std::span<const View> views) { compute::Copy(views[0], views[1]); });
  }
  Cost cost = LookUpCost(source, index);
  if (out.argument != self.argument || mode != ScatterMode::kAssign) cost += out.AccessCost();
  planner.AddStep(std::array{out.As(Access::kWrite), self.As(Access::kReadInStep), index.As(Access::kRead),
                             source.As(Access::kRead)},
                  cost, [=](std::span<const View> views) {
                    const compute::CheckedIndices checked(views[2], views[0].layout.shape[axis]);
                    if (views[0].layout.shape.IsEmpty()) return;
                    View indices = checked.view();
                    indices.layout = Spread(indices.layout, indices.layout.shape.rank == 1 ? axis : 0,
                                            views[3].layout.shape);
                    ScatterInto(views[0], views[1], axis, indices, views[3], mode);
                  });
}

void PlanIndexCopy(Planner& planner, const Tensor& self, int64_t dim, const Tensor& index,
                   const Tensor& source, const Tensor& out) {
  CheckMoveOutput(out, self, self.shape());
  CheckDTypeMatches(source, self);
  CheckRankBetween(index, 0, 1);
  Shape shape = WithAnAxis(self).shape();
  const int axis = CheckedAxis(dim, shape.rank);
  shape.dims[axis] = index.shape().ElementCount();
  CheckShape(WithAnAxis(source), shape, "self and index call for");
  AddScatterStep(planner, WithAnAxis(out), WithAnAxis(self), axis, WithAnAxis(index), WithAnAxis(source),
                 ScatterMode::kAssign);
}

void PlanScatter(Planner& planner, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                 int64_t reduce, const Tensor& out) {
  if (reduce < 0 || reduce > 2)
    Refuse("reduce is {}, but must be 0 (assign), 1 (add) or 2 (multiply)", reduce);
  CheckMoveOutput(out, self, self.shape());
  CheckDTypeMatches(src, self);
  const Tensor positions = WithAnAxis(index);
  const int axis = CheckedAxis(dim, WithAnAxis(self).rank());
  if (!index.IsEmpty()) {
    CheckIndexFits(positions, WithAnAxis(self), axis);
    CheckIndexFits(positions, WithAnAxis(src), -1);
  }
  Layout used = {positions.shape(), src.layout.strides};
  for (int each = 0; each < positions.rank(); ++each) {
    if (used.shape[each] == 1) used.strides[each] = 0;
  }
  AddScatterStep(planner, WithAnAxis(out), WithAnAxis(self), axis, positions, src.With(used),
                 static_cast<ScatterMode>(reduce));
}

void PlanIndexFill(Planner& planner, const Tensor& self, int64_t dim, std::span<const int64_t> index,
                   const ScalarArgument& value, const Tensor& out) {
  CheckMoveOutput(out, self, self.shape());
  const Tensor table = WithAnAxis(self);
  const int axis = CheckedAxis(dim, table.rank());
  const int64_t extent = table.shape()[axis];
  std::vector<int64_t> positions;
  for (const int64_t each : index) {
    if (each < -extent || each >= extent)
      Refuse("index {} is out of the range [{}, {})", each, -extent, extent);
    positions.push_back(each < 0 ? each + extent : each);
  }
  // Without duplicates there is no more to write than the tensor has.
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  planner.MarkAsMove();
  planner.AddElementwiseStep(
      WithAnAxis(out), {&table},
      [axis, kept = planner.Keep(std::move(positions)),
       filler = FillValue(value, out.dtype)](std::span<const View> views) {
        if (kept.empty()) return compute::Copy(views[0], views[1]);
        Shape shape = views[0].layout.shape;
        shape.dims[axis] = std::ssize(kept);
        const View indices = {reinterpret_cast<std::byte*>(const_cast<int64_t*>(kept.data())), DType::kInt64,
                              Spread(Layout::Dense(Shape::Of({shape[axis]})), axis, shape)};
        ScatterInto(views[0], views[1], axis, indices, compute::RepeatedView(filler, shape),
                    ScatterMode::kAssign);
      });
}

}  // namespace

FOOTHILL_OPERATOR(IndexSelect,
                  (.header = "index_select", .dtypes = kAllTypes,
                   .summary = "out = the slices of self along dim that index lists"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Output, out)) {
  CheckRankBetween(index, 0, 1);
  const Tensor table = WithAnAxis(self);
  PlanTakeSlices(planner, table, CheckedAxis(dim, table.rank()), WithAnAxis(index), out);
}

FOOTHILL_OPERATOR(GatherV2,
                  (.header = "gather_v2", .dtypes = kAllTypes,
                   .summary = "out = the slices of self along dim that index lists, in the shape of index"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Output, out)) {
  const Tensor table = WithAnAxis(self);
  PlanTakeSlices(planner, table, CheckedAxis(dim, table.rank()), index, out);
}

FOOTHILL_OPERATOR(Embedding,
                  (.header = "embedding", .dtypes = kAllTypes,
                   .summary = "out = the row of weight for each of indices"),
                  (Input, weight), (IndexInput, indices), (Output, out)) {
  CheckRank(weight, 2);
  PlanTakeSlices(planner, weight, 0, indices, out);
}

FOOTHILL_OPERATOR(Gather,
                  (.header = "gather", .dtypes = kAllTypes,
                   .summary = "out = the elements of self whose positions along dim are in index"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Output, out)) {
  const Tensor table = WithAnAxis(self);
  const int axis = CheckedAxis(dim, table.rank());
  CheckMoveOutput(out, self, index.shape());
  if (!index.IsEmpty()) CheckIndexFits(WithAnAxis(index), table, axis);
  AddGatherStep(planner, WithAnAxis(out), table, axis, WithAnAxis(index), 0, 1);
}

FOOTHILL_OPERATOR(IndexCopy,
                  (.header = "index_copy", .dtypes = kAllTypes,
                   .summary = "out = self with the slices along dim that index lists taken from source"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, source), (Output, out)) {
  PlanIndexCopy(planner, self, dim, index, source, out);
}

FOOTHILL_OPERATOR(InplaceIndexCopy,
                  (.header = "index_copy", .dtypes = kAllTypes,
                   .summary = "the slices of self along dim that index lists = source"),
                  (InPlace, self), (Int64, dim), (IndexInput, index), (Input, source)) {
  PlanIndexCopy(planner, self, dim, index, source, self);
}

FOOTHILL_OPERATOR(IndexFillTensor,
                  (.header = "index_fill_tensor", .dtypes = kAllTypes,
                   .summary = "out = self with value in the slices along dim that index lists"),
                  (Input, self), (Int64, dim), (IntArray, index), (Number, value), (Output, out)) {
  PlanIndexFill(planner, self, dim, index, value, out);
}

FOOTHILL_OPERATOR(InplaceIndexFillTensor,
                  (.header = "index_fill_tensor", .dtypes = kAllTypes,
                   .summary = "the slices of self along dim that index lists = value"),
                  (InPlace, self), (Int64, dim), (IntArray, index), (Number, value)) {
  PlanIndexFill(planner, self, dim, index, value, self);
}

FOOTHILL_OPERATOR(Scatter,
                  (.header = "scatter", .dtypes = kRealTypes,
                   .summary = "out = self with src assigned, added or multiplied in at index along dim"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, src), (Int64, reduce),
                  (Output, out)) {
  PlanScatter(planner, self, dim, index, src, reduce, out);
}

FOOTHILL_OPERATOR(InplaceScatter,
                  (.header = "scatter", .dtypes = kRealTypes,
                   .summary = "src is assigned, added or multiplied into self at index along dim"),
                  (InPlace, self), (Int64, dim), (IndexInput, index), (Input, src), (Int64, reduce)) {
  PlanScatter(planner, self, dim, index, src, reduce, self);
}

}  // namespace foothill
