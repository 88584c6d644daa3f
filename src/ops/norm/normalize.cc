// Normalisations over layers and groups.
#include "compute/norm/normalize.h"

#include <algorithm>

#include "ops/core/builders.h"

namespace foothill {
namespace {

using MaybeTensor = std::optional<Tensor>;

constexpr double kNormalizingPasses = 4;

// The tensors of a compute::Normalization.
struct Normalized {
  Tensor x;
  MaybeTensor addend = std::nullopt;
  MaybeTensor weight = std::nullopt;
  MaybeTensor bias = std::nullopt;
  Tensor out;
  MaybeTensor sum = std::nullopt;
  MaybeTensor mean = std::nullopt;
  MaybeTensor rstd = std::nullopt;
  double epsilon;
  bool centres;
};

// Checks the shapes, and plans a step that calls `run` with a compute::Normalization.
template <class Run>
void PlanNormalization(Planner& planner, const Normalized& given, const Shape& weights,
                       const Shape& statistics, const Run& run) {
  SmallVector<Operand, 8> operands;
  // Gives the index of the view, or -1.
  const auto add = [&](const MaybeTensor& tensor, Access access, const Shape& shape, const char* source) {
    if (!tensor) return -1;
    if (access == Access::kWrite) CheckWritable(*tensor);
    // For an input without rows, torch_npu gives the statistics shape [0].
    if (&shape == &statistics && statistics.IsEmpty() && tensor->shape() == Shape::Of({0})) return -1;
    operands.push_back(Conformed(*tensor, shape, source).As(access));
    return static_cast<int>(operands.size()) - 1;
  };
  const Shape& shape = given.x.shape();
  const std::array<int, 8> at = {add(given.x, Access::kReadInStep, shape, "the input has"),
                                 add(given.addend, Access::kReadInStep, shape, "the input has"),
                                 add(given.weight, Access::kRead, weights, "the weights must have"),
                                 add(given.bias, Access::kRead, weights, "the weights must have"),
                                 add(given.out, Access::kWrite, shape, "the input has"),
                                 add(given.sum, Access::kWrite, shape, "the input has"),
                                 add(given.mean, Access::kWrite, statistics, "the statistics have"),
                                 add(given.rstd, Access::kWrite, statistics, "the statistics have")};
  if (statistics.IsEmpty()) return;
  Cost cost = AlongAxes::CostOfPasses(given.x, kNormalizingPasses);
  if (given.rstd) cost += given.rstd->AccessCost();
  planner.AddStep(
      operands, cost,
      [at, epsilon = given.epsilon, centres = given.centres, run](std::span<const View> views) {
        const auto view = [&](int index) { return at[index] < 0 ? nullptr : &views[at[index]]; };
        run({view(0), view(1), view(2), view(3), view(4), view(5), view(6), view(7), epsilon, centres});
      });
}

// The last axes of an input, which are normalised together.
struct Layer {
  // `given` is what the argument `name` has for their extents.
  Layer(const Tensor& x, std::span<const int64_t> given, const char* name) : statistics(x.shape()) {
    const std::span<const int64_t> extents = x.shape().extents();
    if (given.empty() || given.size() > extents.size() ||
        !std::ranges::equal(given, extents.last(given.size())))
      Refuse("{} is [{}], but must be one or more of the last extents of {}", name, Join(given), x);
    for (int axis = x.rank() - static_cast<int>(given.size()); axis < x.rank(); ++axis) {
      axes.set(axis);
      weights.dims[weights.rank++] = std::exchange(statistics.dims[axis], 1);
    }
  }

