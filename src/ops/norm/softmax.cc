// Softmaxes.
#include "compute/norm/softmax.h"
#include "ops/core/builders.h"

namespace foothill {
namespace {

constexpr double kSoftmaxPasses = 4;

void PlanSoftmax(Planner& planner, const AlongAxes& along, const Tensor& out, bool logarithm) {
  along.Plan(planner, {along.Alike(out)}, Access::kReadInStep, kSoftmaxPasses,
             [axis = along.axis(), logarithm](std::span<const View> views) {
               compute::Softmax(views[0], views[1], axis, logarithm);
             });
}

void PlanSoftmaxBackward(Planner& planner, const Tensor& grad, const Tensor& output, int64_t dim,
                         const Tensor& out, bool logarithm) {
  const AlongAxes along(output, dim);
  CheckShape(grad, output.shape(), "output has");
  CheckShape(out, output.shape(), "the result has");
  // Builders are quicker for short rows that lie one after the other, which would leave most lanes idle.
  constexpr int64_t kShortRow = 32;
  if ((along.length() < kShortRow && along.input().layout.strides[along.axis()] < kShortRow) ||
      output.IsEmpty()) {
    const Tensor total = Sum(planner, logarithm ? grad : Mul(planner, grad, output), along.axes());
    Store(planner, out,
          logarithm ? Addcmul(planner, grad, Pointwise(loops::Exp).Apply(planner, {output}), total, -1)
                    : Mul(planner, output, Sub(planner, grad, total)));
    return;
  }
  CheckWritable(out);
  planner.AddStep(
      std::array{out.As(Access::kWrite), grad.As(Access::kReadInStep), output.As(Access::kReadInStep)},
      AlongAxes::CostOfPasses(output, kSoftmaxPasses),
      [axis = along.axis(), logarithm](std::span<const View> views) {
        compute::SoftmaxBackward(views[0], views[1], views[2], axis, logarithm);
      });
}

}  // namespace

FOOTHILL_OPERATOR(Softmax,
                  (.header = "softmax", .dtypes = kFloatTypes,
                   .summary = "out = e^self, divided by its sum along dim"),
                  (Input, self), (Int64, dim), (Output, out)) {
  PlanSoftmax(planner, {self, dim}, out, /*logarithm=*/false);
}

FOOTHILL_OPERATOR(SoftmaxBackward,
                  (.header = "softmax_backward", .dtypes = kFloatTypes,
                   .summary = "out = output * (gradOutput - the sum along dim of gradOutput * output)"),
                  (Input, gradOutput), (Input, output), (Int64, dim), (Output, out)) {
  PlanSoftmaxBackward(planner, gradOutput, output, dim, out, /*logarithm=*/false);
}

FOOTHILL_OPERATOR(LogSoftmax,
                  (.header = "logsoftmax", .dtypes = kFloatTypes,
                   .summary = "out = log(softmax(self)) along dim"),
                  (Input, self), (Int64, dim), (Output, out)) {
  PlanSoftmax(planner, {self, dim}, out, /*logarithm=*/true);
}

FOOTHILL_OPERATOR(LogSoftmaxBackward,
                  (.header = "logsoftmax_backward", .dtypes = kFloatTypes,
                   .summary = "out = gradOutput - e^output * the sum along dim of gradOutput"),
                  (Input, gradOutput), (Input, output), (Int64, dim), (Output, out)) {
  PlanSoftmaxBackward(planner, gradOutput, output, dim, out, /*logarithm=*/true);
}

FOOTHILL_OPERATOR(
    SoftmaxCrossEntropyWithLogits,
    (.header = "softmax_cross_entropy_with_logits", .dtypes = kHalfTypes | DTypeSet{DType::kFloat32},
     .summary = "per row, loss = -sum(labels * logsoftmax(logits)); backprop = softmax - labels"),
    (Input, logits), (Input, labels), (Output, loss), (Output, backprop)) {
  CheckRank(logits, 2);
  CheckShape(labels, logits.shape(), "logits has");
  const AlongAxes along(logits, 1);
  const std::array operands = {along.Reduced(loss, /*keep_dim=*/false).As(Access::kWrite),
                               along.Alike(backprop).As(Access::kWrite), logits.As(Access::kRead),
                               labels.As(Access::kRead)};
  if (loss.IsEmpty()) return;
  planner.AddStep(operands, AlongAxes::CostOfPasses(logits, 2 * kSoftmaxPasses),
                  [](std::span<const View> views) {
                    compute::SoftmaxCrossEntropy(views[0], views[1], views[2], views[3]);
                  });
}

}  // namespace foothill
