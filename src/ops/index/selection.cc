// Operators that pick what a mask holds true, so that the size of the result depends on the data.
#include "compute/index/selection.h"

#include <algorithm>

#include "compute/core/row_matrix.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

// Whether each element is not 0, as dense bytes of that shape.
Tensor FlagsOf(Planner& planner, const Tensor& tensor, const Shape& shape) {
  if (SizeOf(tensor.dtype) == 1 && tensor.layout == Layout::Dense(shape)) return tensor;
  const Tensor flags = planner.Temporary(DType::kBool, shape);
  planner.AddCopy(flags, tensor);
  return flags;
}

Layout Transposed(const Layout& matrix) {
  return {Shape::Of({matrix.shape[1], matrix.shape[0]}), {matrix.strides[1], matrix.strides[0]}};
}

// `axis` of `out` counts the positions, and the other their coordinates.
Tensor CheckedFlags(Planner& planner, const Tensor& self, const Tensor& out, int axis) {
  const int64_t count = self.shape().ElementCount();
  CheckRoom(out, axis == 0 ? Shape::Of({count, self.rank()}) : Shape::Of({self.rank(), count}), axis);
  if (out.dtype == DType::kInt32 && !self.IsEmpty() && std::ranges::max(self.shape().dims) - 1 > INT32_MAX)
    Refuse("out has dtype int32, which cannot hold the positions of {}", self);
  return FlagsOf(planner, self, self.shape());
}

Cost SelectionCost(const Tensor& flags) { return {2 * static_cast<double>(flags.shape().ElementCount())}; }

}  // namespace

FOOTHILL_OPERATOR(
    Nonzero,
    (.header = "nonzero", .dtypes = kAllTypes,
     .summary = "out = a row with the position of each element that is not 0; its shape changes to fit"),
    (Input, self), (ResizedIndexOutput, out)) {
  const Tensor flags = CheckedFlags(planner, self, out, 0);
  planner.AddStep(std::array{out.As(Access::kWrite), flags.As(Access::kRead)}, SelectionCost(flags),
                  [](std::span<View> views) {
                    views[0].layout.shape.dims[0] = compute::ListPositions(views[0], views[1]);
                  });
}

FOOTHILL_OPERATOR(
    NonzeroV2,
    (.header = "nonzero_v2", .dtypes = kAllTypes,
     .summary = "out = a column with the position of each element that is not 0; its shape changes to fit"),
    (Input, self), (ResizedIndexOutput, out)) {
  const Tensor flags = CheckedFlags(planner, self, out, 1);
  const auto list = [](std::span<View> views) {
    Layout& layout = views[0].layout;
    const Shape shape = Shape::Of({layout.shape[0], compute::CountPicked(views[1])});
    // torch_npu takes the start of the storage for the result.
    layout = layout == Layout::Dense(layout.shape) ? Layout::Dense(shape) : Layout{shape, layout.strides};
    compute::ListPositions({views[0].data, views[0].dtype, Transposed(layout)}, views[1]);
  };
  planner.AddStep(std::array{out.As(Access::kWrite), flags.As(Access::kRead)}, SelectionCost(flags), list);
}

FOOTHILL_OPERATOR(
    MaskedSelect,
    (.header = "masked_select", .dtypes = kAllTypes,
     .summary =
         "out = the elements of self where mask, which is bool or uint8, holds; its shape changes to fit"),
    (Input, self), (AnyInput, mask), (ResizedOutput, out)) {
  planner.CheckDType(mask.name, mask.dtype, {DType::kBool, DType::kUInt8});
  CheckDTypeMatches(out, self);
  const Shape shape = BroadcastShape(self, mask);
  CheckRoom(out, Shape::Of({ExtentProduct(shape.extents(), "broadcasting")}));
  const Tensor flags = FlagsOf(planner, mask, shape);
  const auto select = [](std::span<View> views) {
    views[0].layout.shape.dims[0] =
        views[1].layout.shape.IsEmpty()
            ? 0
            : compute::SelectValues(views[0], compute::DenseInput(views[1], views[1].dtype).view(), views[2]);
  };
  const std::array operands = {out.As(Access::kWrite), self.BroadcastTo(shape).As(Access::kRead),
                               flags.As(Access::kRead)};
  planner.AddStep(operands, SelectionCost(flags), select).OnlyMoves(&flags);
}

}  // namespace foothill
