#include "compute/pool/windows.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/system/thread_pool.h"
#include "compute/core/kernels.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/pool/pool_kernels.h"
#include "compute/reduce/reduce.h"

namespace foothill::compute {
namespace {

constexpr int64_t kWindowTaskElements = 16 * kKiB;

// For each window along `axis` its number of elements, or `fixed` unless that is 0.
DenseTemporary DivisorsOf(const WindowAxis& axis, int64_t windows, int64_t extent, bool counts_padding,
                          int64_t fixed, DType dtype) {
  const int64_t margin = counts_padding ? axis.pad : 0;
  std::vector<int64_t> counts(windows, fixed);
  for (int64_t window = 0; window < windows && fixed == 0; ++window) {
    const int64_t start = axis.Start(window);
    counts[window] = std::min(start + axis.kernel, extent + margin) - std::max(start, -margin);
  }
  DenseTemporary divisors(dtype, Shape::Of({windows}));
  Copy(divisors.view, {reinterpret_cast<std::byte*>(counts.data()), DType::kInt64, divisors.view.layout});
  return divisors;
}

bool HasDenseRowsOf(DType dtype, const View& images) {
  return images.dtype == dtype && (images.layout.strides[3] == 1 || images.layout.shape[3] == 1);
}

// The views have one image, and as many rows as the band. What the kernel cannot take is staged.
void PoolChannels(PoolKernel kernel, PoolBand band, const View& out, const View& in) {
  const DType dtype = WidenedDType(out.dtype);
  std::optional<DenseTemporary> source;
  std::optional<DenseTemporary> target;
  if (!HasDenseRowsOf(dtype, in)) Copy(source.emplace(dtype, in.layout.shape).view, in);
  if (!HasDenseRowsOf(dtype, out)) target.emplace(dtype, out.layout.shape);
  const Buffer scratch = AllocateBuffer((std::ssize(band.rows) * band.width + 1) * SizeOf(dtype));
  band.scratch = scratch.get();
  const View& results = target ? target->view : out;
  const View& images = source ? source->view : in;
  const auto plane = [size = SizeOf(dtype)](const View& view, int64_t channel) {
    return Plane{view.data + channel * view.layout.strides[1] * size, view.layout.strides[2] * size, size};
  };
  for (int64_t channel = 0; channel < out.layout.shape[1]; ++channel) {
    kernel(band, plane(results, channel), plane(images, channel));
  }
  if (target) Copy(out, target->view);
}

void Pool(const PerDType<PoolKernel>& kernels, const View& out, const View& in, const SlidingWindow& window,
          const std::byte* row_divisors, const std::byte* col_divisors) {
  const DType dtype = WidenedDType(out.dtype);
  const Shape& shape = out.layout.shape;
  const int64_t height = in.layout.shape[2];
  const int64_t width = in.layout.shape[3];
  const std::vector<PoolTaps> rows = SlidingTaps(window[0], shape[2], height);
  const std::vector<PoolTaps> cols = SlidingTaps(window[1], shape[3], width);
  const WindowRange whole =
      WindowsInside(-window[1].pad, window[1].stride, shape[3], width - window[1].Reach() + 1);
  // A task is a band of one large channel, or several small channels.
  const int64_t band_rows = std::min(CeilDiv(kWindowTaskElements, width), shape[2]);
  const int64_t group_channels = CeilDiv(kWindowTaskElements, height * width);
  const int64_t bands = CeilDiv(shape[2], band_rows);
  const int64_t groups = CeilDiv(shape[1], group_channels);
  const int64_t grain = CeilDiv(group_channels, shape[1]);
  ParallelFor(shape[0] * groups * bands, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t row = task % bands * band_rows;
      const int64_t row_count = std::min(band_rows, shape[2] - row);
      const int64_t channel = task / bands % groups * group_channels;
      const auto part = [&](const View& view, int64_t first_row, int64_t end_row) {
        const View image = SliceOf(view, 0, task / bands / groups, 1);
        return SliceOf(SliceOf(image, 1, channel, std::min(group_channels, shape[1] - channel)), 2, first_row,
                       end_row - first_row);
      };
      const int64_t top = std::max<int64_t>(window[0].Start(row), 0);
      const int64_t bottom = std::min(window[0].Start(row + row_count - 1) + window[0].Reach(), height);
      const PoolBand band = {
          .window = window,
          .rows = std::span(rows).subspan(row, row_count),
          .cols = cols,
          .whole_begin = whole.begin,
          .whole_end = whole.end,
          .first_row = top,
          .width = width,
          .row_divisors = row_divisors != nullptr ? row_divisors + row * SizeOf(dtype) : nullptr,
          .col_divisors = col_divisors,
          .scratch = nullptr};
      PoolChannels(kernels[dtype], band, part(out, row, row + row_count), part(in, top, bottom));
    }
  });
}

