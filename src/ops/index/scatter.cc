// Operators that write at positions along one axis, which are given as indices.
#include <vector>

#include "compute/elementwise/elementwise.h"
#include "compute/index/host_lists.h"
#include "compute/index/slices.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/pointwise.h"
#include "ops/core/rules.h"
#include "ops/core/scalar_range.h"
#include "ops/index/lookups.h"

namespace foothill {
namespace {

using compute::ScatterMode;

void PlanPutSlices(Planner& planner, const Tensor& self, int64_t dim, const Tensor& index,
                   const Tensor& source, const Tensor& out, const ScatterRule& rule) {
  CheckMoveOutput(out, self, self.shape());
  CheckDTypeMatches(source, self);
  CheckRankBetween(index, 0, 1);
  Shape shape = WithAnAxis(self).shape();
  const int axis = CheckedAxis(dim, shape.rank);
  shape.dims[axis] = index.shape().ElementCount();
  const Tensor slices = WithAnAxis(source);
  CheckShape(slices, shape, "self and index call for");
  AddScatterStep(planner, WithAnAxis(out), WithAnAxis(self), axis, WithAnAxis(index), &slices, rule);
}

void PlanPutElements(Planner& planner, const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor* src, const Tensor& out, const ScatterRule& rule) {
  CheckMoveOutput(out, self, self.shape());
  if (src != nullptr) CheckDTypeMatches(*src, self);
  const Tensor positions = WithAnAxis(index);
  const int axis = CheckedAxis(dim, WithAnAxis(self).rank());
  if (!index.IsEmpty()) CheckIndexFits(positions, WithAnAxis(self), axis);
  std::optional<Tensor> used;
  if (src != nullptr && !index.IsEmpty()) {
    used = WithAnAxis(*src);
    CheckIndexFits(positions, *used, -1);
    for (int each = 0; each < positions.rank(); ++each) used = used->Sliced(each, 0, positions.shape()[each]);
  }
  AddScatterStep(planner, WithAnAxis(out), WithAnAxis(self), axis, positions, used ? &*used : nullptr, rule);
}

ScatterMode PlainScatterMode(int64_t reduce) {
  if (reduce < 0 || reduce > 2)
    Refuse("reduce is {}, but must be 0 (assign), 1 (add) or 2 (multiply)", reduce);
  return static_cast<ScatterMode>(reduce);
}

// The views are `out`, `self` and any `index`, from which `list` makes distinct positions along `axis`.
// Without duplicates there is no more to write than the tensor has.
template <class List>
void PlanSliceFill(Planner& planner, const Tensor& out, const Tensor& self, int axis, const Tensor* index,
                   const ScalarArgument& value, const List& list) {
  SmallVector<Operand, 4> operands;
  operands.push_back(WithAnAxis(out).As(Access::kWrite));
  operands.push_back(WithAnAxis(self).As(Access::kReadInStep));
  if (index != nullptr) operands.push_back(index->As(Access::kRead));
  const auto fill = [axis, list, filler = FillValue(value, out.dtype)](std::span<const View> views) {
    const auto positions = list(views);
    Shape shape = views[0].layout.shape;
    if (shape.IsEmpty()) return;
    compute::Copy(views[0], views[1]);
    shape.dims[axis] = std::ssize(positions);
    compute::PutSlices(views[0], axis, positions, compute::RepeatedView(filler, shape));
  };
  const AddedStep step = planner.AddStep(operands, out.AccessCost(), fill).OnlyMoves(index);
  if (out.argument != self.argument || out.IsEmpty()) return;
  step.LooksUp(out, /*combines=*/false,
               [=](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
                 return compute::ForEachPieceOfSlices(views[0], axis, list(views), limit, visit);
               });
}

}  // namespace

FOOTHILL_OPERATOR(IndexCopy,
                  (.header = "index_copy", .dtypes = kAllTypes,
                   .summary = "out = self with the slices along dim that index lists taken from source",
                   .in_place = true),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, source), (Output, out)) {
  PlanPutSlices(planner, self, dim, index, source, out, {});
}

FOOTHILL_OPERATOR(
    IndexAdd,
    (.header = "index_add", .dtypes = kRealTypes,
     .summary = "out = self with alpha * source added to the slices along dim that index lists"),
    (Input, self), (Int64, dim), (IndexInput, index), (Input, source), (Number, alpha), (Output, out)) {
  ScatterRule rule = {.mode = ScatterMode::kAdd};
  if (Fitting(alpha, self.dtype).As<double>() != 1) rule.number = alpha;
  PlanPutSlices(planner, self, dim, index, source, out, rule);
}

