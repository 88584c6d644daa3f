// The taps of a block of points are listed once, and then serve every channel.
#include "compute/resample/grid.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/resample/cubic.h"
#include "compute/resample/images.h"

namespace foothill::compute {
namespace {

constexpr int64_t kGridBlockPoints = 256;

// Turns a coordinate of the grid into taps along one axis of the image.
template <class T>
class GridAxis {
 public:
  struct Tap {
    int64_t offset;
    T weight;
    T slope;  // of the weight, by the grid's coordinate
  };

  GridAxis() = default;
  GridAxis(const GridSampling& sampling, int64_t extent, int64_t stride)
      : sampling_(sampling),
        extent_(extent),
        stride_(stride),
        last_(static_cast<T>(extent - 1)),
        span_(sampling.aligns_corners ? last_ : static_cast<T>(extent)),
        edge_(sampling.aligns_corners ? 0 : T{-0.5}) {
    if (static_cast<int64_t>(last_) >= extent) last_ = std::nextafter(last_, T{0});  // it was rounded up
  }

  // Returns their number, which leaves out those that lie outside the image.
  int Taps(T given, Tap* taps) const {
    const bool is_nan = std::isnan(given);
    Moving point = {(is_nan ? 0 : given + 1) * (span_ / 2) + edge_, is_nan ? 0 : span_ / 2};
    if (span_ == 0) point.at = 0;  // even from an infinity
    if (sampling_.filter != GridFilter::kCubic) point = Padded(point);
    // So far out no fraction is left, and an infinity would make it NaN.
    const T at = std::clamp<T>(point.at, -0x1p61, 0x1p61);
    auto lower = static_cast<int64_t>(at);
    lower -= static_cast<T>(lower) > at ? 1 : 0;
    const T fraction = at - static_cast<T>(lower);
    int count = 0;
    const auto add = [&](int64_t position, T weight, T slope) {
      if (position >= 0 && position < extent_)
        taps[count++] = {position * stride_, weight, slope * point.slope};
    };
    if (sampling_.filter == GridFilter::kLinear) {
      add(lower, 1 - fraction, -1);
      add(lower + 1, fraction, 1);
    } else if (sampling_.filter == GridFilter::kNearest) {
      add(lower + (fraction > T{0.5} || (fraction == T{0.5} && lower % 2 != 0) ? 1 : 0), 1, 0);
    } else {
      const std::array<T, 4> weights = CubicWeights(fraction);
      const std::array<T, 4> slopes = CubicWeightSlopes(fraction);
      for (int tap = 0; tap < 4; ++tap)
        add(static_cast<int64_t>(Padded({static_cast<T>(lower + tap - 1), 0}).at), weights[tap], slopes[tap]);
    }
    return count;
  }

 private:
  // A place in the image, and its derivative by the grid's coordinate.
  struct Moving {
    T at;
    T slope;
  };

  Moving Padded(Moving point) const {
    if (sampling_.padding == GridPadding::kZeros || (point.at > 0 && point.at < last_)) return point;
    if (sampling_.padding == GridPadding::kReflection) {
      if (span_ == 0 || std::isinf(point.at)) return {0, 0};
      const T phase = std::fmod(std::abs(point.at - edge_), 2 * span_);
      const bool returns = phase >= span_;
      point = {edge_ + (returns ? 2 * span_ - phase : phase),
               returns != (point.at < edge_) ? -point.slope : point.slope};
    }
    return point.at <= 0 ? Moving{0, 0} : point.at >= last_ ? Moving{last_, 0} : point;
  }

  GridSampling sampling_{};
  int64_t extent_ = 0;
  int64_t stride_ = 0;
  T last_ = 0;
  T span_ = 0;  // from one mirror to the other
  T edge_ = 0;  // where the first mirror is
};

// The taps of some points of one member of the batch.
template <class T>
class GridTaps {
 public:
  GridTaps(const Images& images, const View& grid, const GridSampling& sampling, bool has_slopes)
      : grid_{grid.data}, axes_(grid.layout.shape.rank - 2), has_slopes_(has_slopes) {
    int64_t stride = 1;
    for (int axis = 0; axis < axes_; stride *= images.extents[2 - axis++])
      along_[axis] = GridAxis<T>(sampling, images.extents[2 - axis], stride);
    const int64_t points = std::min(grid.layout.shape.ElementCount() / axes_, kGridBlockPoints);
    const int64_t most = points * (sampling.filter == GridFilter::kCubic ? 16 : 1 << axes_);
    offsets.resize(most);
    weights.resize(most);
    slopes.resize(has_slopes ? most : 0);
  }

