#include "compute/norm/softmax.h"

#include <cmath>

#include "base/debug/dcheck.h"
#include "base/util/small_vector.h"
#include "compute/core/row_matrix.h"
#include "compute/core/traffic.h"
#include "compute/elementwise/elementwise.h"
#include "compute/norm/dense_rows.h"

namespace foothill::compute {
namespace {

// The loss of one row. `gradient` holds e^(logits - largest), whose sum is `total`.
double CrossEntropyRow(std::byte* gradient, const std::byte* logits, const std::byte* labels, int64_t count,
                       double largest, double total) {
  const double log_total = std::log(total);
  const double scale = 1 / total;
  double loss = 0;
  for (size_t at = 0; at < count * sizeof(float); at += sizeof(float)) {
    const double label = LoadUnaligned<float>(labels + at);
    loss += label * (largest - LoadUnaligned<float>(logits + at) + log_total);
    StoreUnaligned(static_cast<float>(LoadUnaligned<float>(gradient + at) * scale - label), gradient + at);
  }
  return loss;
}

// Rows this short leave most lanes idle, so they go side by side, if there are enough to fill the lanes.
constexpr int64_t kShortNormalizedRow = 32;

void SoftmaxSideBySide(const RowMatrix& outputs, const RowMatrix& inputs, bool logarithm) {
  constexpr int64_t kRowsPerBlock = 128;
  const RowMatrix from = inputs.Transposed();
  const RowMatrix to = outputs.Transposed();
  const auto softmax_down = ActiveNormalizingLoops()[DType::kFloat32].softmax_down;
  const RowBlocks blocks(inputs, kRowsPerBlock);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage in_stage(from, DType::kFloat32);
    RowStage out_stage(to, DType::kFloat32);
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block].Transposed();
      const Plane x = in_stage.Read(window);
      softmax_down(out_stage.Target(window), x, window.rows, window.cols, logarithm);
      out_stage.Commit();
    }
  });
}

}  // namespace

void Softmax(const View& out, const View& x, int axis, bool logarithm, std::span<const View> statistics) {
  FOOTHILL_DCHECK(out.layout.shape == x.layout.shape && kFloatTypes.Has(x.dtype));
  const RowSplit split(x.layout, AxisSet().set(axis), RowSplit::Order::kByIndex);
  const RowMatrix inputs = split(x);
  const RowMatrix outputs = split(out);
  const DType dtype = ArithmeticDType(x.dtype);
  if (dtype == DType::kFloat32 && inputs.cols.count() < kShortNormalizedRow &&
      inputs.rows.count() >= kShortNormalizedRow && statistics.empty())
    return SoftmaxSideBySide(outputs, inputs, logarithm);
  const DenseRows rows(dtype, inputs.cols.count());
  const bool may_bypass = MayBypassCache(outputs, {&inputs});
  SmallVector<RowMatrix, 2> columns;
  for (const View& each : statistics) columns.push_back(split(each));
  const RowBlocks blocks(inputs);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage in_stage(inputs, dtype);
    RowStage out_stage(outputs, dtype);
    GrowingBuffer buffer;
    std::byte* spare =
        logarithm || may_bypass ? buffer.Reserve(inputs.cols.count() * SizeOf(dtype)) : nullptr;
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block];
      const Plane from = in_stage.Read(window);
      const Plane to = out_stage.Target(window);
      const bool bypass_cache = may_bypass && out_stage.TargetsOwnLines();
      for (int64_t row = 0; row < window.rows; ++row) {
        std::byte* source = from.At(row, 0);
        std::byte* target = to.At(row, 0);
        const double largest = rows.Largest(source);
        std::byte* powers = logarithm || bypass_cache ? spare : target;
        const double total = rows.Exponentials(powers, source, largest);
        for (size_t which = 0; which < columns.size(); ++which)
          StoreUnaligned(which == 0 ? largest : std::log(total),
                         columns[which].data + columns[which].rows.Offset(window.row + row));
        if (logarithm) {
          rows.Affine(target, source,
                      {.shift = largest, .offset = -std::log(total), .bypass_cache = bypass_cache});
        } else {
          rows.Affine(target, powers, {.scale = 1 / total, .bypass_cache = bypass_cache});
        }
      }
      out_stage.Commit();
    }
    if (may_bypass) FenceBypassedStores();
  });
}

void SoftmaxCrossEntropy(const View& loss, const View& gradient, const View& logits, const View& labels) {
  if (logits.layout.shape.IsEmpty()) return Fill(loss, Scalar::Of(0.0F));
  const RowSplit split(logits.layout, AxisSet().set(logits.layout.shape.rank - 1), RowSplit::Order::kByIndex);
  const RowMatrix logit_rows = split(logits);
  const RowMatrix label_rows = split(labels);
  const RowMatrix gradient_rows = split(gradient);
  const RowMatrix loss_column = split(loss);
  const DenseRows rows(DType::kFloat32, logit_rows.cols.count());
  const RowBlocks blocks(logit_rows);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage logit_stage(logit_rows, DType::kFloat32);
    RowStage label_stage(label_rows, DType::kFloat32);
    RowStage gradient_stage(gradient_rows, DType::kFloat32);
    GrowingBuffer buffer;
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block];
      const Plane x = logit_stage.Read(window);
      const Plane wanted = label_stage.Read(window);
      const Plane to = gradient_stage.Target(window);
      auto* losses = buffer.Reserve<double>(window.rows);
      for (int64_t row = 0; row < window.rows; ++row) {
        const double largest = rows.Largest(x.At(row, 0));
        const double total = rows.Exponentials(to.At(row, 0), x.At(row, 0), largest);
        losses[row] =
            CrossEntropyRow(to.At(row, 0), x.At(row, 0), wanted.At(row, 0), window.cols, largest, total);
      }
      gradient_stage.Commit();
      WriteColumn(loss_column, window.row, window.rows, DType::kFloat64, losses);
    }
  });
}

}  // namespace foothill::compute