// One window that is the whole image makes pooling a reduction over these axes.
constexpr AxisSet kImageAxes = 0b1100;

bool IsWholeImage(const SlidingWindow& window, const View& in) {
  const auto covers = [](const WindowAxis& axis, int64_t extent) {
    return axis.kernel == extent && axis.pad == 0 && axis.dilation == 1;
  };
  return covers(window[0], in.layout.shape[2]) && covers(window[1], in.layout.shape[3]);
}

}  // namespace

WindowRange WindowsInside(int64_t start, int64_t step, int64_t count, int64_t extent) {
  const auto first_from = [&](int64_t limit) {
    return start >= limit ? 0 : std::min(CeilDiv(limit - start, step), count);
  };
  return {first_from(0), std::max(first_from(0), first_from(extent))};
}

std::vector<PoolTaps> SlidingTaps(const WindowAxis& axis, int64_t windows, int64_t extent) {
  std::vector<PoolTaps> taps(windows);
  for (int64_t window = 0; window < windows; ++window) {
    const int64_t start = axis.Start(window);
    const WindowRange inside = WindowsInside(start, axis.dilation, axis.kernel, extent);
    taps[window] = {start + inside.begin * axis.dilation, inside.size()};
  }
  return taps;
}

void UnfoldWindows(const View& out, const View& in, const SlidingWindow& window, int64_t windows_across) {
  const WindowAxis& down = window[0];
  const WindowAxis& across = window[1];
  const Shape& shape = out.layout.shape;
  const int64_t windows_down = shape[2] / windows_across;
  const int64_t taps = down.kernel * across.kernel;
  const PlaneCopy copy = ActiveKernels().plane_copies[out.dtype];
  std::byte zero[kMaxElementSize] = {};
  // Each row of `out` is a strided copy of one channel, in a frame of zeros.
  ParallelFor(shape[0] * shape[1], CeilDiv(kWindowTaskElements, shape[2]), [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const int64_t top = item % taps / across.kernel * down.dilation - down.pad;
      const int64_t left = item % across.kernel * across.dilation - across.pad;
      const WindowRange rows = WindowsInside(top, down.stride, windows_down, in.layout.shape[2]);
      const WindowRange cols = WindowsInside(left, across.stride, windows_across, in.layout.shape[3]);
      const Plane matrix = NthMatrixOf(out, item / shape[1]);
      const Plane to = {matrix.At(item % shape[1], 0), windows_across * matrix.col_stride, matrix.col_stride};
      const auto fill = [&](WindowRange these_rows, WindowRange these_cols, Plane from) {
        if (these_rows.size() == 0 || these_cols.size() == 0) return;
        copy(to.From(these_rows.begin, these_cols.begin), from, these_rows.size(), these_cols.size());
      };
      const Plane zeros = {zero, 0, 0};
      fill({0, rows.begin}, {0, windows_across}, zeros);
      if (rows.size() > 0 && cols.size() > 0) {
        const Plane image = NthMatrixOf(in, item / taps);
        fill(rows, cols,
             {image.At(top + rows.begin * down.stride, left + cols.begin * across.stride),
              rows.size() > 1 ? image.row_stride * down.stride : 0,
              cols.size() > 1 ? image.col_stride * across.stride : 0});
      }
      fill(rows, {0, cols.begin}, zeros);
      fill(rows, {cols.end, windows_across}, zeros);
      fill({rows.end, windows_down}, {0, windows_across}, zeros);
    }
  });
}

void PoolMaximum(const View& out, const View& in, const SlidingWindow& window) {
  if (IsWholeImage(window, in)) return ReduceExtreme(&out, nullptr, in, kImageAxes, /*largest=*/true);
  Pool(ActivePoolKernels().maximum, out, in, window, nullptr, nullptr);
}

void PoolAverage(const View& out, const View& in, const SlidingWindow& window, bool counts_padding,
                 int64_t divisor) {
  if (divisor == 0 && IsWholeImage(window, in)) return ReduceTotal(out, in, kImageAxes, Total::kMean);
  const auto divisors = [&](int axis, int64_t fixed) {
    return DivisorsOf(window[axis], out.layout.shape[axis + 2], in.layout.shape[axis + 2], counts_padding,
                      fixed, WidenedDType(out.dtype));
  };
  Pool(ActivePoolKernels().average, out, in, window, divisors(0, divisor).view.data,
       divisors(1, divisor != 0 ? 1 : 0).view.data);
}

}  // namespace foothill::compute