FOOTHILL_OPERATOR(IndexAddV2,
                  (.header = "index_add_v2", .dtypes = kRealTypes, .summary = "IndexAdd; mode must be 0"),
                  (Input, self), (Int64, dim), (IndexInput, index), (Input, source), (Number, alpha),
                  (Int64, mode), (Output, out)) {
  if (mode != 0) Refuse("mode is {}, but only 0 is supported", mode);
  FrontEndOfIndexAdd(planner, self, dim, index, source, alpha, out);
}

FOOTHILL_OPERATOR(IndexFill,
                  (.header = "index_fill", .dtypes = kAllTypes,
                   .summary = "out = self with value in the slices along dim that the tensor index lists",
                   .in_place = true),
                  (Input, self), (Int64, dim), (IndexInput, index), (Number, value), (Output, out)) {
  CheckMoveOutput(out, self, self.shape());
  CheckRankBetween(index, 0, 1);
  const int axis = CheckedAxis(dim, WithAnAxis(self).rank());
  PlanSliceFill(planner, out, self, axis, &index, value, [axis](std::span<const View> views) {
    return compute::SortedDistinct(
        compute::ListIndices(views[2], views[0].layout.shape[axis], compute::NegativeIndex::kCountsFromEnd));
  });
}

FOOTHILL_OPERATOR(IndexFillTensor,
                  (.header = "index_fill_tensor", .dtypes = kAllTypes,
                   .summary = "out = self with value in the slices along dim that index lists",
                   .in_place = true),
                  (Input, self), (Int64, dim), (IntArray, index), (Number, value), (Output, out)) {
  CheckMoveOutput(out, self, self.shape());
  const int axis = CheckedAxis(dim, WithAnAxis(self).rank());
  const int64_t extent = WithAnAxis(self).shape()[axis];
  std::vector<int64_t> positions;
  for (const int64_t each : index) {
    if (each < -extent || each >= extent)
      Refuse("index {} is out of the range [{}, {})", each, -extent, extent);
    positions.push_back(each < 0 ? each + extent : each);
  }
  const std::span<const int64_t> kept = planner.Keep(compute::SortedDistinct(std::move(positions)));
  PlanSliceFill(planner, out, self, axis, nullptr, value,
                [kept](std::span<const View> /*views*/) { return kept; });
}

FOOTHILL_OPERATOR(Scatter,
                  (.header = "scatter", .dtypes = kRealTypes,
                   .summary = "out = self with src assigned, added or multiplied in at index along dim",
                   .in_place = true),
                  (Input, self), (Int64, dim), (ElementIndex, index), (Input, src), (Int64, reduce),
                  (Output, out)) {
  PlanPutElements(planner, self, dim, index, &src, out, {.mode = PlainScatterMode(reduce)});
}

FOOTHILL_OPERATOR(ScatterAdd, (.header = "scatter_add", .dtypes = kRealTypes, .summary = "Scatter, adding"),
                  (Input, self), (Int64, dim), (ElementIndex, index), (Input, src), (Output, out)) {
  PlanPutElements(planner, self, dim, index, &src, out, {.mode = ScatterMode::kAdd});
}

FOOTHILL_OPERATOR(ScatterValue,
                  (.header = "scatter", .dtypes = kRealTypes,
                   .summary = "out = Scatter, with value for all of src", .in_place = true),
                  (Input, self), (Int64, dim), (ElementIndex, index), (Number, value), (Int64, reduce),
                  (Output, out)) {
  PlanPutElements(planner, self, dim, index, nullptr, out,
                  {.mode = PlainScatterMode(reduce), .number = FillValue(value, self.dtype)});
}

FOOTHILL_OPERATOR(
    ScatterReduce,
    (.header = "scatter_reduce", .dtypes = kRealTypes,
     .summary = "out = Scatter, which may also take a maximum, minimum or mean, and leave self out of it",
     .in_place = true),
    (Input, self), (Int64, dim), (ElementIndex, index), (Input, src), (Int64, reduce), (Flag, includeSelf),
    (Output, out)) {
  if (reduce < 0 || reduce > 5)
    Refuse("reduce is {}, but must be 0 (assign), 1 (sum), 2 (product), 3 (max), 4 (min) or 5 (mean)",
           reduce);
  PlanPutElements(planner, self, dim, index, &src, out,
                  {.mode = static_cast<ScatterMode>(reduce), .includes_self = includeSelf});
}

}  // namespace foothill
