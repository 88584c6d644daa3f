// self[indices], as PyTorch reads and writes it.
#include "compute/index/advanced_indexing.h"

#include <algorithm>
#include <vector>

#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/index/lookups.h"

namespace foothill {
namespace {

using IndexList = ListArgument<Tensor>;

// torch_npu passes a new, empty tensor for an axis that is taken whole. Beside an integer self, an empty
// index differs from that only if it has storage, as one that comes from a mask or a slice does.
bool MayStandForColon(const Planner& planner, const Tensor& index, const Tensor& self) {
  return index.shape() == Shape::Of({0}) && index.dtype == self.dtype &&
         !(parameter::IndexTypes::kTypes.Has(self.dtype) && planner.HasStorage(index));
}

// No list needs a colon at its end, so there it is an index, unless the others could not broadcast with it.
bool EndsInEmptyIndex(const Planner& planner, const IndexList& indices, const Tensor& self) {
  return !indices.empty() && MayStandForColon(planner, indices.back(), self) &&
         parameter::IndexTypes::kTypes.Has(self.dtype) &&
         std::ranges::all_of(indices, [](const Tensor& index) {
           return Broadcast(index.shape(), Shape::Of({0})).has_value();
         });
}

// `self` with its indexed axes side by side, and what the indices pick of it.
struct Subscript {
  Subscript(const Planner& planner, const Tensor& self, const IndexList& given) : table(self) {
    if (std::ssize(given) > self.rank())
      Refuse("indices has {} tensors, but {} has only {} axes", given.size(), self, self.rank());
    std::vector<int> indexed;
    Shape common;
    for (int position = 0; position < std::ssize(given); ++position) {
      const Tensor& index = given[position];
      if (MayStandForColon(planner, index, self)) continue;
      planner.CheckDType(index.name, index.dtype, parameter::IndexTypes::kTypes);
      for (const Tensor& earlier : indices) BroadcastShape(earlier, index);
      common = Broadcast(common, index.shape()).value_or(common);
      indices.push_back(index);
      indexed.push_back(position);
    }
    if (indices.empty()) Refuse("indices has no index tensor");
    for (Tensor& index : indices) index = index.BroadcastTo(common).WithRankAtLeast(1);
    // Indices that are apart put their axes first.
    axis = indexed.back() - indexed.front() + 1 == std::ssize(indexed) ? indexed.front() : 0;
    Arrange(self, indexed, common);
  }

  void Arrange(const Tensor& self, const std::vector<int>& indexed, const Shape& common) {
    std::vector<int> order;
    std::vector<int64_t> extents;
    for (int each = 0; each < self.rank(); ++each) {
      if (std::ranges::count(indexed, each) > 0) continue;
      order.push_back(each);
      extents.push_back(self.shape()[each]);
    }
    order.insert(order.begin() + axis, indexed.begin(), indexed.end());
    extents.insert(extents.begin() + axis, common.extents().begin(), common.extents().end());
    if (extents.size() > kMaxRank)
      Refuse("{} and indices give a result of rank {}, but the highest is {}", self, extents.size(),
             kMaxRank);
    for (int each = 0; each < self.rank(); ++each) {
      table.layout.shape.dims[each] = self.shape()[order[each]];
      table.layout.strides[each] = self.layout.strides[order[each]];
    }
    shape.rank = static_cast<int>(extents.size());
    std::ranges::copy(extents, shape.dims.begin());
    has_scalar_indices = common.rank == 0;
    ExtentProduct(extents, "indices");
  }

  // The views are the two given, and then the indices. `visited` has the picked shape.
  template <class Body>
  void AddStep(Planner& planner, const Tensor& visited, bool writes_table, bool combines,
               const Body& body) const {
    if (indices[0].IsEmpty()) return;
    const Tensor moved = has_scalar_indices ? visited.WithUnitAxis(axis) : visited;
    std::vector<Operand> operands = {(writes_table ? table : moved).As(Access::kWrite),
                                     (writes_table ? moved : table).As(Access::kRead)};
    Cost cost = {4 * moved.AccessCost().nanoseconds};
    for (const Tensor& index : indices) {
      operands.push_back(index.As(Access::kRead));
      cost += index.AccessCost();
    }
    const auto index_of = [axis = axis, writes_table](std::span<const View> views) {
      return compute::AdvancedIndex{views[writes_table ? 0 : 1], axis, views.subspan(2)};
    };
    planner
        .AddStep(operands, cost,
                 [=](std::span<const View> views) { body(views[writes_table ? 1 : 0], index_of(views)); })
        .OnlyMoves(indices.data())
        .LooksUp(table, combines, [=](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
          return compute::ForEachAdvancedPiece(views[writes_table ? 1 : 0], index_of(views), limit, visit);
        });
  }

