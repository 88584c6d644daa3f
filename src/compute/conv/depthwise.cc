// A band of one channel is copied with its padding, after which every tap is a fixed distance away.
#include "compute/conv/depthwise.h"

#include <algorithm>
#include <array>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

constexpr int64_t kMaxFiltersPerChannel = 4;
constexpr int64_t kMaxTaps = 256;
// A band should stay in the first-level cache, and must not be much larger.
constexpr int64_t kDepthwiseBandFloats = 4 * kKiB;
constexpr int64_t kMaxBandFloats = 64 * kKiB;
// Multiply-adds; fewer are not worth handing to another thread.
constexpr int64_t kSmallestDepthwiseTask = 128 * kKiB;

Matrix PlaneOf(const View& view, int64_t first, int64_t second) {
  Matrix matrix = Matrix::Of(view);
  matrix.data += (first * view.layout.strides[0] + second * view.layout.strides[1]) * SizeOf(view.dtype);
  return matrix;
}

struct Depthwise {
  const View& out;
  const View& input;
  const View& weight;
  const View* bias;
  const TapAxis& deep;
  const TapAxis& high;
  const TapAxis& wide;
  const Rounding rounding;
  const int64_t groups = weight.layout.shape[0];
  const int64_t filters = weight.layout.shape[1];  // for each channel
  const int64_t lines = high.outputs;
  const int64_t cols = wide.outputs;
  const int64_t span = Span(high) + 1;                            // the input rows under a line of outputs
  const int64_t reach = (cols - 1) * wide.step + Span(wide) + 1;  // the input columns under it
  // With room for whole vectors of outputs.
  const int64_t pitch = RoundUp(reach + 2 * kMaxLanes, kMaxLanes);

  bool Suits() const {
    return deep.inputs == 1 && deep.outputs == 1 && deep.taps == 1 && deep.origin == 0 &&
           filters <= kMaxFiltersPerChannel && high.taps * wide.taps <= kMaxTaps && wide.step <= 2 &&
           span <= kMaxBandFloats / pitch;
  }

  void Execute() const {
    const int64_t band_lines =
        std::min(std::max<int64_t>(kDepthwiseBandFloats / pitch - span, 0) / high.step + 1, lines);
    const int64_t bands = CeilDiv(lines, band_lines);
    std::array<int64_t, kMaxTaps> offsets{};
    for (int64_t tap = 0; tap < high.taps * wide.taps; ++tap) {
      offsets[tap] = (high.origin + tap / wide.taps * high.tap_step - Lowest(high)) * pitch + wide.origin +
                     tap % wide.taps * wide.tap_step - Lowest(wide);
    }
    const int64_t grain = CeilDiv(kSmallestDepthwiseTask, band_lines * pitch * high.taps * wide.taps);
    ParallelFor(out.layout.shape[0] * groups * bands, grain, [&](int64_t begin, int64_t end) {
      auto* sums =
          reinterpret_cast<float*>(ThreadScratch((band_lines + RowsUnder(band_lines)) * pitch * kFloatSize));
      for (int64_t task = begin; task < end; ++task) {
        const int64_t line = task % bands * band_lines;
        const Submatrix band = {task / bands, line, std::min(band_lines, lines - line), 0, cols};
        float* padded = sums + band_lines * pitch;
        CopyPadded(padded, band);
        Filter(padded, band, offsets.data(), sums);
      }
    });
  }

  int64_t RowsUnder(int64_t line_count) const { return (line_count - 1) * high.step + span; }

  // `band` is a part of the outputs, and its batch counts the input's channels over all images.
  void CopyPadded(float* padded, const Submatrix& band) const {
    const GemmKernels& gemm = ActiveKernels().gemm;
    std::fill_n(padded, RowsUnder(band.rows) * pitch, 0.0F);
    const int64_t top = band.row * high.step + Lowest(high);
    const int64_t left = Lowest(wide);
    const int64_t row = std::max<int64_t>(top, 0);
    const int64_t col = std::max<int64_t>(left, 0);
    const int64_t rows = std::min(top + RowsUnder(band.rows), high.inputs) - row;
    const int64_t count = std::min(left + reach, wide.inputs) - col;
    if (rows <= 0 || count <= 0) return;
    gemm.pack({padded + (row - top) * pitch + col - left, pitch, gemm.panel_cols},
              PlaneOf(input, band.batch / groups, band.batch % groups).From(row, col), rounding, rows, count);
  }

  void Filter(const float* padded, const Submatrix& band, const int64_t* offsets, float* sums) const {
    const GemmKernels& gemm = ActiveKernels().gemm;
    for (int64_t filter = 0; filter < filters; ++filter) {
      const int64_t channel = band.batch % groups * filters + filter;
      float weights[kMaxTaps + kMaxLanes];
      const Matrix taps = PlaneOf(weight, band.batch % groups, filter);
      // Each row overwrites the padding of the last, and only dense rows are packed in order.
      const int64_t at_once = taps.HasDenseRows() ? high.taps : 1;
      for (int64_t row = 0; row < high.taps; row += at_once)
        gemm.pack({weights + row * wide.taps, wide.taps, gemm.panel_cols}, taps.From(row, 0), rounding,
                  at_once, wide.taps);
      ActivePatchKernels().filter({padded, band.rows > 1 ? high.step * pitch : 0, wide.step, weights, offsets,
                                   high.taps * wide.taps, sums, pitch, band.rows, cols});
      Epilogue epilogue = {1, 1, {}, PlaneOf(out, band.batch / groups, channel).From(band.row, 0)};
      if (bias != nullptr)
        epilogue.addend = {{bias->data + channel * bias->layout.strides[0] * SizeOf(bias->dtype), 0, 0},
                           bias->dtype};
      gemm.finish(sums, pitch, band.rows, cols, epilogue);
    }
  }
};

}  // namespace

bool TryCorrelateDepthwise(const View& out, const View& input, const View& filters, const View* bias,
                           const Window& window, Rounding rounding) {
  if (filters.layout.shape[2] != 1) return false;
  const Depthwise depthwise = {out, input, filters, bias, window[0], window[1], window[2], rounding};
  if (!depthwise.Suits()) return false;
  depthwise.Execute();
  return true;
}

}  // namespace foothill::compute
