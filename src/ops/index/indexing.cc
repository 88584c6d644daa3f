// Operators that read or write at positions which are given as indices.
#include "compute/index/indexing.h"

#include <algorithm>
#include <vector>

#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/pointwise.h"
#include "ops/core/rules.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

using compute::PieceVisit;
using compute::ScatterMode;

// As in PyTorch, a tensor of rank 0 may be indexed like one of shape [1].
Tensor WithAnAxis(const Tensor& tensor) { return tensor.WithRankAtLeast(1); }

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

// What a step moves between `visited` and `table`, in which `index_rank` axes from `axis` on are looked up.
// The axes of the index tensor begin at `first_index_axis` of the visited view.
struct Indexing {
  // Calls `use` with the lookup, unless there is nothing to move. Throws if an index is out of range.
  template <class Use>
  void Apply(const View& visited, const View& table, const View& index, const Use& use) const {
    const compute::CheckedIndices checked(index, table.layout.shape[axis]);
    if (visited.layout.shape.IsEmpty() || table.layout.shape.IsEmpty()) return;
    View indices = checked.view();
    indices.layout = Spread(indices.layout, first_index_axis, visited.layout.shape);
    use(LookUp(table, axis, index_rank, indices));
  }

  bool ListPieces(const View& visited, const View& table, const View& index, int64_t limit,
                  PieceVisit visit) const {
    bool is_listed = true;
    Apply(visited, table, index, [&](const compute::IndexedView& indexed) {
      is_listed = compute::ForEachIndexedPiece(visited, indexed, limit, visit);
    });
    return is_listed;
  }

  int axis;
  int first_index_axis;
  int index_rank;
};

