#include "compute/pool/pooling.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/pool/pool_kernels.h"
#include "compute/reduce/reduce.h"
#include "compute/resample/taps.h"

namespace foothill::compute {
namespace {

std::vector<PoolTaps> WindowsAlong(const PoolWindows& windows, int axis, int64_t count, int64_t extent) {
  if (!windows.is_adaptive) return SlidingTaps(windows.Axis(axis), count, extent);
  std::vector<PoolTaps> taps(count);
  // The quotient and remainder of i * extent / count, whose product might overflow.
  int64_t quotient = 0;
  int64_t remainder = 0;
  for (PoolTaps& window : taps) {
    window.first = quotient;
    quotient += (remainder + extent) / count;
    remainder = (remainder + extent) % count;
    window.count = quotient + (remainder > 0 ? 1 : 0) - window.first;
  }
  return taps;
}

// The sums over the windows, and for each axis the factors of their divisors.
struct WindowSums {
  std::array<AxisTaps, 3> taps;
  std::array<std::vector<int64_t>, 3> divisors;
};

WindowSums SumsOfWindows(const ImageExtents& counts, const ImageExtents& extents, const PoolWindows& windows,
                         PoolDivisor divisor) {
  WindowSums sums;
  for (int axis = 0; axis < 3; ++axis) {
    const WindowAxis sliding = windows.Axis(axis);
    AxisTaps& taps = sums.taps[axis];
    int64_t longest = 0;
    for (const PoolTaps window : WindowsAlong(windows, axis, counts[axis], extents[axis])) {
      const int64_t room = extents[axis] + sliding.pad - sliding.Start(std::ssize(taps.runs));
      const int64_t size = divisor.counts_padding ? std::min(sliding.kernel, room) : window.count;
      sums.divisors[axis].push_back(divisor.fixed == 0 ? size : axis == 2 ? divisor.fixed : 1);
      taps.runs.push_back({window.first, window.count, 0});
      longest = std::max(longest, window.count);
    }
    taps.weights.assign(longest, 1);
    if (extents[axis] == 1 && counts[axis] == 1 && sums.divisors[axis][0] == 1) taps = {};
  }
  return sums;
}

template <class T>
void DivideWindowSums(const Images& out, const WindowSums& sums) {
  const std::vector<T> across(sums.divisors[2].begin(), sums.divisors[2].end());
  const int64_t height = out.extents[1];
  const int64_t width = out.extents[2];
  const int64_t rows = out.count * out.extents[0] * height;
  ParallelFor(rows, CeilDiv(kImageTaskElements, width), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const DenseRun<T> line = out.Image<T>(0).From(row * width);
      const auto outer =
          static_cast<T>(sums.divisors[0][row / height % out.extents[0]] * sums.divisors[1][row % height]);
      for (int64_t at = 0; at < width; ++at) {
        if constexpr (std::is_integral_v<T>) {
          line.Set(at, static_cast<T>(line[at] / (static_cast<__int128_t>(outer) * across[at])));
        } else {
          line.Set(at, line[at] / (outer * across[at]));
        }
      }
    }
  });
}

View AsRowsOfImages(const Images& images) {
  return {images.data, images.dtype, Layout::Dense(Shape::Of({images.count, images.volume}))};
}

MaximaSearch SearchFor(const ImageExtents& counts, const ImageExtents& extents, const PoolWindows& windows) {
  MaximaSearch search{};
  search.extents = extents;
  for (int64_t axis = 2, elements = 1; axis >= 0; elements *= extents[axis--]) {
    search.taps[axis] = WindowsAlong(windows, static_cast<int>(axis), counts[axis], extents[axis]);
    // A longer step is never taken, and might overflow.
    search.steps[axis] = std::min<int64_t>(windows.dilation[axis], extents[axis]) * elements;
  }
  const WindowAxis across = windows.Axis(2);
  search.stride = across.stride;
  if (!windows.is_adaptive && across.stride <= 2)
    search.regular = WindowsInside(-across.pad, across.stride, counts[2], extents[2] - across.Reach() + 1);
  return search;
}

template <class T, class Position>
void PlaceInImage(DenseRun<T> image, int64_t volume, DenseRun<T> values, DenseRun<Position> positions,
                  int64_t count, bool adds) {
  std::memset(image.data, 0, volume * sizeof(T));
  for (int64_t at = 0; at < count; ++at) {
    const int64_t position = positions[at];
    if (position >= 0) image.Set(position, adds ? image[position] + values[at] : values[at]);
  }
}

void ForGroupsOfImages(const Images& one, const Images& other, FunctionRef<void(int64_t, int64_t)> body) {
  ParallelFor(one.count, CeilDiv(kImageTaskElements, std::max(one.volume, other.volume)), body);
}

template <class T>
void FoldIntoImage(DenseRun<T> image, const ImageExtents& size, DenseRun<T> columns,
                   const ImageExtents& counts, const SlidingWindow& window) {
  const auto& [down, across] = window;
  std::memset(image.data, 0, size[1] * size[2] * sizeof(T));
  for (int64_t tap = 0; tap < down.kernel * across.kernel; ++tap) {
    const int64_t top = tap / across.kernel * down.dilation - down.pad;
    const int64_t left = tap % across.kernel * across.dilation - across.pad;
    const WindowRange rows = WindowsInside(top, down.stride, counts[1], size[1]);
    const WindowRange cols = WindowsInside(left, across.stride, counts[2], size[2]);
    const int64_t stride = across.stride;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const DenseRun<T> to = image.From((top + row * down.stride) * size[2]);
      const DenseRun<T> from = columns.From((tap * counts[1] + row) * counts[2]);
      for (int64_t col = cols.begin; col < cols.end; ++col) to.Add(left + col * stride, from[col]);
    }
  }
}

}  // namespace

