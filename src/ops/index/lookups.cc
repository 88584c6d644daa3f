#include "ops/index/lookups.h"

#include <algorithm>

#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/index/checked_indices.h"
#include "compute/index/scatter_reduce.h"
#include "ops/core/builders.h"

namespace foothill {
namespace {

using compute::PieceVisit;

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

// The views of a scatter are `out`, `self`, the index and any source.
View ScatterSource(std::span<const View> views, const ScatterRule& rule) {
  return views.size() == 3 && rule.number ? compute::RepeatedView(*rule.number, views[2].layout.shape)
                                          : views[3];
}

void RunScatter(std::span<const View> views, const compute::IndexedView& to, int axis,
                const ScatterRule& rule) {
  View source = ScatterSource(views, rule);
  std::optional<compute::DenseTemporary> scaled;
  if (views.size() > 3 && rule.number) {
    const Scalar factor = rule.number->To(WidenedDType(source.dtype));
    const std::array inputs = {source, compute::RepeatedView(factor, source.layout.shape)};
    source = scaled.emplace(source.dtype, source.layout.shape).view;
    compute::Map(loops::Mul().uniform[factor.dtype()], {&source, 1}, inputs, {});
  }
  compute::Copy(views[0], views[1]);
  compute::ScatterReduce(views[0], to, source, axis, rule.mode, rule.includes_self);
}

}  // namespace

Cost LookUpCost(const Tensor& visited, const Tensor& index) {
  Cost cost = {4 * visited.AccessCost().nanoseconds};
  cost += index.AccessCost();
  return cost;
}

void CheckIndexFits(const Tensor& index, const Tensor& tensor, int free_axis) {
  if (index.rank() != tensor.rank()) Refuse("{} and {} must have the same rank", index, tensor);
  for (int axis = 0; axis < index.rank(); ++axis) {
    if (axis != free_axis && index.shape()[axis] > tensor.shape()[axis]) {
      Refuse("{} is longer than {} on axis {}", index, tensor, axis);
    }
  }
}

void AddElementGather(Planner& planner, const Tensor& out, const Tensor& table, int axis,
                      const Tensor& index) {
  AddGatherStep(planner, out, table, index, {axis, 0, 1});
}

void AddSliceGather(Planner& planner, const Tensor& out, const Tensor& table, int axis, const Tensor& index) {
  AddGatherStep(planner, out, table, index, {axis, axis, index.rank()});
}

void AddScatterStep(Planner& planner, const Tensor& out, const Tensor& self, int axis, const Tensor& index,
                    const Tensor* source, const ScatterRule& rule) {
  // Some operators have no in-place form, so a client passes one tensor twice.
  const bool is_in_place = planner.AreSameElements(out, self);
  if (index.IsEmpty()) {
    if (out.argument != self.argument) planner.AddCopy(out, self);
    return;
  }
  const Indexing indexing = {axis, index.rank() == 1 ? axis : 0, 1};
  Cost cost = LookUpCost(source != nullptr ? *source : index, index);
  if (!is_in_place) cost += out.AccessCost();
  const auto scatter = [=](std::span<const View> views) {
    indexing.Apply(ScatterSource(views, rule), views[0], views[2],
                   [&](const compute::IndexedView& to) { RunScatter(views, to, axis, rule); });
  };
  SmallVector<Operand, 4> operands;
  operands.push_back(out.As(Access::kWrite));
  operands.push_back(self.As(Access::kReadInStep));
  operands.push_back(index.As(Access::kRead));
  if (source != nullptr) operands.push_back(source->As(Access::kRead));
  const AddedStep step = planner.AddStep(operands, cost, scatter).OnlyMoves(&index);
  if (!is_in_place || out.IsEmpty()) return;
  step.LooksUpBoth(out, self, rule.mode != compute::ScatterMode::kAssign && rule.includes_self,
                   [=](std::span<const View> views, int64_t limit, PieceVisit visit) {
                     return indexing.ListPieces(ScatterSource(views, rule), views[0], views[2], limit,
                                                [&](ByteRange moved, ByteRange hit) {
                                                  visit(views.size() > 3 ? moved : ByteRange{}, hit);
                                                });
                   });
}

void AddSliceSums(Planner& planner, const Tensor& out, int axis, const Tensor& index, const Tensor& source) {
  const Tensor zero = planner.Temporary(out.dtype, Shape{});
  Fill(planner, zero, Scalar::Of(0));
  AddScatterStep(planner, out, zero.BroadcastTo(out.shape()), axis, index, &source,
                 {.mode = compute::ScatterMode::kAdd});
}

}  // namespace foothill
