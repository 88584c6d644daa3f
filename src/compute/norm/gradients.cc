// Every normalisation has the same gradient. With g for grad times the weight, d for x - mean, and averages
// over the elements that share their statistics, it is
//
//   rstd * (g - average(g) - d * rstd^2 * average(g * d))
//
// So one pass sums, and a second, which finds the elements in the cache, combines.
#include "compute/norm/gradients.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/system/thread_pool.h"
#include "compute/elementwise/elementwise.h"
#include "compute/norm/gradient_rows.h"
#include "compute/norm/images.h"

namespace foothill::compute {
namespace {

DType DTypeOfLoops(const NormalizationGradient& given) {
  return GradientDType({given.grad, given.x, given.of_x}, {given.mean, given.rstd, given.weight});
}

// The elements of a view that may be null, in row-major order.
class DenseValues {
 public:
  DenseValues(const View* view, DType dtype) {
    if (view != nullptr) dense_.emplace(*view, dtype);
  }

  const std::byte* data() const { return dense_ ? dense_->view().data : nullptr; }
  // For float64.
  double At(int64_t index, double otherwise) const {
    return dense_ ? LoadUnaligned<double>(data() + index * sizeof(double)) : otherwise;
  }

 private:
  std::optional<DenseInput> dense_;
};

// Each element of `to` gets the sum of so many neighbours among the totals, which are lost.
void StoreTotals(const View* to, double* totals, int64_t neighbours = 1) {
  if (to == nullptr) return;
  for (int64_t index = 0; neighbours > 1 && index < to->layout.shape.ElementCount(); ++index)
    totals[index] = std::accumulate(totals + index * neighbours, totals + (index + 1) * neighbours, 0.0);
  Copy(*to, {reinterpret_cast<std::byte*>(totals), DType::kFloat64, Layout::Dense(to->layout.shape)});
}

GradientSlopes SlopesOf(const GradientSums& sums, double rstd, double count, bool centres) {
  return {rstd, -sums.dot * rstd * rstd * rstd / count, centres ? -sums.sum * rstd / count : -0.0};
}

// Calls `body` for chunks of the blocks of `x`, and then adds up their columns in order. Chunks follow from
// the shape alone. Each costs as much as a few rows, so their number goes with the root of the rows'.
void SumColumnsInChunks(const View* sums, const View* dots, const RowMatrix& x, const RowBlocks& blocks,
                        DType dtype, FunctionRef<void(int64_t, int64_t, ChunkColumns&)> body) {
  constexpr int64_t kMostChunks = 64;
  const int64_t cols = x.cols.count();
  const int64_t wanted = std::min(x.rows.count() * cols / kGradientTaskElements,
                                  static_cast<int64_t>(std::sqrt(x.rows.count()) / 2));
  const int64_t per_chunk = CeilDiv(blocks.count(), std::clamp<int64_t>(wanted, 1, kMostChunks));
  const int64_t chunks = CeilDiv(blocks.count(), per_chunk);
  GrowingBuffer buffer;
  double* totals = sums != nullptr || dots != nullptr ? buffer.Reserve<double>(chunks * 2 * cols) : nullptr;
  ParallelFor(blocks.count(), per_chunk, [&](int64_t begin, int64_t end) {
    ChunkColumns columns(totals != nullptr ? totals + begin / per_chunk * 2 * cols : nullptr, cols, dtype);
    body(begin, end, columns);
    columns.Drain();
  });
  if (totals == nullptr) return;
  ParallelFor(2 * cols, kGradientTaskElements / chunks, [&](int64_t begin, int64_t end) {
    for (int64_t chunk = 1; chunk < chunks; ++chunk) {
      auto* own = reinterpret_cast<std::byte*>(totals + chunk * 2 * cols + begin);
      ActiveGradientLoops()[DType::kFloat64].drain(totals + begin, own, end - begin);
    }
  });
  const int64_t neighbours = cols / (sums != nullptr ? sums : dots)->layout.shape.ElementCount();
  StoreTotals(sums, totals, neighbours);
  StoreTotals(dots, totals + cols, neighbours);
}

// `x` is [batch, channels, ...]. Its images are numbered as in memory, or channel by channel, and so many in
// a row form a set that shares its statistics.
void NormalizeImagesBackward(const NormalizationGradient& given, bool by_channel, int64_t images_in_set) {
  const Shape& shape = given.x->layout.shape;
  const auto images_of = [&](const View& view) {
    RowMatrix matrix = {view.data, view.dtype, {}, {}};
    for (int index = 0; index < shape.rank; ++index) {
      const int axis = by_channel && index < 2 ? 1 - index : index;
      (index < 2 ? matrix.rows : matrix.cols)
          .Append(shape[axis], view.layout.strides[axis] * SizeOf(view.dtype));
    }
    return matrix;
  };
  const auto channel_of = [&](int64_t image) { return by_channel ? image / shape[0] : image % shape[1]; };
  const RowMatrix grad = images_of(*given.grad);
  const RowMatrix x = images_of(*given.x);
  const RowMatrix out = given.of_x != nullptr ? images_of(*given.of_x) : x;
  const DType dtype = DTypeOfLoops(given);
  const GradientLoops& passes = ActiveGradientLoops()[dtype];
  const DenseValues means(given.mean, DType::kFloat64);
  const DenseValues rstds(given.rstd, DType::kFloat64);
  const DenseValues weights(given.weight, DType::kFloat64);
  const bool may_bypass = MayBypassCache(out, {&grad, &x});
  const int64_t set_size = images_in_set * x.cols.count();
  // A set adds to its own channels only, so each of a batch has columns of its own.
  const int64_t layers = by_channel ? 1 : shape[0];
  GrowingBuffer buffer;
  auto* sums = buffer.Reserve<double>(2 * layers * shape[1]);
  double* dots = sums + layers * shape[1];
  std::fill_n(sums, 2 * layers * shape[1], 0.0);
  ParallelFor(x.rows.count() / images_in_set, CeilDiv(kGradientTaskElements, set_size),
              [&](int64_t begin, int64_t end) {
                GradientRows rows(grad, x, dtype);
                RowStage out_stage(out, dtype);
                for (int64_t set = begin; set < end; ++set) {
                  const RowWindow window = {set * images_in_set, 0, images_in_set, x.cols.count()};
                  const int64_t channel = channel_of(window.row);
                  const int64_t step = by_channel ? 0 : 1;
                  const double mean = means.At(set, 0);
                  const double rstd = rstds.At(set, 1);
                  rows.Read(window);
                  GradientSums weighted;
                  for (int64_t image = 0; image < window.rows; ++image) {
                    const GradientSums own = passes.sum(rows.Row(image, mean), {});
                    const double weight = weights.At(channel + image * step, 1);
                    weighted = {weighted.sum + own.sum * weight, weighted.dot + own.dot * weight};
                    const int64_t column = by_channel ? set : window.row + image;
                    sums[column] += own.sum;
                    dots[column] += own.dot * rstd;
                  }
                  if (given.of_x == nullptr) continue;
                  GradientSlopes slopes =
                      SlopesOf(weighted, rstd, static_cast<double>(set_size), /*centres=*/true);
                  const Plane to = rows.TargetIn(out_stage, window, may_bypass);
                  for (int64_t image = 0; image < window.rows; ++image) {
                    slopes.of_grad = rstd * weights.At(channel + image * step, 1);
                    passes.combine(to.At(image, 0), rows.Row(image, mean), slopes);
                  }
                  out_stage.Commit();
                }
                if (may_bypass) FenceBypassedStores();
              });
  for (int64_t layer = 1; layer < layers; ++layer) {
    for (double* totals : {sums, dots})
      ActiveGradientLoops()[DType::kFloat64].drain(
          totals, reinterpret_cast<std::byte*>(totals + layer * shape[1]), shape[1]);
  }
  StoreTotals(given.of_bias, sums);
  StoreTotals(given.of_weight, dots);
}

// The last `axes` axes are a row, with a weight for each column. It has so many parts, each with its own
// statistics.
void NormalizeRowsBackward(const NormalizationGradient& given, int64_t axes, int64_t parts) {
  const Shape& shape = given.x->layout.shape;
  AxisSet along;
  for (int64_t axis = shape.rank - axes; axis < shape.rank; ++axis) along.set(axis);
  const RowSplit split(Layout::Dense(shape), along, RowSplit::Order::kByIndex);
  const RowMatrix grad = split(*given.grad);
  const RowMatrix x = split(*given.x);
  const RowMatrix out = given.of_x != nullptr ? split(*given.of_x) : x;
  const DType dtype = DTypeOfLoops(given);
  const GradientLoops& passes = ActiveGradientLoops()[dtype];
  const DenseValues means(given.mean, DType::kFloat64);
  const DenseValues rstds(given.rstd, DType::kFloat64);
  const DenseValues weights(given.weight, WidenedDType(dtype));
  const int64_t length = x.cols.count() / parts;
  const bool may_bypass = parts == 1 && MayBypassCache(out, {&grad, &x});
  const auto take_row = [&](std::byte* to, const GradientRun& whole, int64_t row, ChunkColumns& columns) {
    columns.StartRow();
    for (int64_t part = 0; part < parts; ++part) {
      const int64_t skipped = part * length * SizeOf(dtype);
      const int64_t skipped_wide = part * length * SizeOf(WidenedDType(dtype));
      const double rstd = rstds.At(row * parts + part, 1);
      const GradientRun run = {whole.grad + skipped,
                               whole.x + skipped,
                               length,
                               means.At(row * parts + part, 0),
                               given.weight != nullptr ? weights.data() + skipped_wide : nullptr,
                               whole.bypass_cache};
      const GradientSums sums = passes.sum(run, columns.From(skipped_wide, rstd));
      if (given.of_x != nullptr)
        passes.combine(to + skipped, run,
                       SlopesOf(sums, rstd, static_cast<double>(length), given.mean != nullptr));
    }
  };
  const RowBlocks blocks(x);
  SumColumnsInChunks(given.of_bias, given.of_weight, x, blocks, dtype,
                     [&](int64_t begin, int64_t end, ChunkColumns& columns) {
                       GradientRows rows(grad, x, dtype);
                       RowStage out_stage(out, dtype);
                       for (int64_t block = begin; block < end; ++block) {
                         const RowWindow window = blocks[block];
                         rows.Read(window);
                         const Plane to =
                             given.of_x != nullptr ? rows.TargetIn(out_stage, window, may_bypass) : Plane{};
                         for (int64_t row = 0; row < window.rows; ++row)
                           take_row(to.At(row, 0), rows.Row(row), window.row + row, columns);
                         if (given.of_x != nullptr) out_stage.Commit();
                       }
                       if (may_bypass) FenceBypassedStores();
                     });
}

}  // namespace

void NormalizeLayersBackward(const NormalizationGradient& operands, int64_t axes) {
  NormalizeRowsBackward(operands, axes, 1);
}

void NormalizeGroupsBackward(const NormalizationGradient& operands, int64_t groups) {
  const Shape& shape = operands.x->layout.shape;
  const int64_t area = shape.ElementCount() / (shape[0] * shape[1]);
  if (area >= kLongImage) return NormalizeImagesBackward(operands, /*by_channel=*/false, shape[1] / groups);
  // A member of the batch is a row, and each weight is repeated over its image.
  NormalizationGradient by_row = operands;
  View repeated{};
  if (operands.weight != nullptr) {
    repeated = {operands.weight->data,
                operands.weight->dtype,
                {Shape::Of({shape[1], area}), {operands.weight->layout.strides[0]}}};
    by_row.weight = &repeated;
  }
  NormalizeRowsBackward(by_row, shape.rank - 1, groups);
}

void NormalizeChannelsBackward(const NormalizationGradient& operands) {
  NormalizeImagesBackward(operands, /*by_channel=*/true, operands.x->layout.shape[0]);
}

void SumGradientColumns(const View& sums, const View& dots, const View& grad, const View& x,
                        const View& centres, AxisSet axes) {
  const RowSplit split(x.layout, ~axes, RowSplit::Order::kByIndex);
  const RowMatrix grads = split(grad);
  const RowMatrix inputs = split(x);
  const DType dtype = GradientDType({&grad, &x}, {&centres});
  const DenseValues dense_centres(&centres, WidenedDType(dtype));
  const auto sum_columns = ActiveGradientLoops()[dtype].sum_columns;
  const RowBlocks blocks(inputs);
  SumColumnsInChunks(&sums, &dots, inputs, blocks, dtype,
                     [&](int64_t begin, int64_t end, ChunkColumns& columns) {
                       GradientRows rows(grads, inputs, dtype);
                       for (int64_t block = begin; block < end; ++block) {
                         const RowWindow window = blocks[block];
                         rows.Read(window);
                         for (int64_t row = 0; row < window.rows; ++row) {
                           columns.StartRow();
                           sum_columns(rows.Row(row), dense_centres.data(), columns.From());
                         }
                       }
                     });
}

}  // namespace foothill::compute
