#include "compute/norm/normalize.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "compute/core/row_matrix.h"
#include "compute/core/traffic.h"
#include "compute/elementwise/elementwise.h"
#include "compute/norm/dense_rows.h"

namespace foothill::compute {
namespace {

// A half type is widened beforehand only if the operands' dtypes differ, or a sum must stay unrounded.
DType RowDType(const Normalization& operands) {
  const DType dtype = operands.x->dtype;
  for (const View* view : {operands.out, operands.weight, operands.bias}) {
    if (view != nullptr && view->dtype != dtype) return WidenedDType(dtype);
  }
  return operands.addend != nullptr ? WidenedDType(dtype) : dtype;
}

// How the views of a normalisation become matrices, and which weights go with which elements.
struct Arrangement {
  FunctionRef<RowMatrix(const View&)> rows_of;
  FunctionRef<RowMatrix(const View&)> column_of;
  int64_t groups;           // row r has the weights of group r % groups
  int64_t shared_elements;  // how many neighbours share a weight
};

class Normalizer {
 public:
  Normalizer(const Normalization& operands, const Arrangement& arrangement)
      : operands_(operands),
        arrangement_(arrangement),
        dtype_(RowDType(operands)),
        weight_dtype_(arrangement.shared_elements == 1 ? dtype_ : DType::kFloat64),
        x_(arrangement.rows_of(*operands.x)),
        rows_(dtype_, x_.cols.count()) {
    if (operands.weight != nullptr) weight_.emplace(*operands.weight, weight_dtype_);
    if (operands.bias != nullptr) bias_.emplace(*operands.bias, weight_dtype_);
    if (operands.mean != nullptr) means_ = mean_buffer_.Reserve<double>(x_.rows.count());
    if (operands.rstd != nullptr) rstds_ = rstd_buffer_.Reserve<double>(x_.rows.count());
  }

  void Execute() const {
    const RowMatrix out = arrangement_.rows_of(*operands_.out);
    const bool adds = operands_.addend != nullptr;
    const RowMatrix addend = adds ? arrangement_.rows_of(*operands_.addend) : x_;
    const RowMatrix sum = adds ? arrangement_.rows_of(*operands_.sum) : out;
    const bool may_bypass = MayBypassCache(out, {&x_});
    const RowBlocks blocks(x_);
    blocks.InParallel([&](int64_t begin, int64_t end) {
      RowStage x_stage(x_, dtype_);
      RowStage out_stage(out, dtype_);
      RowStage addend_stage(addend, dtype_);
      RowStage sum_stage(sum, dtype_);
      for (int64_t block = begin; block < end; ++block) {
        const RowWindow window = blocks[block];
        Plane from = x_stage.Read(window);
        if (adds) from = Add(from, addend_stage.Read(window), sum_stage, window);
        const Plane to = out_stage.Target(window);
        const bool bypass_cache = may_bypass && out_stage.TargetsOwnLines();
        for (int64_t row = 0; row < window.rows; ++row)
          NormalizeRow(to.At(row, 0), from.At(row, 0), window.row + row, bypass_cache);
        out_stage.Commit();
      }
      if (may_bypass) FenceBypassedStores();
    });
    StoreStatistic(operands_.mean, means_);
    StoreStatistic(operands_.rstd, rstds_);
  }

 private:
  Plane Add(Plane a, Plane b, RowStage& stage, const RowWindow& window) const {
    const Plane sum = stage.Target(window);
    for (int64_t row = 0; row < window.rows; ++row)
      rows_.Affine(sum.At(row, 0), a.At(row, 0), {.biases = b.At(row, 0)});
    stage.Commit();
    return sum;
  }

  DenseRows::Statistics StatisticsOf(const std::byte* x) const {
    return operands_.centres ? rows_.MeanAndVariance(x) : DenseRows::Statistics{0, rows_.MeanSquare(x)};
  }

  void NormalizeRow(std::byte* out, const std::byte* x, int64_t row, bool bypass_cache) const {
    const DenseRows::Statistics statistics = StatisticsOf(x);
    if (std::isfinite(statistics.variance) || dtype_ == DType::kFloat16)
      return ApplyStatistics(out, x, row, bypass_cache, statistics, 1);
    NormalizeHugeRow(out, x, row, bypass_cache);
  }

  // Its squares overflow, so it is first scaled down by a power of two, which changes no digits.
  [[gnu::noinline]] void NormalizeHugeRow(std::byte* out, const std::byte* x, int64_t row,
                                          bool bypass_cache) const {
    const double shrink = dtype_ == DType::kFloat64 ? 0x1p-560 : 0x1p-72;
    const Buffer scaled = AllocateBuffer(x_.cols.count() * SizeOf(dtype_));
    rows_.Affine(scaled.get(), x, {.scale = shrink});
    const DenseRows::Statistics statistics = StatisticsOf(scaled.get());
    // A constant row is left with epsilon alone, which must not be scaled away.
    if (statistics.variance == 0)
      return ApplyStatistics(out, x, row, bypass_cache, {statistics.mean / shrink, 0}, 1);
    ApplyStatistics(out, scaled.get(), row, bypass_cache, statistics, shrink);
  }