void AddGatherStep(Planner& planner, const Tensor& out, const Tensor& table, const Tensor& index,
                   Indexing indexing) {
  if (index.IsEmpty()) return;
  const auto gather = [=](std::span<const View> views) {
    indexing.Apply(views[0], views[1], views[2],
                   [&](const compute::IndexedView& from) { compute::GatherIndexed(views[0], from); });
  };
  const std::array operands = {out.As(Access::kWrite), table.As(Access::kRead), index.As(Access::kRead)};
  planner.AddStep(operands, LookUpCost(out, index), gather)
      .OnlyMoves(&index)
      .LooksUp(table, /*combines=*/false, [=](std::span<const View> views, int64_t limit, PieceVisit visit) {
        return indexing.ListPieces(views[0], views[1], views[2], limit, visit);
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
  AddGatherStep(planner, Conformed(out, shape, "the result has"), table, index, {axis, axis, index.rank()});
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

// `index` has the shape of `source`, or else rank 1 and runs along `axis`.
void AddScatterStep(Planner& planner, const Tensor& out, const Tensor& self, int axis, const Tensor& index,
                    const Tensor& source, ScatterMode mode) {
  const bool is_in_place = out.argument == self.argument;
  if (index.IsEmpty()) {
    if (!is_in_place) planner.AddCopy(out, self);
    return;
  }
  const Indexing indexing = {axis, index.rank() == 1 ? axis : 0, 1};
  Cost cost = LookUpCost(source, index);
  if (!is_in_place) cost += out.AccessCost();
  const auto scatter = [=](std::span<const View> views) {
    indexing.Apply(views[3], views[0], views[2], [&](const compute::IndexedView& to) {
      compute::Copy(views[0], views[1]);
      compute::ScatterIndexed(views[0], to, views[3], axis, mode);
    });
  };
  const std::array operands = {out.As(Access::kWrite), self.As(Access::kReadInStep), index.As(Access::kRead),
                               source.As(Access::kRead)};
  const AddedStep step = planner.AddStep(operands, cost, scatter).OnlyMoves(&index);
  if (!is_in_place) return;
  step.LooksUp(out, mode != ScatterMode::kAssign,
               [=](std::span<const View> views, int64_t limit, PieceVisit visit) {
                 return indexing.ListPieces(views[3], views[0], views[2], limit, visit);
               });
}

void PlanPutSlices(Planner& planner, const Tensor& self, int64_t dim, const Tensor& index,
                   const Tensor& source, const Tensor& out, ScatterMode mode) {
  CheckMoveOutput(out, self, self.shape());
  CheckDTypeMatches(source, self);
  CheckRankBetween(index, 0, 1);
  Shape shape = WithAnAxis(self).shape();
  const int axis = CheckedAxis(dim, shape.rank);
  shape.dims[axis] = index.shape().ElementCount();
  CheckShape(WithAnAxis(source), shape, "self and index call for");
  AddScatterStep(planner, WithAnAxis(out), WithAnAxis(self), axis, WithAnAxis(index), WithAnAxis(source),
                 mode);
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

FOOTHILL_OPERATOR(Gather,
                  (.header = "gather", .dtypes = kAllTypes,
                   .summary = "out = the elements of self whose positions along dim are in index"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Output, out)) {
  const Tensor table = WithAnAxis(self);
  const int axis = CheckedAxis(dim, table.rank());
  CheckMoveOutput(out, self, index.shape());
  if (!index.IsEmpty()) CheckIndexFits(WithAnAxis(index), table, axis);
  AddGatherStep(planner, WithAnAxis(out), table, WithAnAxis(index), {axis, 0, 1});
}

FOOTHILL_OPERATOR(IndexCopy,
                  (.header = "index_copy", .dtypes = kAllTypes,
                   .summary = "out = self with the slices along dim that index lists taken from source",
                   .in_place = true),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, source), (Output, out)) {
  PlanPutSlices(planner, self, dim, index, source, out, ScatterMode::kAssign);
}

FOOTHILL_OPERATOR(
    IndexAdd,
    (.header = "index_add", .dtypes = kRealTypes,
     .summary = "out = self with alpha * source added to the slices along dim that index lists"),
    (Input, self), (Int64, dim), (IndexInput, index), (Input, source), (Number, alpha), (Output, out)) {
  CheckDTypeMatches(source, self);
  Tensor scaled = source;
  if (Fitting(alpha, self.dtype).As<double>() != 1) {
    scaled = planner.Temporary(source.dtype, source.shape(), source.name);
    Pointwise(loops::Mul).In(source.dtype).Plan(planner, {source, alpha}, scaled);
  }
  PlanPutSlices(planner, self, dim, index, scaled, out, ScatterMode::kAdd);
}

FOOTHILL_OPERATOR(IndexFillTensor,
                  (.header = "index_fill_tensor", .dtypes = kAllTypes,
                   .summary = "out = self with value in the slices along dim that index lists",
                   .in_place = true),
                  (Input, self), (Int64, dim), (IntArray, index), (Number, value), (Output, out)) {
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
  const std::span<const int64_t> kept = planner.Keep(std::move(positions));
  const auto slices_of = [axis, kept](const View& view) {
    Shape shape = view.layout.shape;
    shape.dims[axis] = std::ssize(kept);
    const View indices = {reinterpret_cast<std::byte*>(const_cast<int64_t*>(kept.data())), DType::kInt64,
                          Spread(Layout::Dense(Shape::Of({shape[axis]})), axis, shape)};
    return LookUp(view, axis, 1, indices);
  };
  const auto fill = [axis, slices_of, is_empty = kept.empty(),
                     filler = FillValue(value, out.dtype)](std::span<const View> views) {
    compute::Copy(views[0], views[1]);
    if (is_empty) return;
    const compute::IndexedView to = slices_of(views[0]);
    compute::ScatterIndexed(views[0], to, compute::RepeatedView(filler, to.indices.layout.shape), axis,
                            ScatterMode::kAssign);
  };
  const AddedStep step = planner.AddElementwiseStep(WithAnAxis(out), {&table}, fill).OnlyMoves();
  if (out.argument != self.argument || kept.empty()) return;
  step.LooksUp(out, /*combines=*/false, [=](std::span<const View> views, int64_t limit, PieceVisit visit) {
    const compute::IndexedView slices = slices_of(views[0]);
    // A dense source would give the longest pieces.
    const View source = {views[0].data, views[0].dtype, Layout::Dense(slices.indices.layout.shape)};
    return compute::ForEachIndexedPiece(
        source, slices, limit, [&](ByteRange /*visited*/, ByteRange indexed) { visit({}, indexed); });
  });
}

FOOTHILL_OPERATOR(Scatter,
                  (.header = "scatter", .dtypes = kRealTypes,
                   .summary = "out = self with src assigned, added or multiplied in at index along dim",
                   .in_place = true),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, src), (Int64, reduce),
                  (Output, out)) {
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

FOOTHILL_OPERATOR(ScatterAdd, (.header = "scatter_add", .dtypes = kRealTypes, .summary = "Scatter, adding"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, src), (Output, out)) {
  FrontEndOfScatter(planner, self, dim, index, src, static_cast<int64_t>(ScatterMode::kAdd), out);
}

FOOTHILL_OPERATOR(ScatterValue,
                  (.header = "scatter", .dtypes = kRealTypes,
                   .summary = "out = Scatter, with value for all of src", .in_place = true),
                  (Input, self), (Int64, dim), (IndexInput, index), (Number, value), (Int64, reduce),
                  (Output, out)) {
  const Tensor source = planner.Temporary(self.dtype, Shape{}, {value.name});
  planner.AddElementwiseStep(source, {},
                             [filler = FillValue(value, self.dtype)](std::span<const View> views) {
                               compute::Fill(views[0], filler);
                             });
  FrontEndOfScatter(planner, self, dim, index, source.BroadcastTo(index.shape()), reduce, out);
}

}  // namespace foothill