  Tensor table;
  int axis = 0;
  std::vector<Tensor> indices;  // broadcast
  Shape shape;
  bool has_scalar_indices = false;
};

}  // namespace

FOOTHILL_OPERATOR(
    Index,
    (.header = "index", .dtypes = kAllTypes,
     .summary = "out = self[indices]; a member of shape [0] and self's dtype takes its axis whole"),
    (Input, self), (InputList, indices), (Output, out)) {
  CheckDTypeMatches(out, self);
  const auto is_colon = [&](const Tensor& index) { return MayStandForColon(planner, index, self); };
  // Either reading of such a member may give an empty result.
  if (out.IsEmpty() && parameter::IndexTypes::kTypes.Has(self.dtype) &&
      std::ranges::any_of(indices, is_colon))
    return;
  const Subscript subscript(planner, self, indices);
  CheckMoveOutput(out, self, subscript.shape);
  subscript.AddStep(
      planner, out, /*writes_table=*/false, /*combines=*/false,
      [](const View& to, const compute::AdvancedIndex& from) { compute::GatherAdvanced(to, from); });
}

FOOTHILL_OPERATOR(IndexPutImpl,
                  (.header = "index_put_impl", .dtypes = kAllTypes,
                   .summary = "self[indices] = values, or += with accumulate; indices are as for Index"),
                  (InPlace, self), (InputList, indices), (Input, values), (Flag, accumulate),
                  (Flag, unsafe)) {
  static_cast<void>(unsafe);  // the indices are checked either way
  CheckDTypeMatches(values, self);
  if (accumulate) planner.CheckDType(self.name, self.dtype, kAllTypes - kComplexTypes);
  CheckWritable(self);
  if (EndsInEmptyIndex(planner, indices, self)) return;
  const Subscript subscript(planner, self, indices);
  CheckBroadcastsTo(values, subscript.shape, "self[indices]");
  const auto mode = accumulate ? compute::ScatterMode::kAdd : compute::ScatterMode::kAssign;
  subscript.AddStep(planner, values.BroadcastTo(subscript.shape), /*writes_table=*/true, accumulate,
                    [mode](const View& from, const compute::AdvancedIndex& to) {
                      compute::ScatterAdvanced(to, from, mode);
                    });
}

FOOTHILL_OPERATOR(ScatterNdUpdate,
                  (.header = "scatter_nd_update", .dtypes = kAllTypes,
                   .summary = "varRef gets updates at the positions that are on the last axis of indices"),
                  (InPlace, varRef), (IndexInput, indices), (Input, updates)) {
  CheckRankBetween(indices, 1, kMaxRank);
  const int last = indices.rank() - 1;
  const int64_t depth = indices.shape()[last];
  if (depth < 1 || depth > varRef.rank())
    Refuse("the last extent of {} must be from 1 to the rank of {}", indices, varRef);
  std::vector<int64_t> extents(indices.shape().dims.begin(), indices.shape().dims.begin() + last);
  for (const int64_t extent : varRef.shape().extents().subspan(depth)) extents.push_back(extent);
  if (!std::ranges::equal(extents, updates.shape().extents()))
    Refuse("updates has shape {}, but varRef and indices call for shape [{}]", updates.shape(),
           Join(extents));
  CheckDTypeMatches(updates, varRef);
  if (indices.IsEmpty()) return;
  IndexList coordinates;
  for (int64_t axis = 0; axis < depth; ++axis) coordinates.push_back(indices.Selected(last, axis));
  FrontEndOfIndexPutImpl(planner, varRef, coordinates, updates, /*accumulate=*/false, /*unsafe=*/false);
}

FOOTHILL_OPERATOR(
    InplaceScatterUpdate,
    (.header = "scatter_update", .dtypes = kAllTypes,
     .summary = "each entry of data gets that of updates, along axis from its element of indices on"),
    (InPlace, data), (IndexInput, indices), (Input, updates), (Int64, axis)) {
  CheckRankBetween(data, 2, kMaxRank);
  CheckRankBetween(indices, 1, 2);
  CheckDTypeMatches(updates, data);
  CheckWritable(data);
  const int along = CheckedAxis(axis, data.rank());
  if (along == 0) Refuse("axis is {}, but must not be the first, which is that of the batch", axis);
  const Tensor starts = indices.rank() == 1 ? indices.WithUnitAxis(1) : indices;
  if (indices.rank() == 2 && indices.shape()[1] != 2)
    Refuse("{} has rank 2, so it must have 2 columns", indices);
  Shape shape = data.shape();
  shape.dims[0] = indices.shape()[0];
  shape.dims[along] = updates.shape()[along];
  CheckShape(updates, shape, "data and indices call for");
  if (shape[along] > data.shape()[along] || (indices.rank() == 1 && shape[0] > data.shape()[0]))
    Refuse("{} does not fit in {}", updates, data);
  if (updates.IsEmpty()) return;
  const auto index_of = [length = shape[along]](std::span<const View> views) {
    return compute::WindowIndex(views[0], views[2], length);
  };
  const auto update = [=](std::span<const View> views) {
    compute::ScatterAdvanced(index_of(views).ByAxis(), views[1], compute::ScatterMode::kAssign);
  };
  const std::array operands = {data.Transposed(1, along).As(Access::kWrite),
                               updates.Transposed(1, along).As(Access::kRead), starts.As(Access::kRead)};
  const AddedStep step = planner.AddStep(operands, LookUpCost(updates, indices), update).OnlyMoves(&indices);
  if (data.IsEmpty()) return;
  step.LooksUp(data, /*combines=*/false,
               [=](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
                 return compute::ForEachAdvancedPiece(views[1], index_of(views).ByAxis(), limit, visit);
               });
}

}  // namespace foothill
