#include "compute/resample/resize.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/util/integer.h"
#include "compute/core/subviews.h"
#include "compute/index/indexing.h"
#include "compute/resample/cubic.h"
#include "compute/resample/taps.h"

namespace foothill::compute {
namespace {

// An axis of `extent` positions that becomes one of `count`. Coordinates have the precision of T, as in
// PyTorch, since their rounding decides which elements are read.
template <class T>
class ResizedAxis {
 public:
  ResizedAxis(const Resizing& resizing, int axis, int64_t count, int64_t extent)
      : filter_(resizing.filter), aligns_corners_(resizing.aligns_corners), count_(count), extent_(extent) {
    const auto ratio = [](int64_t a, int64_t b) { return b > 0 ? static_cast<T>(a) / static_cast<T>(b) : 0; };
    const double scale = resizing.scales[axis];
    // The limit keeps every coordinate finite.
    step_ = aligns_corners_ ? ratio(extent - 1, count - 1)
            : scale > 0     ? static_cast<T>(std::min(1 / scale, 0x1p60))
                            : ratio(extent, count);
  }

  int64_t Nearest(int64_t at) const {
    if (filter_ == ResizeFilter::kNearestExact) return Inside((static_cast<T>(at) + T{0.5}) * step_);
    if (count_ == extent_) return at;
    return count_ == 2 * extent_ ? at / 2 : Inside(static_cast<T>(at) * step_);
  }

  AxisTaps Taps() const {
    const bool follows_scale = filter_ == ResizeFilter::kNearestExact || filter_ == ResizeFilter::kCubic;
    if (count_ == extent_ && (step_ == 1 || !follows_scale)) return {};
    AxisTaps taps;
    taps.runs.reserve(count_);
    for (int64_t at = 0; at < count_; ++at) {
      taps.runs.push_back({0, 0, std::ssize(taps.weights)});
      if (filter_ == ResizeFilter::kLinear) {
        const auto [lower, fraction] = Split(std::max<T>(Coordinate(at), 0));
        AddTaps(taps, lower, std::array{1 - fraction, fraction});
      } else if (filter_ == ResizeFilter::kCubic) {
        const auto [lower, fraction] = Split(Coordinate(at));
        AddTaps(taps, lower - 1, CubicWeights(fraction));
      } else if (filter_ == ResizeFilter::kNearest || filter_ == ResizeFilter::kNearestExact) {
        AddTaps(taps, Nearest(at), std::array{T{1}});
      } else {
        AddAntialiasedTaps(taps, at);
      }
    }
    return taps;
  }

 private:
  int64_t Inside(T coordinate) const {
    return std::min(SaturatingTruncate<int64_t>(coordinate), extent_ - 1);
  }

  T Coordinate(int64_t at) const {
    return aligns_corners_ ? step_ * static_cast<T>(at) : step_ * (static_cast<T>(at) + T{0.5}) - T{0.5};
  }

  std::pair<int64_t, T> Split(T coordinate) const {
    const int64_t lower = Inside(std::floor(coordinate));
    return {lower, std::clamp<T>(coordinate - static_cast<T>(lower), 0, 1)};
  }

  // To the last run. Those past an edge go to the element at the edge.
  template <size_t kCount>
  void AddTaps(AxisTaps& taps, int64_t first, const std::array<T, kCount>& weights) const {
    TapRun& run = taps.runs.back();
    run.first = std::max<int64_t>(first, 0);
    for (const T weight : weights) {
      if (std::clamp<int64_t>(first++, 0, extent_ - 1) == run.end()) {
        taps.weights.push_back(0);
        ++run.count;
      }
      taps.weights.back() += weight;
    }
  }

