// Distances between all pairs of points.
#include "compute/loss/distances.h"

#include <cmath>

#include "ops/core/builders.h"
#include "ops/core/cube.h"
#include "ops/core/move_rules.h"

namespace foothill {
namespace {

double CheckedDistanceOrder(float p) {
  if (!(p >= 0)) Refuse("p is {}, but must be 0 or more", p);
  return p;
}

Cost CostOfDistances(const Tensor& distances, int64_t depth) {
  return AlongAxes::CostOfPasses(distances, static_cast<double>(depth));
}

// Two sets of points, broadcast to one batch.
struct PointSets {
  PointSets(const Tensor& x1, const Tensor& x2) : first(x1), second(x2) {
    CheckRankBetween(x1, 2, kMaxRank);
    CheckRankBetween(x2, 2, kMaxRank);
    depth = x1.shape()[x1.rank() - 1];
    if (x2.shape()[x2.rank() - 1] != depth) Refuse("the points of {} and {} differ in length", x1, x2);
    const Shape batch = BatchShape(x1, x2);
    const int64_t rows = x1.shape()[x1.rank() - 2];
    const int64_t cols = x2.shape()[x2.rank() - 2];
    first = x1.BroadcastTo(MatricesShape(batch, rows, depth));
    second = x2.BroadcastTo(MatricesShape(batch, cols, depth));
    distances = MatricesShape(batch, rows, cols);
  }

  Tensor first;
  Tensor second;
  int64_t depth;
  Shape distances;
};

}  // namespace

FOOTHILL_OPERATOR(Cdist,
                  (.header = "cdist", .dtypes = kFloatTypes,
                   .summary = "out = the p-norm of the difference between each row of x1 and each row of x2"),
                  (Input, x1), (Input, x2), (Float, p), (Int64, computeMode), (Output, out)) {
  const PointSets points(x1, x2);
  const double order = CheckedDistanceOrder(p);
  if (computeMode < 0 || computeMode > 2) Refuse("computeMode is {}, but must be 0, 1 or 2", computeMode);
  CheckShape(out, points.distances, "the result has");
  CheckWritable(out);
  if (out.IsEmpty() || points.depth == 0) return Fill(planner, out, Scalar::Of(0.0));
  planner.AddStep(
      std::array{out.As(Access::kWrite), points.first.As(Access::kRead), points.second.As(Access::kRead)},
      CostOfDistances(out, points.depth),
      [order](std::span<const View> views) { compute::CrossDistances(views[0], views[1], views[2], order); });
}

FOOTHILL_OPERATOR(
    CdistBackward,
    (.header = "cdist_backward", .dtypes = kFloatTypes,
     .summary = "the gradient of Cdist's x1, broadcast to the batch; a p of -1 stands for infinity"),
    (Input, grad), (Input, x1), (Input, x2), (Input, cdist), (Float, p), (Output, out)) {
  const PointSets points(x1, x2);
  const double order = p == -1 ? HUGE_VAL : CheckedDistanceOrder(p);
  CheckShape(grad, points.distances, "the distances have");
  CheckShape(cdist, points.distances, "the distances have");
  CheckShape(out, points.first.shape(), "the result has");
  CheckWritable(out);
  if (out.IsEmpty() || grad.IsEmpty()) return Fill(planner, out, Scalar::Of(0.0));
  planner.AddStep(std::array{out.As(Access::kWrite), grad.As(Access::kRead), points.first.As(Access::kRead),
                             points.second.As(Access::kRead), cdist.As(Access::kRead)},
                  CostOfDistances(grad, 4 * points.depth), [order](std::span<const View> views) {
                    compute::CrossDistancesBackward(views[0], views[1], views[2], views[3], views[4], order);
                  });
}

FOOTHILL_OPERATOR(
    Pdist,
    (.header = "pdist", .dtypes = kFloatTypes,
     .summary = "out = the p-norm of the difference between each row of self and each later one"),
    (Input, self), (Float, p), (Output, out)) {
  CheckRank(self, 2);
  const double order = CheckedDistanceOrder(p);
  const int64_t count = self.shape()[0];
  CheckShape(out, Shape::Of({ExtentProduct(count, count - 1, "self") / 2}), "the pairs have");
  CheckWritable(out);
  if (out.IsEmpty() || self.IsEmpty()) return Fill(planner, out, Scalar::Of(0.0));
  planner.AddStep(
      std::array{out.As(Access::kWrite), self.As(Access::kRead)}, CostOfDistances(out, self.shape()[1]),
      [order](std::span<const View> views) { compute::PairDistances(views[0], views[1], order); });
}

}  // namespace foothill
