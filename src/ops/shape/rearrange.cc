// Operators that put the elements of one tensor in other places.
#include "compute/shape/rearrange.h"

#include <algorithm>

#include "compute/elementwise/elementwise.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"
#include "ops/core/scalar_range.h"

namespace foothill {
namespace {

// `source` is another view of an argument.
void PlanViewCopy(Planner& planner, const Tensor& out, const Tensor& source) {
  CheckMoveOutput(out, source, source.shape());
  planner.AddCopy(out, source);
}

int64_t Wrapped(int64_t shift, int64_t extent) { return (shift % extent + extent) % extent; }

int64_t PaddedExtent(int64_t extent, int64_t before, int64_t after) {
  return ExtentSum(ExtentSum(extent, before, "the padding"), after, "the padding");
}

void PlanTriangle(Planner& planner, const Tensor& self, compute::TriangleSide side, int64_t diagonal,
                  const Tensor& out) {
  CheckRankBetween(self, 2, kMaxRank);
  CheckMoveOutput(out, self, self.shape());
  planner
      .AddElementwiseStep(out, {&self},
                          [side, diagonal](std::span<const View> views) {
                            compute::KeepTriangle(views[0], views[1], side, diagonal);
                          })
      .OnlyMoves();
}

}  // namespace

FOOTHILL_OPERATOR(Permute,
                  (.header = "permute", .dtypes = kAllTypes,
                   .summary = "out = self with its axes in the order dims"),
                  (Input, self), (IntArray, dims), (Output, out)) {
  if (std::ssize(dims) != self.rank())
    Refuse("dims has {} values, but {} has rank {}", dims.size(), self, self.rank());
  Layout layout = self.layout;
  std::array<bool, kMaxRank> is_taken{};
  for (int axis = 0; axis < self.rank(); ++axis) {
    const int source = CheckedAxis(dims[axis], self.rank());
    if (std::exchange(is_taken[source], true))
      Refuse("dims is [{}], which has axis {} twice", Join(dims), source);
    layout.shape.dims[axis] = self.shape()[source];
    layout.strides[axis] = self.layout.strides[source];
  }
  PlanViewCopy(planner, out, self.With(layout));
}

FOOTHILL_OPERATOR(Slice,
                  (.header = "slice", .dtypes = kAllTypes, .summary = "out = self[start:end:step] along dim"),
                  (Input, self), (Int64, dim), (Int64, start), (Int64, end), (Int64, step), (Output, out)) {
  const int axis = CheckedAxis(dim, self.rank());
  if (step <= 0) Refuse("step is {}, but must be positive", step);
  const int64_t extent = self.shape()[axis];
  const auto clamped = [&](int64_t at) { return std::clamp<int64_t>(at < 0 ? at + extent : at, 0, extent); };
  const int64_t length = clamped(end) - clamped(start);
  PlanViewCopy(planner, out,
               self.Sliced(axis, clamped(start), length > 0 ? (length - 1) / step + 1 : 0, step));
}

FOOTHILL_OPERATOR(ChannelShuffle,
                  (.header = "channel_shuffle", .dtypes = kAllTypes,
                   .summary = "out = self with the channels of its groups taken in turn",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (Int64, groups), (Output, out)) {
  CheckRankBetween(self, 3, kMaxRank - 1);
  const int64_t channels = self.shape()[1];
  if (groups < 1 || channels % groups != 0)
    Refuse("groups is {}, but must be positive and divide the channels of {}", groups, self);
  CheckMoveOutput(out, self, self.shape());
  if (self.IsEmpty()) return;
  const auto split = [&](const Tensor& tensor, int64_t outer) {
    Shape shape = tensor.WithUnitAxis(1).shape();
    shape.dims[1] = outer;
    shape.dims[2] = channels / outer;
    return Reshape(planner, tensor, shape);  // strides can always split an axis, so this is no copy
  };
  planner.AddCopy(split(out, channels / groups), split(self, groups).Transposed(1, 2));
}

FOOTHILL_OPERATOR(Flip, (.header = "flip", .dtypes = kAllTypes, .summary = "out = self, reversed along dims"),
                  (Input, self), (IntArray, dims), (Output, out)) {
  Tensor reversed = self;
  std::array<bool, kMaxRank> is_taken{};
  for (const int64_t dim : dims) {
    const int axis = CheckedAxis(dim, std::max(self.rank(), 1));
    if (std::exchange(is_taken[axis], true))
      Refuse("dims is [{}], which has axis {} twice", Join(dims), axis);
    if (self.rank() > 0) reversed = reversed.Sliced(axis, self.shape()[axis] - 1, self.shape()[axis], -1);
  }
  PlanViewCopy(planner, out, reversed);
}

FOOTHILL_OPERATOR(Roll,
                  (.header = "roll", .dtypes = kAllTypes,
                   .summary = "out = x, shifted cyclically along dims, or flattened if there are none"),
                  (Input, x), (IntArray, shifts), (IntArray, dims), (Output, out)) {
  const size_t count = std::max<size_t>(dims.size(), 1);
  if (shifts.size() != count) {
    Refuse("shifts has {} values, but for dims [{}] must have {}", shifts.size(), Join(dims), count);
  }
  CheckMoveOutput(out, x, x.shape());
  compute::AxisAmounts amounts{};
  for (size_t at = 0; at < dims.size(); ++at) {
    const int axis = CheckedAxis(dims[at], x.rank());
    if (!x.IsEmpty()) amounts[axis] = Wrapped(amounts[axis] + shifts[at] % x.shape()[axis], x.shape()[axis]);
  }
  if (!dims.empty()) {
    AddMoveStep(planner, out, x,
                [amounts](std::span<const View> views) { compute::Roll(views[0], views[1], amounts); });
  } else if (!x.IsEmpty()) {
    AddMoveStep(planner, out, x,
                [shift = Wrapped(shifts[0], x.shape().ElementCount())](std::span<const View> views) {
                  compute::RollFlat(views[0], views[1], shift);
                });
  }
}

FOOTHILL_OPERATOR(ConstantPadNd,
                  (.header = "constant_pad_nd", .dtypes = kAllTypes,
                   .summary = "out = self padded with value; pad has a pair for each axis, from the last"),
                  (Input, self), (IntArray, pad), (Number, value), (Output, out)) {
  if (pad.size() % 2 != 0 || std::ssize(pad) > 2 * self.rank()) {
    Refuse("pad has {} values, but must have pairs, and at most one for each axis of {}", pad.size(), self);
  }
  Shape shape = self.shape();
  Tensor kept = self;
  compute::AxisAmounts before{};
  for (int pair = 0; 2 * pair < std::ssize(pad); ++pair) {
    const int axis = self.rank() - 1 - pair;
    const int64_t front = pad[2 * pair];
    const int64_t back = pad[2 * pair + 1];
    const int64_t rest = PaddedExtent(shape[axis], std::min<int64_t>(front, 0), std::min<int64_t>(back, 0));
    if (rest < 0) Refuse("pad is [{}], which cuts more from axis {} than {} has", Join(pad), axis, self);
    kept = kept.Sliced(axis, -std::min<int64_t>(front, 0), rest);
    before[axis] = std::max<int64_t>(front, 0);
    shape.dims[axis] = PaddedExtent(shape[axis], front, back);
  }
  CheckMoveOutput(out, self, shape);
  AddMoveStep(planner, out, kept,
              [before, filler = FillValue(value, out.dtype)](std::span<const View> views) {
                if (views[1].layout.shape.IsEmpty()) return compute::Fill(views[0], filler);
                compute::PadWithValue(views[0], views[1], before, filler);
              });
}

FOOTHILL_OPERATOR(Tril,
                  (.header = "tril", .dtypes = kAllTypes, .summary = "out = self with zeros above a diagonal",
                   .in_place = true),
                  (Input, self), (Int64, diagonal), (Output, out)) {
  PlanTriangle(planner, self, compute::TriangleSide::kLower, diagonal, out);
}

FOOTHILL_OPERATOR(Triu,
                  (.header = "triu", .dtypes = kAllTypes, .summary = "out = self with zeros below a diagonal",
                   .in_place = true),
                  (Input, self), (Int64, diagonal), (Output, out)) {
  PlanTriangle(planner, self, compute::TriangleSide::kUpper, diagonal, out);
}

}  // namespace foothill