  // The filter is cut off at the edges, and its weights then sum to 1.
  void AddAntialiasedTaps(AxisTaps& taps, int64_t at) const {
    const bool is_cubic = filter_ == ResizeFilter::kAntialiasedCubic;
    const double width = std::max<T>(step_, 1);
    const T reach = static_cast<T>(is_cubic ? 2 * width : width);
    const T centre = step_ * (static_cast<T>(at) + T{0.5});
    const auto bound = [&](T edge) {
      return std::clamp<int64_t>(SaturatingTruncate<int64_t>(edge + 0.5), 0, extent_);
    };
    TapRun& run = taps.runs.back();
    run.first = bound(centre - reach);
    run.count = bound(centre + reach) - run.first;
    double total = 0;
    for (int64_t position = run.first; position < run.end(); ++position) {
      const double distance = std::abs(static_cast<double>(position) + 0.5 - centre) / width;
      taps.weights.push_back(is_cubic ? CubicFilter(distance, -0.5) : std::max(1 - distance, 0.0));
      total += taps.weights.back();
    }
    for (int64_t tap = 0; tap < run.count && total != 0; ++tap) taps.weights[run.weights + tap] /= total;
  }

  ResizeFilter filter_;
  bool aligns_corners_;
  int64_t count_;
  int64_t extent_;
  T step_;
};

std::array<AxisTaps, 3> ResizingTaps(const Images& result, const Images& source, const Resizing& resizing) {
  std::array<AxisTaps, 3> taps;
  WithImageType(resizing.OnlyMoves() ? DType::kFloat32 : source.dtype, [&]<class T>() {
    for (int axis = 3 - resizing.axes; axis < 3; ++axis)
      taps[axis] = ResizedAxis<T>(resizing, axis, result.extents[axis], source.extents[axis]).Taps();
  });
  return taps;
}

}  // namespace

void ResizeByMoving(const View& out, const View& in, const Resizing& resizing) {
  const int first_axis = out.layout.shape.rank - 3;  // where the depth is, or would be
  const ImageExtents counts = ImageExtentsOf(out.layout.shape, resizing.axes);
  const ImageExtents extents = ImageExtentsOf(in.layout.shape, resizing.axes);
  std::array<std::vector<int64_t>, 3> along = {{{0}, {0}, {0}}};
  View origins = in;
  for (int axis = 3 - resizing.axes; axis < 3; ++axis) {
    const ResizedAxis<float> resized(resizing, axis, counts[axis], extents[axis]);
    const int64_t stride = std::exchange(origins.layout.strides[first_axis + axis], 0);
    along[axis].resize(counts[axis]);
    for (int64_t at = 0; at < counts[axis]; ++at) along[axis][at] = resized.Nearest(at) * stride;
  }
  // One table of offsets serves a band of rows in every image.
  const int64_t band = std::min(counts[1], CeilDiv(kImageTaskElements, counts[2]));
  std::vector<int64_t> offsets(band * counts[2]);
  for (int64_t slice = 0; slice < counts[0]; ++slice) {
    for (int64_t first = 0; first < counts[1]; first += band) {
      const int64_t rows = std::min(band, counts[1] - first);
      for (int64_t row = 0; row < rows; ++row) {
        const int64_t start = along[0][slice] + along[1][first + row];
        std::ranges::transform(along[2], &offsets[row * counts[2]], [=](int64_t col) { return start + col; });
      }
      View part = resizing.axes == 3 ? SliceOf(out, first_axis, slice, 1) : out;
      if (resizing.axes >= 2) part = SliceOf(part, first_axis + 1, first, rows);
      origins.layout.shape = part.layout.shape;
      const View indices = {reinterpret_cast<std::byte*>(offsets.data()), DType::kInt64,
                            Layout::Dense(Shape::Of({rows, counts[2]})).BroadcastTo(part.layout.shape)};
      GatherIndexed(part, {origins, indices, SizeOf(in.dtype)});
    }
  }
}

void ResizeImages(const Images& out, const Images& in, const Resizing& resizing) {
  ApplyTaps(out, in, ResizingTaps(out, in, resizing));
}

void ResizeImagesBackward(const Images& grad_in, const Images& grad_out, const Resizing& resizing) {
  std::array<AxisTaps, 3> taps = ResizingTaps(grad_out, grad_in, resizing);
  for (int axis = 0; axis < 3; ++axis) taps[axis] = TransposedTaps(taps[axis], grad_in.extents[axis]);
  ApplyTaps(grad_in, grad_out, taps);
}

}  // namespace foothill::compute
