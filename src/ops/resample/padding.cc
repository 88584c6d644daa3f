// Padding that repeats elements: by reflection, and by replication of the edge.
#include "compute/resample/padding.h"

#include <algorithm>

#include "ops/resample/image_rules.h"

namespace foothill {
namespace {

using compute::EdgeRule;

struct EdgePadded {
  compute::EdgePadding padding;
  Shape shape;
};

// `amounts` are what comes before and after the last axis, then the same for the axis before it, and so on.
EdgePadded CheckedEdgePadding(const Tensor& self, EdgeRule rule, int axes, std::span<const int64_t> amounts) {
  CheckRankBetween(self, axes + 1, axes + 2);
  if (std::ssize(amounts) != 2 * axes)
    Refuse("padding has {} values, but must have {}", amounts.size(), 2 * axes);
  EdgePadded result = {{rule, axes, {}}, self.shape()};
  for (int at = 0; at < axes; ++at) {
    const int64_t before = amounts[2 * at];
    const int64_t after = amounts[2 * at + 1];
    int64_t& extent = result.shape.dims[self.rank() - 1 - at];
    if (rule == EdgeRule::kReflect && std::max(before, after) >= extent) {
      Refuse("padding is [{}], but must be less than the {} extent of {}", Join(amounts),
             at == 0 ? "last" : "matching", self);
    }
    if (extent == 0) Refuse("{} has no element to repeat", self);
    const int64_t end = ExtentSum(extent, after, "the padding");
    extent = ExtentSum(end, before, "the padding");
    if (extent < 1) Refuse("padding is [{}], which leaves nothing of {}", Join(amounts), self);
    result.padding.before[at] = before;
  }
  return result;
}

void PlanEdgePadding(Planner& planner, EdgeRule rule, int axes, const Tensor& self,
                     std::span<const int64_t> amounts, const Tensor& out) {
  const EdgePadded padded = CheckedEdgePadding(self, rule, axes, amounts);
  CheckMoveOutput(out, self, padded.shape);
  AddMoveStep(planner, out, self, [padding = padded.padding](std::span<const View> views) {
    compute::PadEdges(views[0], views[1], padding);
  });
}

void PlanEdgePaddingBackward(Planner& planner, EdgeRule rule, int axes, const Tensor& grad_output,
                             const Tensor& self, std::span<const int64_t> amounts, const Tensor& grad_input) {
  const EdgePadded padded = CheckedEdgePadding(self, rule, axes, amounts);
  CheckImageGradients(grad_output, padded.shape, self, grad_input);
  AddDenseStep(planner, {grad_input}, {grad_output}, [padding = padded.padding](std::span<const View> views) {
    compute::PadEdgesBackward({views[0], padding.axes}, {views[1], padding.axes}, padding);
  });
}

}  // namespace

FOOTHILL_OPERATOR(ReflectionPad1d,
                  (.header = "reflection_pad1d", .dtypes = kAllTypes,
                   .summary = "out = self with its last axis mirrored at both ends"),
                  (Input, self), (IntArray, padding), (Output, out)) {
  PlanEdgePadding(planner, EdgeRule::kReflect, 1, self, padding, out);
}

FOOTHILL_OPERATOR(ReflectionPad1dBackward,
                  (.header = "reflection_pad1d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of ReflectionPad1d; self gives only its shape"),
                  (Input, gradOutput), (Input, self), (IntArray, padding), (Output, gradInput)) {
  PlanEdgePaddingBackward(planner, EdgeRule::kReflect, 1, gradOutput, self, padding, gradInput);
}

FOOTHILL_OPERATOR(ReflectionPad2d,
                  (.header = "reflection_pad2d", .dtypes = kAllTypes,
                   .summary = "out = self with its last two axes mirrored at both ends"),
                  (Input, self), (IntArray, padding), (Output, out)) {
  PlanEdgePadding(planner, EdgeRule::kReflect, 2, self, padding, out);
}

FOOTHILL_OPERATOR(ReflectionPad2dBackward,
                  (.header = "reflection_pad2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of ReflectionPad2d; self gives only its shape"),
                  (Input, gradOutput), (Input, self), (IntArray, padding), (Output, gradInput)) {
  PlanEdgePaddingBackward(planner, EdgeRule::kReflect, 2, gradOutput, self, padding, gradInput);
}

FOOTHILL_OPERATOR(ReflectionPad3d,
                  (.header = "reflection_pad3d", .dtypes = kAllTypes,
                   .summary = "out = self with its last three axes mirrored at both ends"),
                  (Input, self), (IntArray, padding), (Output, out)) {
  PlanEdgePadding(planner, EdgeRule::kReflect, 3, self, padding, out);
}

FOOTHILL_OPERATOR(ReflectionPad3dBackward,
                  (.header = "reflection_pad3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of ReflectionPad3d; self gives only its shape"),
                  (Input, gradOutput), (Input, self), (IntArray, padding), (Output, gradInput)) {
  PlanEdgePaddingBackward(planner, EdgeRule::kReflect, 3, gradOutput, self, padding, gradInput);
}

FOOTHILL_OPERATOR(ReplicationPad1d,
                  (.header = "replication_pad1d", .dtypes = kAllTypes,
                   .summary = "out = self with the ends of its last axis repeated"),
                  (Input, self), (IntArray, padding), (Output, out)) {
  PlanEdgePadding(planner, EdgeRule::kReplicate, 1, self, padding, out);
}

FOOTHILL_OPERATOR(ReplicationPad1dBackward,
                  (.header = "replication_pad1d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of ReplicationPad1d; self gives only its shape"),
                  (Input, gradOutput), (Input, self), (IntArray, padding), (Output, gradInput)) {
  PlanEdgePaddingBackward(planner, EdgeRule::kReplicate, 1, gradOutput, self, padding, gradInput);
}

FOOTHILL_OPERATOR(ReplicationPad2d,
                  (.header = "replication_pad2d", .dtypes = kAllTypes,
                   .summary = "out = self with the ends of its last two axes repeated"),
                  (Input, self), (IntArray, padding), (Output, out)) {
  PlanEdgePadding(planner, EdgeRule::kReplicate, 2, self, padding, out);
}

FOOTHILL_OPERATOR(ReplicationPad2dBackward,
                  (.header = "replication_pad2d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of ReplicationPad2d; self gives only its shape"),
                  (Input, gradOutput), (Input, self), (IntArray, padding), (Output, gradInput)) {
  PlanEdgePaddingBackward(planner, EdgeRule::kReplicate, 2, gradOutput, self, padding, gradInput);
}

FOOTHILL_OPERATOR(ReplicationPad3d,
                  (.header = "replication_pad3d", .dtypes = kAllTypes,
                   .summary = "out = self with the ends of its last three axes repeated"),
                  (Input, self), (IntArray, padding), (Output, out)) {
  PlanEdgePadding(planner, EdgeRule::kReplicate, 3, self, padding, out);
}

FOOTHILL_OPERATOR(ReplicationPad3dBackward,
                  (.header = "replication_pad3d_backward", .dtypes = kFloatTypes,
                   .summary = "gradInput = the gradient of ReplicationPad3d; self gives only its shape"),
                  (Input, gradOutput), (Input, self), (IntArray, padding), (Output, gradInput)) {
  PlanEdgePaddingBackward(planner, EdgeRule::kReplicate, 3, gradOutput, self, padding, gradInput);
}

}  // namespace foothill
