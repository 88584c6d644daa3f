#include "compute/reduce/reduce.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/debug/dcheck.h"
#include "compute/reduce/fold.h"

namespace foothill::compute {
namespace {

template <class T>
struct alignas(64) PerRow : std::array<T, FoldBlock::kMostRows> {};

// The input and outputs of one reduction as matrices.
struct Reduction {
  Reduction(const View& input, AxisSet axes)
      : split(input.layout, axes, RowSplit::Order::kAsInMemory),
        x(split(input)),
        length(static_cast<double>(x.cols.count())) {}

  std::optional<RowMatrix> Column(const View* view) const {
    return view != nullptr ? std::optional(split(*view)) : std::nullopt;
  }

  // out = finish(fold), for elements read as `dtype`.
  template <class State, class Finish>
  void Run(const View& out, DType dtype, Fold fold, const Finish& finish) const {
    const RowMatrix column = split(out);
    FoldBlock::ForEach(x, dtype, [&](FoldBlock& block) {
      PerRow<State> states;
      block.Run(fold, states.data());
      for (int64_t row = 0; row < block.rows(); ++row) states[row] = finish(states[row]);
      block.Store(column, states.data());
    });
  }

  RowSplit split;
  RowMatrix x;
  double length;
};

constexpr auto kUnchanged = [](auto state) { return state; };

template <class State>
void FindExtremes(const Reduction& reduction, const View* values, const View* positions, Fold fold) {
  const std::optional<RowMatrix> value_column = reduction.Column(values);
  const std::optional<RowMatrix> position_column = reduction.Column(positions);
  FoldBlock::ForEach(reduction.x, ComparisonDType(reduction.x.dtype), [&](FoldBlock& block) {
    PerRow<State> extremes;
    block.Run(fold, extremes.data());
    if (value_column) block.Store(*value_column, extremes.data());
    if (!position_column) return;
    PerRow<State> firsts;
    block.Run(Fold::kFirstMatch, firsts.data(), extremes.data());
    block.Store(*position_column, firsts.data());
  });
}

}  // namespace

bool ConversionMatters(DType from, DType to) {
  if (from == to) return false;
  // Integers wrap to the same result whether they are narrowed first or last.
  if (KindOf(to) == NumberKind::kInteger) return KindOf(from) == NumberKind::kFloat;
  return KindOf(from) != KindOf(to) || SizeOf(from) >= SizeOf(to);
}

void ReduceTotal(const View& out, const View& x, AxisSet axes, Total total) {
  FOOTHILL_DCHECK(!out.layout.shape.IsEmpty() && out.layout.shape.rank == x.layout.shape.rank);
  if (ConversionMatters(x.dtype, out.dtype))
    return ReduceTotal(out, DenseInput(x, out.dtype).view(), axes, total);
  const Reduction reduction(x, axes);
  const DType dtype = ArithmeticDType(out.dtype);
  const Fold fold = total == Total::kProduct ? Fold::kProduct : Fold::kSum;
  if (dtype == DType::kInt64) {
    reduction.Run<int64_t>(out, dtype, fold, kUnchanged);
  } else if (total == Total::kMean) {
    const RowMatrix column = reduction.split(out);
    FoldBlock::ForEach(reduction.x, dtype, [&](FoldBlock& block) {
      PerRow<double> sums;
      block.Run(Fold::kSum, sums.data());
      // The quick sum adds four floats at a time, which can overflow where the mean does not.
      if (!std::all_of(sums.data(), sums.data() + block.rows(),
                       [](double sum) { return std::isfinite(sum); }))
        block.Run(Fold::kWideSum, sums.data());
      for (int64_t row = 0; row < block.rows(); ++row) sums[row] /= reduction.length;
      block.Store(column, sums.data());
    });
  } else {
    reduction.Run<double>(out, dtype, total == Total::kSumWithoutNaN ? Fold::kSumWithoutNaN : fold,
                          kUnchanged);
  }
}

void ReduceTruth(const View& out, const View& x, AxisSet axes, bool all) {
  const Reduction reduction(x, axes);
  const double needed = all ? reduction.length : 1;
  // No integer but 0 converts to a float 0.
  const DType dtype = x.dtype == DType::kFloat64 ? x.dtype : DType::kFloat32;
  reduction.Run<double>(out, dtype, Fold::kNonzeroCount,
                        [needed](double count) { return count >= needed ? 1.0 : 0.0; });
}

void ReduceExtreme(const View* values, const View* positions, const View& x, AxisSet axes, bool largest) {
  FOOTHILL_DCHECK(!x.layout.shape.IsEmpty() && (positions == nullptr || axes.count() == 1));
  const auto find = ComparisonDType(x.dtype) == DType::kInt64 ? FindExtremes<int64_t> : FindExtremes<double>;
  find(Reduction(x, axes), values, positions, largest ? Fold::kMax : Fold::kMin);
}

void ReduceNorm(const View& out, const View& x, AxisSet axes, double order) {
  const Reduction reduction(x, axes);
  const DType dtype = ArithmeticDType(x.dtype);
  if (order == 2) {
    return reduction.Run<double>(out, dtype, Fold::kSquareSum, [](double sum) { return std::sqrt(sum); });
  }
  if (order == 0 || order == 1) {
    return reduction.Run<double>(out, dtype, order == 0 ? Fold::kNonzeroCount : Fold::kMagnitudeSum,
                                 kUnchanged);
  }
  if (std::isinf(order)) {
    return reduction.Run<double>(out, dtype, order > 0 ? Fold::kMagnitudeMax : Fold::kMagnitudeMin,
                                 kUnchanged);
  }
  const RowMatrix column = reduction.split(out);
  FoldBlock::ForEach(reduction.x, dtype, [&](FoldBlock& block) {
    PerRow<double> orders;
    PerRow<double> sums;
    std::fill_n(orders.data(), block.rows(), order);
    block.Run(Fold::kPowerSum, sums.data(), orders.data());
    for (int64_t row = 0; row < block.rows(); ++row) sums[row] = std::pow(sums[row], 1 / order);
    block.Store(column, sums.data());
  });
}

void ReduceLogSumExp(const View& out, const View& x, AxisSet axes) {
  const Reduction reduction(x, axes);
  const RowMatrix column = reduction.split(out);
  FoldBlock::ForEach(reduction.x, ArithmeticDType(x.dtype), [&](FoldBlock& block) {
    PerRow<double> largest;
    PerRow<double> sums;
    block.Run(Fold::kMax, largest.data());
    block.Run(Fold::kExpSum, sums.data(), largest.data());
    for (int64_t row = 0; row < block.rows(); ++row) {
      if (std::isfinite(largest[row])) largest[row] += std::log(sums[row]);
    }
    block.Store(column, largest.data());
  });
}

void ReduceSpread(const View& out, const View* mean, const View& x, AxisSet axes, SpreadOptions options) {
  const Reduction reduction(x, axes);
  const RowMatrix column = reduction.split(out);
  const std::optional<RowMatrix> mean_column = reduction.Column(mean);
  const double freedom = std::max(reduction.length - static_cast<double>(options.correction), 0.0);
  FoldBlock::ForEach(reduction.x, ArithmeticDType(x.dtype), [&](FoldBlock& block) {
    PerRow<double> means;
    PerRow<double> spreads;
    block.Run(Fold::kWideSum, means.data());
    for (int64_t row = 0; row < block.rows(); ++row) means[row] /= reduction.length;
    block.Run(Fold::kSquareSum, spreads.data(), means.data());
    for (int64_t row = 0; row < block.rows(); ++row) {
      spreads[row] = options.takes_root ? std::sqrt(spreads[row] / freedom) : spreads[row] / freedom;
    }
    block.Store(column, spreads.data());
    if (mean_column) block.Store(*mean_column, means.data());
  });
}

}  // namespace foothill::compute