  compute::AxisSet axes;
  Shape weights;
  Shape statistics;
};

void PlanLayers(Planner& planner, const Normalized& given, std::span<const int64_t> extents,
                const char* name) {
  const Layer layer(given.x, extents, name);
  PlanNormalization(planner, given, layer.weights, layer.statistics,
                    [axes = layer.weights.rank](const compute::Normalization& operands) {
                      compute::NormalizeLayers(operands, axes);
                    });
}

// Leading extents of 1 in gamma stand for no axis.
void PlanRms(Planner& planner, const Normalized& given) {
  std::span<const int64_t> layer = given.weight->shape().extents();
  while (layer.size() > 1 && layer.front() == 1) layer = layer.subspan(1);
  PlanLayers(planner, given, layer, "the shape of gamma");
}

}  // namespace

FOOTHILL_OPERATOR(LayerNorm,
                  (.header = "layer_norm", .dtypes = kFloatTypes,
                   .summary = "out = (self - mean) * rstd * weight + bias over the last axes"),
                  (Input, self), (IntArray, normalizedShape), (OptionalInput, weight), (OptionalInput, bias),
                  (Double, eps), (Output, out), (OptionalOutput, meanOut), (OptionalOutput, rstdOut)) {
  PlanLayers(planner,
             {.x = self,
              .weight = weight,
              .bias = bias,
              .out = out,
              .mean = meanOut,
              .rstd = rstdOut,
              .epsilon = eps,
              .centres = true},
             normalizedShape, "normalizedShape");
}

FOOTHILL_OPERATOR(FastLayerNorm,
                  (.header = "fast_layer_norm", .dtypes = kFloatTypes, .summary = "the same as LayerNorm"),
                  (Input, self), (IntArray, normalizedShape), (OptionalInput, weight), (OptionalInput, bias),
                  (Double, eps), (Output, out), (OptionalOutput, meanOut), (OptionalOutput, rstdOut)) {
  FrontEndOfLayerNorm(planner, self, normalizedShape, weight, bias, eps, out, meanOut, rstdOut);
}

FOOTHILL_OPERATOR(
    LayerNormBackward,
    (.header = "layer_norm_backward", .dtypes = kFloatTypes,
     .summary = "those gradients of LayerNorm's input, weight and bias that outputMask asks for"),
    (Input, gradOut), (Input, input), (IntArray, normalizedShape), (Input, mean), (Input, rstd),
    (OptionalInput, weight), (OptionalInput, bias), (BoolArray, outputMask), (OptionalOutput, gradInput),
    (OptionalOutput, gradWeight), (OptionalOutput, gradBias)) {
  const Layer layer(input, normalizedShape, "normalizedShape");
  CheckShape(gradOut, input.shape(), "input has");
  CheckOutputMask(outputMask, {{"gradInput", gradInput}, {"gradWeight", gradWeight}, {"gradBias", gradBias}});
  const auto per_row = [&](const Tensor& each) {
    return Conformed(each, layer.statistics, "the statistics have");
  };
  const auto per_column = [&](const Tensor& each) {
    return Conformed(each, layer.weights, "the weights must have").WithRankAtLeast(input.rank());
  };
  if (bias) per_column(*bias);
  if (outputMask[2]) Store(planner, per_column(*gradBias), Sum(planner, gradOut, ~layer.axes));
  if (!outputMask[0] && !outputMask[1]) return;
  const Tensor normalized = Mul(planner, Sub(planner, input, per_row(mean)), per_row(rstd));
  if (outputMask[1])
    Store(planner, per_column(*gradWeight), Sum(planner, Mul(planner, gradOut, normalized), ~layer.axes));
  if (!outputMask[0]) return;
  const Tensor grad = weight ? Mul(planner, gradOut, per_column(*weight)) : gradOut;
  const Tensor slope = Mean(planner, Mul(planner, grad, normalized), layer.axes);
  const Tensor centred = Sub(planner, grad, Mean(planner, grad, layer.axes));
  Store(planner, *gradInput, Mul(planner, Addcmul(planner, centred, normalized, slope, -1), per_row(rstd)));
}

FOOTHILL_OPERATOR(GroupNorm,
                  (.header = "group_norm", .dtypes = kFloatTypes,
                   .summary = "out = (self - mean) * rstd * weight + bias over groups of channels",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (OptionalInput, weight), (OptionalInput, bias), (Int64, N), (Int64, C),
                  (Int64, HxW), (Int64, groups), (Double, eps), (Output, out), (OptionalOutput, meanOut),
                  (OptionalOutput, rstdOut)) {
  if (self.rank() < 2) Refuse("{} has rank {}, but must have at least rank 2", self, self.rank());
  Shape channel = self.shape();
  channel.dims[0] = channel.dims[1] = 1;
  if (N != self.shape()[0] || C != self.shape()[1] || HxW != channel.ElementCount()) {
    Refuse("N, C and HxW are {}, {} and {}, but {} has {}, {} and {}", N, C, HxW, self, self.shape()[0],
           self.shape()[1], channel.ElementCount());
  }
  if (groups < 1 || C % groups != 0) Refuse("groups is {}, but must be positive and divide C, {}", groups, C);
  PlanNormalization(planner,
                    {.x = self,
                     .weight = weight,
                     .bias = bias,
                     .out = out,
                     .mean = meanOut,
                     .rstd = rstdOut,
                     .epsilon = eps,
                     .centres = true},
                    Shape::Of({C}), Shape::Of({N, groups}), [groups](const compute::Normalization& operands) {
                      compute::NormalizeGroups(operands, groups);
                    });
}

FOOTHILL_OPERATOR(
    RmsNorm,
    (.header = "rms_norm", .dtypes = kFloatTypes,
     .summary = "out = self * rstd * gamma over the axes of gamma; rstd = 1 / sqrt(mean(self^2) + eps)"),
    (Input, self), (Input, gamma), (Double, eps), (Output, out), (OptionalOutput, rstdOut)) {
  PlanRms(planner,
          {.x = self, .weight = gamma, .out = out, .rstd = rstdOut, .epsilon = eps, .centres = false});
}

FOOTHILL_OPERATOR(AddRmsNorm,
                  (.header = "add_rms_norm", .dtypes = kFloatTypes,
                   .summary = "sumOut = x1 + x2; out and rstdOut = its RmsNorm"),
                  (Input, x1), (Input, x2), (Input, gamma), (Double, eps), (Output, out),
                  (OptionalOutput, rstdOut), (Output, sumOut)) {
  PlanRms(planner, {.x = x1,
                    .addend = x2,
                    .weight = gamma,
                    .out = out,
                    .sum = sumOut,
                    .rstd = rstdOut,
                    .epsilon = eps,
                    .centres = false});
}

}  // namespace foothill
