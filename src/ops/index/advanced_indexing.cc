// self[indices], as PyTorch reads and writes it.
#include "compute/index/advanced_indexing.h"

#include <algorithm>
#include <vector>

#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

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

}  // namespace foothill
