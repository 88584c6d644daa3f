// Sorts, and selections by rank.
#include "compute/sort/sort.h"

#include <cmath>

#include "compute/elementwise/elementwise.h"
#include "ops/core/along_axes.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

using compute::Ranking;

constexpr double kSortPasses = 32;

Ranking InOrder(bool descending) { return descending ? Ranking::kDescending : Ranking::kAscending; }

// The outputs' shapes have been checked.
void PlanRanking(Planner& planner, const AlongAxes& along, const Tensor& values, const Tensor& indices,
                 Ranking ranking, int64_t nth = 0) {
  CheckHolds(values, along.input().dtype);
  along.CheckHoldsPositions(indices);
  along.Plan(planner, {values, indices}, Access::kRead, kSortPasses,
             [axes = along.axes(), ranking, nth](std::span<const View> views) {
               compute::RankRows(&views[0], &views[1], views[2], axes, ranking, nth);
             });
}

void PlanMedianOfAll(Planner& planner, const Tensor& self, const Tensor& out, Ranking ranking) {
  const AlongAxes along(self, std::span<const int64_t>());
  CheckHolds(out, self.dtype);
  if (!kFloatTypes.Has(self.dtype)) along.CheckHasElements();
  along.Plan(planner, {along.Reduced(out, /*keep_dim=*/false)}, Access::kRead, kSortPasses,
             [axes = along.axes(), ranking](std::span<const View> views) {
               if (views[1].layout.shape.IsEmpty()) return compute::Fill(views[0], Scalar::Of<double>(NAN));
               compute::RankRows(&views[0], nullptr, views[1], axes, ranking);
             });
}

}  // namespace

FOOTHILL_OPERATOR(Argsort,
                  (.header = "argsort", .dtypes = kRealTypes,
                   .summary = "out = the positions that sort self along dim, stably"),
                  (Input, self), (Int64, dim), (Flag, descending), (IndexOutput, out)) {
  const AlongAxes along(self, dim);
  along.CheckHoldsPositions(out);
  along.Plan(planner, {along.Alike(out)}, Access::kRead, kSortPasses,
             [axes = along.axes(), ranking = InOrder(descending)](std::span<const View> views) {
               compute::RankRows(nullptr, &views[0], views[1], axes, ranking);
             });
}

FOOTHILL_OPERATOR(Sort,
                  (.header = "sort", .dtypes = kRealTypes,
                   .summary = "self sorted along dim, always stably, and the positions"),
                  (Input, self), (Flag, stable), (Int64, dim), (Flag, descending), (Output, values),
                  (IndexOutput, indices)) {
  static_cast<void>(stable);  // a stable order serves either way
  const AlongAxes along(self, dim);
  PlanRanking(planner, along, along.Alike(values), along.Alike(indices), InOrder(descending));
}

FOOTHILL_OPERATOR(Topk,
                  (.header = "topk", .dtypes = kRealTypes,
                   .summary = "the k largest or smallest along dim, and their positions"),
                  (Input, self), (Int64, k), (Int64, dim), (Flag, largest), (Flag, sorted), (Output, values),
                  (IndexOutput, indices)) {
  static_cast<void>(sorted);  // a sorted result serves either way
  const AlongAxes along(self, dim);
  if (k < 0 || k > along.length()) {
    Refuse("k is {}, but must be from 0 to {}, the extent of {} on axis {}", k, along.length(), self,
           along.axis());
  }
  PlanRanking(planner, along, along.Resized(values, k), along.Resized(indices, k), InOrder(largest));
}

FOOTHILL_OPERATOR(Median,
                  (.header = "median", .dtypes = kRealTypes,
                   .summary = "out = the lower median of all of self"),
                  (Input, self), (Output, out)) {
  PlanMedianOfAll(planner, self, out, Ranking::kMedian);
}

FOOTHILL_OPERATOR(MedianDim,
                  (.header = "median", .dtypes = kRealTypes,
                   .summary = "the lower median along dim, and its position"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (Output, values), (IndexOutput, indices)) {
  const AlongAxes along(self, dim);
  along.CheckHasElements();
  PlanRanking(planner, along, along.Reduced(values, keepDim), along.Reduced(indices, keepDim),
              Ranking::kMedian);
}

FOOTHILL_OPERATOR(NanMedian,
                  (.header = "median", .dtypes = kRealTypes, .summary = "out = Median, leaving out NaN"),
                  (Input, self), (Output, out)) {
  PlanMedianOfAll(planner, self, out, Ranking::kMedianOfNumbers);
}

FOOTHILL_OPERATOR(NanMedianDim,
                  (.header = "median", .dtypes = kRealTypes, .summary = "MedianDim, leaving out NaN"),
                  (Input, self), (Int64, dim), (Flag, keepDim), (Output, values), (IndexOutput, indices)) {
  const AlongAxes along(self, dim);
  along.CheckHasElements();
  PlanRanking(planner, along, along.Reduced(values, keepDim), along.Reduced(indices, keepDim),
              Ranking::kMedianOfNumbers);
}

FOOTHILL_OPERATOR(Kthvalue,
                  (.header = "kthvalue", .dtypes = kRealTypes,
                   .summary = "the kth smallest along dim, counting from 1, and its position"),
                  (Input, self), (Int64, k), (Int64, dim), (Flag, keepDim), (Output, values),
                  (IndexOutput, indices)) {
  const AlongAxes along(self, dim);
  if (k < 1 || k > along.length()) {
    Refuse("k is {}, but must be from 1 to {}, the extent of {} on axis {}", k, along.length(), self,
           along.axis());
  }
  PlanRanking(planner, along, along.Reduced(values, keepDim), along.Reduced(indices, keepDim), Ranking::kNth,
              k - 1);
}

}  // namespace foothill