  // `first` counts through the whole batch.
  void List(int64_t first, int64_t count) {
    using Tap = typename GridAxis<T>::Tap;
    int listed = 0;
    for (int64_t point = 0; point < count; ++point) {
      Tap taps[3][4];
      size_t counts[3] = {1, 1, 1};
      taps[2][0] = {0, 1, 0};
      for (int axis = 0; axis < axes_; ++axis)
        counts[axis] = along_[axis].Taps(grid_[(first + point) * axes_ + axis], taps[axis]);
      for (const Tap& z : std::span(taps[2], counts[2])) {
        for (const Tap& y : std::span(taps[1], counts[1])) {
          for (const Tap& x : std::span(taps[0], counts[0])) {
            offsets[listed] = z.offset + y.offset + x.offset;
            weights[listed] = z.weight * y.weight * x.weight;
            if (has_slopes_) {
              slopes[listed] = {z.weight * y.weight * x.slope, z.weight * y.slope * x.weight,
                                z.slope * y.weight * x.weight};
            }
            ++listed;
          }
        }
      }
      starts[point + 1] = listed;
    }
  }

  std::array<int, kGridBlockPoints + 1> starts{};  // of each point's taps
  std::vector<int64_t> offsets;
  std::vector<T> weights;
  std::vector<std::array<T, 3>> slopes;

 private:
  DenseRun<T> grid_;
  int axes_;
  bool has_slopes_;
  std::array<GridAxis<T>, 3> along_;  // the last axis first
};

struct GridProblem {
  GridProblem(const View& source, const View& sampled)
      : axes(source.layout.shape.rank - 2),
        batch(source.layout.shape[0]),
        channels(source.layout.shape[1]),
        images(source, axes),
        samples(sampled, axes) {}

