// Embedding layers: the lookup, its gradient, bags of rows and the limit on a row's norm.
#include "compute/index/embedding.h"

#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

FrontEnd<Tensor, int64_t, Tensor, Tensor> FrontEndOfGatherV2;

FOOTHILL_OPERATOR(Embedding,
                  (.header = "embedding", .dtypes = kAllTypes,
                   .summary = "out = the row of weight for each of indices"),
                  (Input, weight), (IndexInput, indices), (Output, out)) {
  CheckRank(weight, 2);
  FrontEndOfGatherV2(planner, weight, 0, indices, out);
}

FOOTHILL_OPERATOR(
    EmbeddingDenseBackward,
    (.header = "embedding_dense_backward", .dtypes = kFloatTypes,
     .summary = "out = for each row of the weights, the sum of the rows of grad that have its index"),
    (Input, grad), (IndexInput, indices), (Int64, numWeights), (Int64, paddingIdx), (Flag, scaleGradByFreq),
    (Output, out)) {
  CheckRankBetween(grad, 1, kMaxRank);
  if (numWeights < 0) Refuse("numWeights is {}, but must not be negative", numWeights);
  if (ExtentProduct(grad.shape().extents().first(grad.rank() - 1), "grad") != indices.shape().ElementCount())
    Refuse("{} must have a row for each element of {}", grad, indices);
  CheckMoveOutput(out, grad, Shape::Of({numWeights, grad.shape()[grad.rank() - 1]}));
  if (out.IsEmpty() && indices.IsEmpty()) return;
  Cost cost = out.AccessCost();
  cost += grad.AccessCost();
  planner.AddStep(std::array{out.As(Access::kWrite), grad.As(Access::kRead), indices.As(Access::kRead)}, cost,
                  [=](std::span<const View> views) {
                    compute::EmbeddingGradient(views[0], views[1], views[2], paddingIdx, scaleGradByFreq);
                  });
}

}  // namespace foothill
