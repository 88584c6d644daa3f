// Normalisations over layers and groups.
#include "compute/norm/normalize.h"

#include <algorithm>

#include "ops/core/builders.h"
#include "ops/norm/gradient_plan.h"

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
      weights.dims[weights.rank++] = std::exchange(statistics.dims[axis], 1);
    }
  }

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
std::span<const int64_t> LayerOfGamma(const Tensor& gamma) {
  std::span<const int64_t> layer = gamma.shape().extents();
  while (layer.size() > 1 && layer.front() == 1) layer = layer.subspan(1);
  return layer;
}

void PlanRms(Planner& planner, const Normalized& given) {
  PlanLayers(planner, given, LayerOfGamma(*given.weight), "the shape of gamma");
}

void PlanLayersBackward(Planner& planner, const NormalizedGradient& given, const Layer& layer) {
  PlanNormalizationGradient(planner, given, layer.weights, layer.statistics,
                            {compute::NormalizeLayersBackward, layer.weights.rank});
}

void CheckNormalizedGroups(const Tensor& x, int64_t batch, int64_t channels, int64_t area, int64_t groups) {
  if (x.rank() < 2) Refuse("{} has rank {}, but must have at least rank 2", x, x.rank());
  Shape image = x.shape();
  image.dims[0] = image.dims[1] = 1;
  if (batch != x.shape()[0] || channels != x.shape()[1] || area != image.ElementCount()) {
    Refuse("N, C and HxW are {}, {} and {}, but {} has {}, {} and {}", batch, channels, area, x, x.shape()[0],
           x.shape()[1], image.ElementCount());
  }
  if (groups < 1 || channels % groups != 0)
    Refuse("groups is {}, but must be positive and divide C, {}", groups, channels);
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
  CheckOutputMask(outputMask, {{"gradInput", gradInput}, {"gradWeight", gradWeight}, {"gradBias", gradBias}});
  if (bias) Conformed(*bias, layer.weights, "the weights must have");
  PlanLayersBackward(planner,
                     {gradOut, input, mean, rstd, weight, IfAskedFor(outputMask[0], gradInput),
                      IfAskedFor(outputMask[1], gradWeight), IfAskedFor(outputMask[2], gradBias)},
                     layer);
}

FOOTHILL_OPERATOR(GroupNorm,
                  (.header = "group_norm", .dtypes = kFloatTypes,
                   .summary = "out = (self - mean) * rstd * weight + bias over groups of channels",
                   .formats = Formats::kChannelsFirst),
                  (Input, self), (OptionalInput, weight), (OptionalInput, bias), (Int64, N), (Int64, C),
                  (Int64, HxW), (Int64, groups), (Double, eps), (Output, out), (OptionalOutput, meanOut),
                  (OptionalOutput, rstdOut)) {
  CheckNormalizedGroups(self, N, C, HxW, groups);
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
    GroupNormBackward,
    (.header = "group_norm_backward", .dtypes = kFloatTypes,
     .summary = "those gradients of GroupNorm's input, weight and bias that outputMask asks for",
     .formats = Formats::kChannelsFirst),
    (Input, gradOut), (Input, input), (Input, mean), (Input, rstd), (OptionalInput, weight), (Int64, N),
    (Int64, C), (Int64, HxW), (Int64, groups), (BoolArray, outputMask), (OptionalOutput, gradInput),
    (OptionalOutput, gradWeight), (OptionalOutput, gradBias)) {
  CheckNormalizedGroups(input, N, C, HxW, groups);
  CheckOutputMask(outputMask, {{"gradInput", gradInput}, {"gradWeight", gradWeight}, {"gradBias", gradBias}});
  PlanNormalizationGradient(planner,
                            {gradOut, input, mean, rstd, weight, IfAskedFor(outputMask[0], gradInput),
                             IfAskedFor(outputMask[1], gradWeight), IfAskedFor(outputMask[2], gradBias)},
                            Shape::Of({C}), Shape::Of({N, groups}),
                            {compute::NormalizeGroupsBackward, groups});
}

FOOTHILL_OPERATOR(
    RmsNorm,
    (.header = "rms_norm", .dtypes = kFloatTypes,
     .summary = "out = self * rstd * gamma over the axes of gamma; rstd = 1 / sqrt(mean(self^2) + eps)"),
    (Input, self), (Input, gamma), (Double, eps), (Output, out), (OptionalOutput, rstdOut)) {
  PlanRms(planner,
          {.x = self, .weight = gamma, .out = out, .rstd = rstdOut, .epsilon = eps, .centres = false});
}

FOOTHILL_OPERATOR(RmsNormGrad,
                  (.header = "rms_norm_grad", .dtypes = kFloatTypes,
                   .summary = "the gradients of RmsNorm's input and gamma"),
                  (Input, dy), (Input, x), (Input, rstd), (Input, gamma), (Output, dxOut),
                  (Output, dgammaOut)) {
  PlanLayersBackward(
      planner, {.grad = dy, .x = x, .rstd = rstd, .weight = gamma, .of_x = dxOut, .of_weight = dgammaOut},
      Layer(x, LayerOfGamma(gamma), "the shape of gamma"));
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
