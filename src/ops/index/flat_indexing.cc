// Operators that take the elements of a tensor in row-major order, whatever its shape.
#include "compute/core/row_matrix.h"
#include "compute/index/advanced_indexing.h"
#include "compute/index/selection.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/index/lookups.h"

namespace foothill {

FOOTHILL_OPERATOR(Take,
                  (.header = "take", .dtypes = kAllTypes,
                   .summary = "out = the elements of self, as if flattened, at index"),
                  (Input, self), (IndexInput, index), (Output, out)) {
  CheckMoveOutput(out, self, index.shape());
  if (index.IsEmpty()) return;
  const std::array operands = {WithAnAxis(out).As(Access::kWrite), self.As(Access::kRead),
                               WithAnAxis(index).As(Access::kRead)};
  const auto take = [](std::span<const View> views) {
    compute::GatherAdvanced(views[0], compute::FlatIndex(views[1], views[2]).ByAxis());
  };
  const AddedStep step = planner.AddStep(operands, LookUpCost(out, index), take).OnlyMoves(&index);
  if (self.IsEmpty()) return;
  step.LooksUp(self, /*combines=*/false,
               [](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
                 return compute::ForEachAdvancedPiece(
                     views[0], compute::FlatIndex(views[1], views[2]).ByAxis(), limit, visit);
               });
}

FOOTHILL_OPERATOR(InplacePut,
                  (.header = "put", .dtypes = kAllTypes,
                   .summary = "self, as if flattened, gets source at index, or adds it with accumulate"),
                  (InPlace, self), (IndexInput, index), (Input, source), (Flag, accumulate)) {
  CheckDTypeMatches(source, self);
  if (accumulate) planner.CheckDType(self.name, self.dtype, kAllTypes - kComplexTypes);
  CheckWritable(self);
  if (source.shape().ElementCount() != index.shape().ElementCount())
    Refuse("{} and {} must have equally many elements", index, source);
  if (index.IsEmpty()) return;
  const Tensor positions = WithAnAxis(index);
  const std::array operands = {self.As(Access::kWrite),
                               Reshape(planner, source, positions.shape()).As(Access::kRead),
                               positions.As(Access::kRead)};
  const auto mode = accumulate ? compute::ScatterMode::kAdd : compute::ScatterMode::kAssign;
  const auto put = [mode](std::span<const View> views) {
    compute::ScatterAdvanced(compute::FlatIndex(views[0], views[2]).ByAxis(), views[1], mode);
  };
  const AddedStep step = planner.AddStep(operands, LookUpCost(source, index), put).OnlyMoves(&index);
  if (self.IsEmpty()) return;
  step.LooksUp(self, accumulate, [](std::span<const View> views, int64_t limit, compute::PieceVisit visit) {
    return compute::ForEachAdvancedPiece(views[1], compute::FlatIndex(views[0], views[2]).ByAxis(), limit,
                                         visit);
  });
}

FOOTHILL_OPERATOR(
    InplaceMaskedScatter,
    (.header = "masked_scatter", .dtypes = kAllTypes,
     .summary = "self gets the first elements of source where mask, which is bool or uint8, holds"),
    (InPlace, self), (AnyInput, mask), (Input, source)) {
  planner.CheckDType(mask.name, mask.dtype, {DType::kBool, DType::kUInt8});
  CheckDTypeMatches(source, self);
  CheckBroadcastsTo(mask, self.shape(), "self");
  CheckWritable(self);
  if (self.IsEmpty()) return;
  const std::array operands = {self.As(Access::kWrite), self.As(Access::kReadInStep),
                               mask.BroadcastTo(self.shape()).As(Access::kRead), source.As(Access::kRead)};
  const auto place = [](std::span<const View> views) {
    compute::PlaceValues(views[0], views[1], views[3], compute::DenseInput(views[2], views[2].dtype).view());
  };
  planner.AddStep(operands, LookUpCost(self, mask), place).OnlyMoves(&mask);
}

}  // namespace foothill
