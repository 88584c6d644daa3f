// Operators that read at positions along one axis, which are given as indices.
#include <algorithm>

#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/index/lookups.h"

namespace foothill {
namespace {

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
  AddSliceGather(planner, Conformed(out, shape, "the result has"), table, axis, index);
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
                  (Input, self), (Int64, dim), (ElementIndex, index), (Output, out)) {
  const Tensor table = WithAnAxis(self);
  const int axis = CheckedAxis(dim, table.rank());
  CheckMoveOutput(out, self, index.shape());
  if (!index.IsEmpty()) CheckIndexFits(WithAnAxis(index), table, axis);
  AddElementGather(planner, WithAnAxis(out), table, axis, WithAnAxis(index));
}

}  // namespace foothill