  // `x` and its statistics are those of the row times `shrink`.
  void ApplyStatistics(std::byte* out, const std::byte* x, int64_t row, bool bypass_cache,
                       DenseRows::Statistics statistics, double shrink) const {
    const auto [mean, variance] = statistics;
    const double rstd = 1 / std::sqrt(variance + operands_.epsilon * shrink * shrink);
    if (means_ != nullptr) means_[row] = mean / shrink;
    if (rstds_ != nullptr) rstds_[row] = rstd * shrink;
    RowAffine affine = {.shift = rows_.Rounded(mean), .scale = rstd, .bypass_cache = bypass_cache};
    // What rounding took from the mean matters when the mean dwarfs the spread.
    if (affine.shift != mean) affine.offset = (affine.shift - mean) * rstd;
    if (!weight_ && !bias_) return rows_.Affine(out, x, affine);
    const int64_t shared = arrangement_.shared_elements;
    const int64_t count = x_.cols.count() / shared;
    const int64_t skipped = row % arrangement_.groups * count * SizeOf(weight_dtype_);
    const std::byte* weights = weight_ ? weight_->view().data + skipped : nullptr;
    const std::byte* biases = bias_ ? bias_->view().data + skipped : nullptr;
    if (shared == 1)
      return rows_.Affine(out, x, {affine.shift, affine.scale, affine.offset, weights, biases, bypass_cache});
    const DenseRows channels(dtype_, shared);
    for (int64_t channel = 0; channel < count; ++channel) {
      const double weight = weight_ ? LoadUnaligned<double>(weights + channel * sizeof(double)) : 1;
      const double bias = bias_ ? LoadUnaligned<double>(biases + channel * sizeof(double)) : 0;
      const int64_t start = channel * shared * SizeOf(dtype_);
      channels.Affine(out + start, x + start, {affine.shift, rstd * weight, affine.offset * weight + bias});
    }
  }

  void StoreStatistic(const View* view, const double* values) const {
    if (view != nullptr)
      WriteColumn(arrangement_.column_of(*view), 0, x_.rows.count(), DType::kFloat64, values);
  }

  const Normalization& operands_;
  const Arrangement& arrangement_;
  DType dtype_;
  DType weight_dtype_;
  RowMatrix x_;
  DenseRows rows_;
  std::optional<DenseInput> weight_;
  std::optional<DenseInput> bias_;
  GrowingBuffer mean_buffer_;
  GrowingBuffer rstd_buffer_;
  double* means_ = nullptr;
  double* rstds_ = nullptr;
};

void Normalize(const Normalization& operands, const Arrangement& arrangement) {
  if (!operands.x->layout.shape.IsEmpty()) return Normalizer(operands, arrangement).Execute();
  for (const View* statistic : {operands.mean, operands.rstd}) {
    if (statistic != nullptr) Fill(*statistic, Scalar::Of<double>(NAN));
  }
}

}  // namespace

void NormalizeLayers(const Normalization& operands, int axes) {
  const Layout& layout = operands.x->layout;
  AxisSet along;
  for (int axis = layout.shape.rank - axes; axis < layout.shape.rank; ++axis) along.set(axis);
  const RowSplit split(layout, along, RowSplit::Order::kByIndex);
  Normalize(operands, {split, split, 1, 1});
}

void NormalizeGroups(const Normalization& operands, int64_t groups) {
  const Shape& shape = operands.x->layout.shape;
  const int64_t channels = shape[1] / groups;
  const auto rows_of = [&](const View& view) {
    const auto stride = [&](int axis) { return view.layout.strides[axis] * SizeOf(view.dtype); };
    RowMatrix matrix = {view.data, view.dtype, {}, {}};
    matrix.rows.Append(shape[0], stride(0));
    matrix.rows.Append(groups, channels * stride(1));
    matrix.cols.Append(channels, stride(1));
    for (int axis = 2; axis < shape.rank; ++axis) matrix.cols.Append(shape[axis], stride(axis));
    return matrix;
  };
  const RowSplit by_index({.shape = Shape::Of({shape[0], groups})}, {}, RowSplit::Order::kByIndex);
  Normalize(operands,
            {rows_of, by_index, groups, shape.IsEmpty() ? 1 : shape.ElementCount() / shape[0] / shape[1]});
}

}  // namespace foothill::compute
