// Embedding layers: the lookup, its gradient, bags of rows, the limit on a row's norm, and one-hot rows.
#include "compute/index/embedding.h"

#include <cmath>
#include <vector>

#include "compute/index/host_lists.h"
#include "compute/index/slices.h"
#include "compute/shape/sequence.h"
#include "ops/core/builders.h"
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

FOOTHILL_OPERATOR(
    EmbeddingBag,
    (.header = "embedding_bag", .dtypes = kFloatTypes,
     .summary = "the sum (mode 0), mean (1) or maximum (2) of the rows of weight in each bag of indices"),
    (Input, weight), (IndexInput, indices), (IndexInput, offsets), (Flag, scaleGradByFreq), (Int64, mode),
    (Flag, sparse), (OptionalInput, perSampleWeights), (Flag, includeLastOffset), (Int64, paddingIdx),
    (Output, output), (IndexOutput, offset2bag), (IndexOutput, bagSize), (IndexOutput, maxIndices)) {
  static_cast<void>(scaleGradByFreq || sparse);  // they concern the gradient
  CheckRank(weight, 2);
  CheckRank(indices, 1);
  CheckRank(offsets, 1);
  if (mode < 0 || mode > 2) Refuse("mode is {}, but must be 0 (sum), 1 (mean) or 2 (max)", mode);
  const auto pooling = static_cast<compute::RowPooling>(mode);
  if (includeLastOffset && offsets.IsEmpty()) Refuse("offsets is empty, but includeLastOffset is true");
  if (perSampleWeights) {
    if (pooling != compute::RowPooling::kSum)
      Refuse("perSampleWeights is given, so mode must be 0, not {}", mode);
    CheckShape(*perSampleWeights, indices.shape(), "indices has");
  }
  const Shape bags = Shape::Of({offsets.shape()[0] - (includeLastOffset ? 1 : 0)});
  CheckMoveOutput(output, weight, Shape::Of({bags[0], weight.shape()[1]}));
  const auto check_counts = [&](const Tensor& counts) {
    if (counts.shape() != offsets.shape()) CheckShape(counts, bags, "the bags have");
  };
  if (!offset2bag.IsEmpty()) CheckShape(offset2bag, indices.shape(), "indices has");
  check_counts(bagSize);
  if (pooling == compute::RowPooling::kMaximum) {
    CheckShape(maxIndices, output.shape(), "output has");
    AlongAxes(weight, 0).CheckHoldsPositions(maxIndices);
  } else if (!maxIndices.IsEmpty()) {
    check_counts(maxIndices);
  }
  AlongAxes(offsets, 0).CheckHoldsPositions(offset2bag);
  AlongAxes(indices, 0).CheckHoldsPositions(bagSize);
  for (const Tensor* each : {&offset2bag, &bagSize, &maxIndices}) CheckWritable(*each);

  const Tensor factors = perSampleWeights.value_or(indices.Sliced(0, 0, 0));
  const std::array operands = {output.As(Access::kWrite),  offset2bag.As(Access::kWrite),
                               bagSize.As(Access::kWrite), maxIndices.As(Access::kWrite),
                               weight.As(Access::kRead),   indices.As(Access::kRead),
                               offsets.As(Access::kRead),  factors.As(Access::kRead)};
  Cost cost = AlongAxes::CostOfPasses(indices, static_cast<double>(weight.shape()[1]));
  cost += output.AccessCost();
  const AddedStep step = planner.AddStep(operands, cost, [=](std::span<const View> views) {
    compute::PoolBags({views[0], views[1], views[2], views[3], views[4], views[5], views[6], views[7]},
                      pooling, paddingIdx);
  });
  if (weight.IsEmpty() || output.argument == weight.argument) return;
  step.LooksUp(weight, /*combines=*/false,
               [=](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
                 std::vector<int64_t> rows = compute::ListIndices(views[5], views[4].layout.shape[0]);
                 std::erase(rows, paddingIdx);
                 return compute::ForEachPieceOfSlices(views[4], 0, rows, limit, visit);
               });
}

FOOTHILL_OPERATOR(
    EmbeddingRenorm,
    (.header = "embedding_renorm", .dtypes = kFloatTypes,
     .summary = "each row of selfRef that indices lists is scaled down to a norm of at most maxNorm"),
    (InPlace, selfRef), (IndexInput, indices), (Double, maxNorm), (Double, normType)) {
  CheckRank(selfRef, 2);
  CheckWritable(selfRef);
  if (std::isnan(maxNorm) || std::isnan(normType)) Refuse("neither maxNorm nor normType may be NaN");
  if (indices.IsEmpty()) return;
  const auto rows_of = [](std::span<const View> views) {
    return compute::SortedDistinct(
        compute::ListIndices(views[1], views[0].layout.shape[0], compute::NegativeIndex::kCountsFromEnd));
  };
  const auto limit_norms = [=](std::span<const View> views) {
    compute::LimitRowNorms(views[0], rows_of(views), maxNorm, normType);
  };
  const Cost cost = AlongAxes::CostOfPasses(indices, 4 * static_cast<double>(selfRef.shape()[1]));
  const std::array operands = {selfRef.As(Access::kWrite), indices.As(Access::kRead)};
  const AddedStep step = planner.AddStep(operands, cost, limit_norms).OnlyMoves(&indices);
  if (selfRef.IsEmpty()) return;
  step.LooksUp(selfRef, /*combines=*/true,
               [=](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
                 return compute::ForEachPieceOfSlices(views[0], 0, rows_of(views), limit, visit);
               });
}

FOOTHILL_OPERATOR(
    OneHot,
    (.header = "one_hot", .dtypes = kRealTypes,
     .summary = "out = onValue where the position along a new axis equals self, and else offValue"),
    (AnyInput, self), (Int64, numClasses), (Input, onValue), (Input, offValue), (Int64, axis),
    (Output, out)) {
  planner.CheckDType(self.name, self.dtype, kIntegerTypes);
  CheckRankBetween(self, 0, kMaxRank - 1);
  if (numClasses < 0) Refuse("numClasses is {}, but must not be negative", numClasses);
  const int along = CheckedAxis(axis, self.rank() + 1);
  const Tensor labels = self.WithUnitAxis(along);
  Shape shape = labels.shape();
  shape.dims[along] = numClasses;
  CheckDTypeMatches(offValue, onValue);
  CheckMoveOutput(out, onValue, shape);
  const Tensor on = Conformed(onValue, Shape{}, "one value has");
  const Tensor off = Conformed(offValue, Shape{}, "one value has");
  if (out.IsEmpty()) return;
  Tensor classes = planner.Temporary(DType::kInt64, Shape::Of({numClasses}));
  planner.AddElementwiseStep(classes, {}, [](std::span<const View> views) {
    compute::FillSequence(views[0], Scalar::Of<int64_t>(0), Scalar::Of<int64_t>(1));
  });
  while (classes.rank() < shape.rank - along) classes = classes.WithUnitAxis(1);
  Store(planner, out, Where(planner, Pointwise(loops::Eq).Apply(planner, {labels, classes}), on, off));
}

}  // namespace foothill
