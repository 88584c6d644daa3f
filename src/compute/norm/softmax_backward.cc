#include <algorithm>
#include <array>

#include "compute/core/traffic.h"
#include "compute/elementwise/elementwise.h"
#include "compute/norm/gradient_rows.h"
#include "compute/norm/softmax.h"

namespace foothill::compute {
namespace {

// For softmaxes whose rows are interleaved. They stay so, one to a lane, in blocks that the cache can hold.
void SoftmaxBackwardSideBySide(const RowMatrix& out, const RowMatrix& grad, const RowMatrix& x, DType dtype,
                               bool logarithm) {
  constexpr int64_t kMostLanes = 1024;
  const int64_t length = x.cols.count();
  const RowBlocks blocks(
      x, std::clamp<int64_t>(RoundDown(2 * kGradientTaskElements / length, 64), 64, kMostLanes));
  const std::array<RowMatrix, 3> down = {out.Transposed(), grad.Transposed(), x.Transposed()};
  const GradientLoops& passes = ActiveGradientLoops()[dtype];
  static constexpr std::array<std::byte, kMostLanes * sizeof(double)> kZeros{};
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage out_stage(down[0], dtype);
    GradientRows rows(down[1], down[2], dtype);
    std::array<double, 2 * kMostLanes> both;
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block].Transposed();
      rows.Read(window);
      ChunkColumns columns(both.data(), window.cols, dtype);
      for (int64_t row = 0; row < length; ++row) {
        columns.StartRow();
        passes.sum_columns(rows.Row(row), kZeros.data(), columns.From());
      }
      columns.Drain();
      auto* wanted = reinterpret_cast<std::byte*>(both.data() + (logarithm ? 0 : window.cols));
      const DenseInput totals({wanted, DType::kFloat64, Layout::Dense(Shape::Of({window.cols}))},
                              WidenedDType(dtype));
      const Plane to = out_stage.Target(window);
      for (int64_t row = 0; row < length; ++row)
        passes.softmax(to.At(row, 0), rows.Row(row), 0, totals.view().data, logarithm);
      out_stage.Commit();
    }
  });
}

}  // namespace

void SoftmaxBackward(const View& out, const View& grad, const View& x, int axis, bool logarithm) {
  const RowSplit split(x.layout, AxisSet().set(axis), RowSplit::Order::kByIndex);
  const RowMatrix grads = split(grad);
  const RowMatrix inputs = split(x);
  const RowMatrix outputs = split(out);
  const DType dtype = GradientDType({&grad, &x, &out});
  constexpr int64_t kFewestLanes = 16;
  if (inputs.IsInterleaved() && inputs.rows.run() >= kFewestLanes)
    return SoftmaxBackwardSideBySide(outputs, grads, inputs, dtype, logarithm);
  const GradientLoops& passes = ActiveGradientLoops()[dtype];
  const bool may_bypass = MayBypassCache(outputs, {&grads, &inputs});
  const RowBlocks blocks(inputs);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    GradientRows rows(grads, inputs, dtype);
    RowStage out_stage(outputs, dtype);
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block];
      rows.Read(window);
      const Plane to = rows.TargetIn(out_stage, window, may_bypass);
      for (int64_t row = 0; row < window.rows; ++row) {
        const GradientRun run = rows.Row(row);
        // The logarithm needs no dot product, so its first pass leaves x in memory.
        const double total =
            logarithm ? passes.sum({run.grad, run.grad, run.count}, {}).sum : passes.sum(run, {}).dot;
        passes.softmax(to.At(row, 0), run, total, nullptr, logarithm);
      }
      out_stage.Commit();
    }
    if (may_bypass) FenceBypassedStores();
  });
}

}  // namespace foothill::compute
