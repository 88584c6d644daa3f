#include "compute/loss/distances.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/system/thread_pool.h"
#include "compute/core/subviews.h"
#include "compute/loss/loss_kernels.h"
#include "compute/loss/loss_rows.h"

namespace foothill::compute {
namespace {

// Of a tile of distances, and of the coordinates that are staged at a time, which then stay in the
// first-level cache.
constexpr int64_t kDistanceTile = 64;
constexpr int64_t kGapsPerTask = 1 << 17;

RowMatrix PointsOf(const View& view, int64_t number) {
  const Shape& shape = view.layout.shape;
  const Plane plane = NthMatrixOf(view, number);
  RowMatrix matrix = {plane.data, view.dtype, {}, {}};
  matrix.rows.Append(shape[shape.rank - 2], plane.row_stride);
  matrix.cols.Append(shape[shape.rank - 1], plane.col_stride);
  return matrix;
}

double CoordinateOf(const std::byte* point, int64_t index) {
  return LoadUnaligned<double>(point + index * sizeof(double));
}

DistanceLoop DistanceLoopFor(double p) {
  const DistanceLoops& folds = ActiveDistanceLoops();
  if (p == 0) return folds.count_nonzero;
  if (p == 1) return folds.sum_magnitudes;
  if (p == 2) return folds.sum_squares;
  return std::isinf(p) ? folds.largest_magnitude : nullptr;
}

// The distances between some points of `a`, a row for each, and some of `b`.
class DistanceTile {
 public:
  DistanceTile(const RowMatrix& a, const RowMatrix& b, const RowWindow& window, double p)
      : cols_(window.cols), totals_(buffer_.Reserve<double>(window.rows * window.cols)) {
    const RowMatrix columns = b.Transposed();
    RowStage a_stage(a, DType::kFloat64);
    RowStage b_stage(columns, DType::kFloat64);
    const DistanceLoop fold = DistanceLoopFor(p);
    double* end = totals_ + window.rows * cols_;
    std::fill(totals_, end, 0.0);
    for (int64_t first = 0; first < a.cols.count(); first += kDistanceTile) {
      const int64_t depth = std::min(kDistanceTile, a.cols.count() - first);
      const Plane points = a_stage.Read({window.row, first, window.rows, depth});
      const Plane others = b_stage.Read({first, window.col, depth, cols_});
      for (int64_t row = 0; row < window.rows; ++row) {
        if (fold != nullptr) {
          fold(totals_ + row * cols_, points.At(row, 0), others, depth, cols_);
        } else {
          AddPowers(totals_ + row * cols_, points.At(row, 0), others, depth, p);
        }
      }
    }
    if (p == 2) std::transform(totals_, end, totals_, [](double sum) { return std::sqrt(sum); });
    if (fold == nullptr)
      std::transform(totals_, end, totals_, [p](double sum) { return std::pow(sum, 1 / p); });
  }

  Plane plane() const {
    return {reinterpret_cast<std::byte*>(totals_), cols_ * int64_t{sizeof(double)}, sizeof(double)};
  }

 private:
  void AddPowers(double* totals, const std::byte* point, Plane others, int64_t depth, double p) const {
    for (int64_t index = 0; index < depth; ++index) {
      for (int64_t col = 0; col < cols_; ++col)
        totals[col] +=
            std::pow(std::abs(CoordinateOf(point, index) - CoordinateOf(others.At(index, 0), col)), p);
    }
  }