void AverageWindows(const Images& out, const Images& in, const PoolWindows& windows, PoolDivisor divisor) {
  if (windows.is_adaptive && out.volume == 1 && kFloatTypes.Has(in.dtype))
    return ReduceTotal(AsRowsOfImages(out), AsRowsOfImages(in), 0b10, Total::kMean);
  const WindowSums sums = SumsOfWindows(out.extents, in.extents, windows, divisor);
  ApplyTaps(out, in, sums.taps);
  WithLoopType(out.dtype, [&]<class T>() { DivideWindowSums<T>(out, sums); });
}

void AverageWindowsBackward(const Images& grad_in, const Images& grad_out, const PoolWindows& windows,
                            PoolDivisor divisor) {
  WindowSums sums = SumsOfWindows(grad_out.extents, grad_in.extents, windows, divisor);
  for (int axis = 0; axis < 3; ++axis) {
    AxisTaps& taps = sums.taps[axis];
    if (taps.runs.empty()) continue;
    // One weight for each window serves all of its elements, so the table does not grow with the kernel.
    taps = {RunsCovering(taps.runs, grad_in.extents[axis]), {}};
    for (TapRun& run : taps.runs) run.weights = run.first;
    for (const int64_t factor : sums.divisors[axis]) taps.weights.push_back(1 / static_cast<double>(factor));
  }
  ApplyTaps(grad_in, grad_out, sums.taps);
}

void FindMaxima(const Images& out, const Images& positions, const Images& in, const PoolWindows& windows) {
  const MaximaSearch search = SearchFor(out.extents, in.extents, windows);
  const MaximaKernel find = ActivePoolKernels().maxima[in.dtype];
  const int64_t size = SizeOf(in.dtype);
  const int64_t rows = out.extents[0] * out.extents[1];
  const int64_t grain = CeilDiv(kImageTaskElements, std::max(in.volume, out.volume) / rows);
  ParallelFor(in.count * rows, grain, [&](int64_t begin, int64_t end) {
    for (int64_t image = begin / rows; image * rows < end; ++image) {
      const int64_t offset = image * out.volume * size;
      find(search, {std::max<int64_t>(begin - image * rows, 0), std::min(end - image * rows, rows)},
           out.data + offset, positions.data + offset, in.data + image * in.volume * size);
    }
  });
}

void MaximaBackward(const Images& grad_in, const Images& grad_out, const Images& in,
                    const PoolWindows& windows) {
  const MaximaSearch search = SearchFor(grad_out.extents, in.extents, windows);
  const MaximaKernel find = ActivePoolKernels().maxima[in.dtype];
  WithImageType(in.dtype, [&]<class T>() {
    using Position = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
    ForGroupsOfImages(grad_in, grad_out, [&](int64_t begin, int64_t end) {
      GrowingBuffer buffer;
      std::byte* values = buffer.Reserve(2 * grad_out.volume * sizeof(T));
      const DenseRun<Position> positions = DenseRun<Position>{values}.From(grad_out.volume);
      for (int64_t image = begin; image < end; ++image) {
        find(search, {0, grad_out.extents[0] * grad_out.extents[1]}, values, positions.data,
             in.Image<T>(image).data);
        PlaceInImage(grad_in.Image<T>(image), grad_in.volume, grad_out.Image<T>(image), positions,
                     grad_out.volume, /*adds=*/true);
      }
    });
  });
}

void PlaceAtPositions(const Images& out, const Images& values, const Images& positions, bool adds) {
  const auto place = [&]<class Position>(DenseRun<Position> all) {
    const int64_t count = positions.count * positions.volume;
    Position lowest = 0;
    Position highest = 0;
    for (int64_t at = 0; at < count; ++at) {
      lowest = std::min(lowest, all[at]);
      highest = std::max(highest, all[at]);
    }
    if (highest >= out.volume || lowest < (adds ? -1 : 0)) {
      FailIndex("index {} is out of the range [0, {})", highest >= out.volume ? highest : lowest, out.volume);
    }
    WithImageType(out.dtype, [&]<class T>() {
      ForGroupsOfImages(out, values, [&](int64_t begin, int64_t end) {
        for (int64_t image = begin; image < end; ++image) {
          PlaceInImage(out.Image<T>(image), out.volume, values.Image<T>(image),
                       all.From(image * values.volume), values.volume, adds);
        }
      });
    });
  };
  if (positions.dtype == DType::kInt32) return place(positions.Image<int32_t>(0));
  place(positions.Image<int64_t>(0));
}

void FoldWindows(const Images& out, const Images& columns, const SlidingWindow& window) {
  const int64_t taps = window[0].kernel * window[1].kernel;
  const int64_t grain = CeilDiv(kImageTaskElements, std::max(out.volume, taps * columns.volume));
  WithImageType(out.dtype, [&]<class T>() {
    ParallelFor(out.count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t image = begin; image < end; ++image) {
        FoldIntoImage(out.Image<T>(image), out.extents, columns.Image<T>(image * taps), columns.extents,
                      window);
      }
    });
  });
}

}  // namespace foothill::compute
