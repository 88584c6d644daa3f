// Operators that cut tensors into pieces, as sharded training does with its parameters and gradients.
#include <algorithm>

#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

// The first `count` extents of `shape`, and then `more`.
Shape LeadingExtentsAnd(const Shape& shape, int count, std::initializer_list<int64_t> more) {
  Shape result = {.rank = count + static_cast<int>(more.size())};
  std::ranges::copy(more, std::copy_n(shape.dims.begin(), count, result.dims.begin()));
  return result;
}

// `chunks` has rows on `axis`, and `line` ends with that axis. The line fills them in turn, and zeros follow.
void PlanPaddedChunks(Planner& planner, const Tensor& chunks, const Tensor& line, int axis) {
  const int64_t count = chunks.shape()[axis];
  const int64_t width = chunks.shape()[axis + 1];
  const int64_t whole = line.shape()[axis] / width;
  const int64_t rest = line.shape()[axis] % width;
  const Tensor filled = chunks.Sliced(axis, 0, whole);
  if (whole > 0)
    planner.AddCopy(filled, Reshape(planner, line.Sliced(axis, 0, whole * width), filled.shape()));
  if (whole == count) return;
  const Tensor last = chunks.Selected(axis, whole);
  planner.AddCopy(last.Sliced(axis, 0, rest), line.Sliced(axis, whole * width, rest));
  for (const Tensor& padding :
       {last.Sliced(axis, rest, width - rest), chunks.Sliced(axis, whole + 1, count - whole - 1)}) {
    if (!padding.IsEmpty()) Fill(planner, padding, Scalar::Of(0));
  }
}

}  // namespace

FOOTHILL_OPERATOR(SplitWithSize,
                  (.header = "split_with_size", .dtypes = kAllTypes,
                   .summary = "out = consecutive pieces of self along dim, with the extents in splitSize"),
                  (Input, self), (IntArray, splitSize), (Int64, dim), (OutputList, out)) {
  const int axis = CheckedAxis(dim, self.rank());
  if (splitSize.size() != out.size())
    Refuse("splitSize has {} values, but out has length {}", splitSize.size(), out.size());
  int64_t total = 0;
  for (const int64_t size : splitSize) {
    if (size < 0) Refuse("splitSize is [{}], with a negative value", Join(splitSize));
    total = ExtentSum(total, size, "splitSize");
  }
  if (total != self.shape()[axis])
    Refuse("splitSize adds up to {}, which is not the extent of {} on axis {}", total, self, axis);
  for (int64_t start = 0, at = 0; at < std::ssize(out); start += splitSize[at++]) {
    const Tensor piece = self.Sliced(axis, start, splitSize[at]);
    CheckMoveOutput(out[at], self, piece.shape());
    planner.AddCopy(out[at], piece);
  }
}

FOOTHILL_OPERATOR(
    ChunkCat,
    (.header = "chunk_cat", .dtypes = kAllTypes,
     .summary =
         "out = tensors, each padded with zeros and cut into numChunks along dim, joined chunk by chunk"),
    (InputList, tensors), (Int64, dim), (Int64, numChunks), (Output, out)) {
  if (tensors.empty()) Refuse("tensors is an empty list");
  if (numChunks < 1) Refuse("numChunks is {}, but must be positive", numChunks);
  const int axis = CheckedAxis(dim, tensors[0].rank());
  CheckRank(out, axis + 2);
  const auto leading = [axis](const Tensor& tensor) { return LeadingExtentsAnd(tensor.shape(), axis, {}); };
  const auto width_of = [&](const Tensor& tensor) {
    const int64_t extent = tensor.shape()[axis];
    return ExtentProduct(extent / numChunks + (extent % numChunks != 0 ? 1 : 0),
                         ExtentProduct(tensor.shape().extents().subspan(axis + 1), "tensors"), "tensors");
  };
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    if (CheckedAxis(dim, tensor.rank()) != axis || leading(tensor) != leading(tensors[0]))
      Refuse("{} and {} must have the same extents before dim, which is {}", tensors[0], tensor, dim);
    CheckHolds(out, tensor.dtype);
    total = ExtentSum(total, width_of(tensor), "tensors");
  }
  CheckShape(out, LeadingExtentsAnd(tensors[0].shape(), axis, {numChunks, total}), "the result has");
  CheckWritable(out);
  for (int64_t start = 0; const Tensor& tensor : tensors) {
    if (tensor.IsEmpty()) continue;
    const int64_t length = ExtentProduct(tensor.shape().extents().subspan(axis), "tensors");
    const Tensor line = Reshape(planner, tensor, LeadingExtentsAnd(tensor.shape(), axis, {length}));
    PlanPaddedChunks(planner, out.Sliced(axis + 1, start, width_of(tensor)), line, axis);
    start += width_of(tensor);
  }
}

}  // namespace foothill