  GrowingBuffer buffer_;
  int64_t cols_;
  double* totals_;
};

// Calls visit(matrix, window) in parallel, for tiles that cover so many matrices of distances.
void ForEachDistanceTile(int64_t matrices, int64_t rows, int64_t cols, int64_t depth,
                         FunctionRef<void(int64_t, const RowWindow&)> visit) {
  const int64_t down = CeilDiv(rows, kDistanceTile);
  const int64_t across = CeilDiv(cols, kDistanceTile);
  const int64_t tile_size = std::min(rows, kDistanceTile) * std::min(cols, kDistanceTile);
  ParallelFor(matrices * down * across, CeilDiv(CeilDiv(kGapsPerTask, tile_size), depth),
              [&](int64_t begin, int64_t end) {
                for (int64_t tile = begin; tile < end; ++tile) {
                  const int64_t row = tile / across % down * kDistanceTile;
                  const int64_t col = tile % across * kDistanceTile;
                  visit(tile / across / down,
                        {row, col, std::min(kDistanceTile, rows - row), std::min(kDistanceTile, cols - col)});
                }
              });
}

// Adds `grad` times the derivative of the distance by each coordinate of `point`. Where there is none, it is
// 0.
void AddDistanceSlopes(std::vector<double>& slopes, const std::byte* point, const std::byte* other,
                       double grad, double distance, double p) {
  const auto gap_at = [&](size_t index) { return CoordinateOf(point, index) - CoordinateOf(other, index); };
  const auto add = [&](const auto& slope_of) {
    for (size_t index = 0; index < slopes.size(); ++index) slopes[index] += grad * slope_of(gap_at(index));
  };
  const auto sign_of = [](double gap) { return gap > 0 ? 1 : gap < 0 ? -1 : gap; };
  if (p == 1) {
    add(sign_of);
  } else if (std::isinf(p)) {
    // A rounded distance would equal no gap.
    double largest = 0;
    for (size_t index = 0; index < slopes.size(); ++index)
      largest = std::max(largest, std::abs(gap_at(index)));
    add([&](double gap) { return std::abs(gap) < largest ? 0 : sign_of(gap); });
  } else if (p == 2 && distance != 0) {
    add([scale = 1 / distance](double gap) { return gap * scale; });
  } else if (p != 0 && distance != 0) {
    add([&](double gap) {
      return gap == 0 ? 0 : std::copysign(std::pow(std::abs(gap) / distance, p - 1), gap);
    });
  }
}

}  // namespace

void CrossDistances(const View& out, const View& a, const View& b, double p) {
  const Shape& shape = out.layout.shape;
  const int64_t rows = shape[shape.rank - 2];
  const int64_t cols = shape[shape.rank - 1];
  ForEachDistanceTile(shape.ElementCount() / (rows * cols), rows, cols, a.layout.shape[shape.rank - 1],
                      [&](int64_t matrix, const RowWindow& window) {
                        const DistanceTile tile(PointsOf(a, matrix), PointsOf(b, matrix), window, p);
                        const RowMatrix results = PointsOf(out, matrix);
                        RowStage(results, DType::kFloat64).Write(window, tile.plane());
                      });
}

void PairDistances(const View& out, const View& x, double p) {
  const RowMatrix points = PointsOf(x, 0);
  const RowMatrix results = ClassRowsOf(out, 0);
  const int64_t count = points.rows.count();
  ForEachDistanceTile(1, count, count, points.cols.count(), [&](int64_t /*matrix*/, const RowWindow& window) {
    if (window.col < window.row) return;
    const DistanceTile tile(points, points, window, p);
    RowStage stage(results, DType::kFloat64);
    for (int64_t row = window.row; row < window.row + window.rows; ++row) {
      const int64_t col = std::max(window.col, row + 1);
      const int64_t cols = window.col + window.cols - col;
      const int64_t earlier = row * (2 * count - row - 1) / 2 + col - row - 1;
      if (cols > 0) stage.Write({0, earlier, 1, cols}, tile.plane().From(row - window.row, col - window.col));
    }
  });
}

void CrossDistancesBackward(const View& out, const View& grad, const View& a, const View& b,
                            const View& distances, double p) {
  const Shape& shape = grad.layout.shape;
  const int64_t rows = shape[shape.rank - 2];
  const int64_t cols = shape[shape.rank - 1];
  const int64_t depth = a.layout.shape[shape.rank - 1];
  // Every point of `a` meets all of `b`, so that is converted only once.
  View distinct = b;
  for (int axis = 0; axis < shape.rank - 2; ++axis) {
    if (b.layout.strides[axis] == 0) distinct.layout.shape.dims[axis] = 1;
  }
  const DenseInput converted(distinct, DType::kFloat64);
  const View others = {converted.view().data, DType::kFloat64,
                       Layout::Dense(distinct.layout.shape).BroadcastTo(b.layout.shape)};
  const RowMatrix points = ClassRowsOf(a, shape.rank - 1);
  const RowMatrix results = ClassRowsOf(out, shape.rank - 1);
  const RowMatrix grad_rows = ClassRowsOf(grad, shape.rank - 1);
  const RowMatrix distance_rows = ClassRowsOf(distances, shape.rank - 1);
  ParallelFor(points.rows.count(), CeilDiv(CeilDiv(kGapsPerTask, cols), depth),
              [&](int64_t begin, int64_t end) {
                RowStage point_stage(points, DType::kFloat64);
                RowStage grad_stage(grad_rows, DType::kFloat64);
                RowStage distance_stage(distance_rows, DType::kFloat64);
                RowStage out_stage(results, DType::kFloat64);
                std::vector<double> slopes(depth);
                for (int64_t row = begin; row < end; ++row) {
                  const std::byte* point = point_stage.Read({row, 0, 1, depth}).data;
                  const std::byte* grads = grad_stage.Read({row, 0, 1, cols}).data;
                  const std::byte* lengths = distance_stage.Read({row, 0, 1, cols}).data;
                  const Plane met = NthMatrixOf(others, row / rows);
                  std::ranges::fill(slopes, 0);
                  for (int64_t col = 0; col < cols; ++col)
                    AddDistanceSlopes(slopes, point, met.At(col, 0), CoordinateOf(grads, col),
                                      CoordinateOf(lengths, col), p);
                  out_stage.Write({row, 0, 1, depth},
                                  {reinterpret_cast<std::byte*>(slopes.data()), 0, sizeof(double)});
                }
              });
}

}  // namespace foothill::compute