  int axes;
  int64_t batch;
  int64_t channels;
  Images images;
  Images samples;
};

// Calls body(taps, member, first, count) for blocks of points, in parallel.
template <class T, class Body>
void ForGridBlocks(const GridProblem& problem, const View& grid, const GridSampling& sampling,
                   bool has_slopes, const Body& body) {
  const int64_t points = problem.samples.volume;
  const int64_t blocks = CeilDiv(points, kGridBlockPoints);
  const int64_t grain = CeilDiv(kImageTaskElements, problem.channels * std::min(points, kGridBlockPoints));
  ParallelFor(problem.batch * blocks, grain, [&](int64_t begin, int64_t end) {
    GridTaps<T> taps(problem.images, grid, sampling, has_slopes);
    for (int64_t block = begin; block < end; ++block) {
      const int64_t first = block % blocks * kGridBlockPoints;
      const int64_t count = std::min(kGridBlockPoints, points - first);
      taps.List(block / blocks * points + first, count);
      body(taps, block / blocks, first, count);
    }
  });
}

// Calls visit.operator()<kCount>(first) for groups of channels, which share the loads of the taps.
template <class Visit>
void ForChannelGroups(int64_t begin, int64_t end, const Visit& visit) {
  for (; begin + 4 <= end; begin += 4) visit.template operator()<4>(begin);
  for (; begin < end; ++begin) visit.template operator()<1>(begin);
}

template <class T>
void SampleGridAs(const GridProblem& problem, const View& grid, const GridSampling& sampling) {
  const int64_t volume = problem.images.volume;
  const int64_t points = problem.samples.volume;
  const auto sample = [&](const GridTaps<T>& taps, int64_t member, int64_t first, int64_t count) {
    ForChannelGroups(member * problem.channels, (member + 1) * problem.channels,
                     [&, volume, points]<int kCount>(int64_t image) {
                       const DenseRun<T> from = problem.images.Image<T>(image);
                       const DenseRun<T> to = problem.samples.Image<T>(image).From(first);
                       for (int64_t point = 0; point < count; ++point) {
                         std::array<T, kCount> sums{};
                         for (int tap = taps.starts[point]; tap < taps.starts[point + 1]; ++tap) {
                           for (int at = 0; at < kCount; ++at)
                             sums[at] += taps.weights[tap] * from[at * volume + taps.offsets[tap]];
                         }
                         for (int at = 0; at < kCount; ++at) to.Set(at * points + point, sums[at]);
                       }
                     });
  };
  ForGridBlocks<T>(problem, grid, sampling, /*has_slopes=*/false, sample);
}

// Threads share out the channels. Each channel gets its terms in the order of the points, in any group.
template <class T>
void ScatterToGridInput(const GridProblem& problem, const View& grid, const GridSampling& sampling) {
  const int64_t volume = problem.images.volume;
  const int64_t points = problem.samples.volume;
  const int64_t grain = std::max(CeilDiv(kImageTaskElements, std::max(points, volume)),
                                 CeilDiv(problem.images.count, ParallelWidth()));
  ParallelFor(problem.images.count, grain, [&](int64_t begin, int64_t end) {
    GridTaps<T> taps(problem.images, grid, sampling, /*has_slopes=*/false);
    while (begin < end) {
      const int64_t member = begin / problem.channels;
      const int64_t stop = std::min(end, (member + 1) * problem.channels);
      std::memset(problem.images.Image<T>(begin).data, 0, (stop - begin) * volume * sizeof(T));
      for (int64_t first = 0; first < points; first += kGridBlockPoints) {
        const int64_t count = std::min(kGridBlockPoints, points - first);
        taps.List(member * points + first, count);
        ForChannelGroups(begin, stop, [&, volume, points]<int kCount>(int64_t image) {
          const DenseRun<T> to = problem.images.Image<T>(image);
          const DenseRun<T> from = problem.samples.Image<T>(image).From(first);
          for (int64_t point = 0; point < count; ++point) {
            std::array<T, kCount> grads{};
            for (int at = 0; at < kCount; ++at) grads[at] = from[at * points + point];
            for (int tap = taps.starts[point], next = taps.starts[point + 1]; tap < next; ++tap) {
              const int64_t offset = taps.offsets[tap];
              const T weight = taps.weights[tap];
              for (int at = 0; at < kCount; ++at) to.Add(at * volume + offset, weight * grads[at]);
            }
          }
        });
      }
      begin = stop;
    }
  });
}

template <class T>
void GridPointGradients(DenseRun<T> out, const GridProblem& problem, const View& grid,
                        const GridSampling& sampling) {
  const int64_t volume = problem.images.volume;
  const int64_t points = problem.samples.volume;
  const auto differentiate = [&](const GridTaps<T>& taps, int64_t member, int64_t first, int64_t count) {
    // For each tap, the sum over the channels of its element times the gradient.
    std::vector<T> dots(taps.starts[count]);
    ForChannelGroups(member * problem.channels, (member + 1) * problem.channels,
                     [&]<int kCount>(int64_t image) {
                       const DenseRun<T> values = problem.images.Image<T>(image);
                       const DenseRun<T> from = problem.samples.Image<T>(image).From(first);
                       for (int64_t point = 0; point < count; ++point) {
                         std::array<T, kCount> grads{};
                         for (int at = 0; at < kCount; ++at) grads[at] = from[at * points + point];
                         for (int tap = taps.starts[point]; tap < taps.starts[point + 1]; ++tap) {
                           T dot = dots[tap];
                           for (int at = 0; at < kCount; ++at)
                             dot += grads[at] * values[at * volume + taps.offsets[tap]];
                           dots[tap] = dot;
                         }
                       }
                     });
    for (int64_t point = 0; point < count; ++point) {
      for (int axis = 0; axis < problem.axes; ++axis) {
        T sum = 0;
        for (int tap = taps.starts[point]; tap < taps.starts[point + 1]; ++tap)
          sum += taps.slopes[tap][axis] * dots[tap];
        out.Set((member * points + first + point) * problem.axes + axis, sum);
      }
    }
  };
  ForGridBlocks<T>(problem, grid, sampling, /*has_slopes=*/true, differentiate);
}

}  // namespace

void SampleGrid(const View& out, const View& in, const View& grid, const GridSampling& sampling) {
  WithImageType(in.dtype, [&]<class T>() { SampleGridAs<T>({in, out}, grid, sampling); });
}

void SampleGridInputBackward(const View& grad_in, const View& grad_out, const View& grid,
                             const GridSampling& sampling) {
  WithImageType(grid.dtype, [&]<class T>() { ScatterToGridInput<T>({grad_in, grad_out}, grid, sampling); });
}

void SampleGridPointsBackward(const View& grad_grid, const View& grad_out, const View& in, const View& grid,
                              const GridSampling& sampling) {
  WithImageType(grid.dtype,
                [&]<class T>() { GridPointGradients<T>({grad_grid.data}, {in, grad_out}, grid, sampling); });
}

}  // namespace foothill::compute
