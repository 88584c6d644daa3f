// Sliding windows as the columns of a matrix, and back.
#include "compute/core/row_matrix.h"
#include "ops/pool/window_rules.h"

namespace foothill {
namespace {

PoolWindows ColumnWindows(std::span<const int64_t> kernel, std::span<const int64_t> dilation,
                          std::span<const int64_t> padding, std::span<const int64_t> stride) {
  return {false, WindowValues(kernel, 2, "kernelSize", 1), WindowValues(stride, 2, "stride", 1),
          WindowValues(padding, 2, "padding", 0), WindowValues(dilation, 2, "dilation", 1)};
}

Shape ColumnsShape(const Tensor& images, const PoolWindows& windows, const ImageExtents& counts) {
  const int64_t rows = ExtentProduct(images.shape()[images.rank() - 3],
                                     int64_t{windows.kernel[1]} * windows.kernel[2], "kernelSize");
  const int64_t cols = ExtentProduct(counts, "padding");
  return images.rank() == 4 ? Shape::Of({images.shape()[0], rows, cols}) : Shape::Of({rows, cols});
}

}  // namespace

FOOTHILL_OPERATOR(Im2col,
                  (.header = "im2col", .dtypes = kAllTypes,
                   .summary = "out = each sliding window of self as a column",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (IntArray, kernelSize), (IntArray, dilation), (IntArray, padding),
                  (IntArray, stride), (Output, out)) {
  const PoolWindows windows = ColumnWindows(kernelSize, dilation, padding, stride);
  const ImageExtents counts = WindowCounts(self, 2, windows, /*rounds_up=*/false);
  CheckMoveOutput(out, self, ColumnsShape(self, windows, counts));
  AddMoveStep(planner, out.WithRankAtLeast(3), self.WithRankAtLeast(4),
              [window = DownAndAcross(windows), across = counts[2]](std::span<const View> views) {
                compute::UnfoldWindows(views[0], views[1], window, across);
              });
}

FOOTHILL_OPERATOR(
    Im2colBackward,
    (.header = "im2col_backward", .dtypes = kFloatTypes | DTypeSet{DType::kBool},
     .summary = "out = images of inputSize, in which each column of gradOutput is added to its window",
     .formats = Formats::kChannelsFirst),
    (Input, gradOutput), (IntArray, inputSize), (IntArray, kernelSize), (IntArray, dilation),
    (IntArray, padding), (IntArray, stride), (Output, out)) {
  const PoolWindows windows = ColumnWindows(kernelSize, dilation, padding, stride);
  const ImageExtents counts = WindowCounts(out, 2, windows, /*rounds_up=*/false);
  CheckMoveOutput(out, gradOutput,
                  WithImageExtents(out.shape(), 2, CheckedImageSize(inputSize, 2, "inputSize", 1)));
  CheckShape(gradOutput, ColumnsShape(out, windows, counts), "the windows of out have");
  const DType dtype = compute::ComparisonDType(out.dtype);
  AddDenseStep(planner, {{out, dtype}}, {{gradOutput, dtype}},
               [window = DownAndAcross(windows), counts](std::span<const View> views) {
                 compute::Images columns(views[1], 1);
                 columns.extents = counts;
                 compute::FoldWindows({views[0], 2}, columns, window);
               });
}

}  // namespace foothill
