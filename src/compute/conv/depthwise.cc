// A band of one channel is copied with its padding, after which every tap is a fixed distance away.
#include "compute/conv/depthwise.h"

#include <algorithm>
#include <array>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/conv/patch_kernels.h"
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
// The axes of the views, and of the options.
enum : int { kDepth = 2, kHeight, kWidth };
enum : int { kZ, kY, kX };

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
  const ConvolutionOptions& options;
  const int64_t filters = out.layout.shape[1] / options.groups;  // for each channel
  const int64_t lines = out.layout.shape[kHeight];
  const int64_t cols = out.layout.shape[kWidth];
  const int64_t tap_rows = weight.layout.shape[kHeight];
  const int64_t tap_cols = weight.layout.shape[kWidth];
  const int64_t span = (tap_rows - 1) * options.dilation[kY] + 1;  // the input rows under a line of outputs
  // With room for whole vectors of outputs.
  const int64_t pitch =
      RoundUp(input.layout.shape[kWidth] + 2 * options.padding[kX] + 2 * kMaxLanes, kMaxLanes);

  bool Suits() const {
    return input.layout.shape[kDepth] == 1 && options.padding[kZ] == 0 && filters <= kMaxFiltersPerChannel &&
           tap_rows * tap_cols <= kMaxTaps && options.stride[kX] <= 2 && span <= kMaxBandFloats / pitch;
  }

  void Execute() const {
    const int64_t band_lines =
        std::min(std::max<int64_t>(kDepthwiseBandFloats / pitch - span, 0) / options.stride[kY] + 1, lines);
    const int64_t bands = CeilDiv(lines, band_lines);
    std::array<int64_t, kMaxTaps> offsets{};
    for (int64_t tap = 0; tap < tap_rows * tap_cols; ++tap)
      offsets[tap] = tap / tap_cols * options.dilation[kY] * pitch + tap % tap_cols * options.dilation[kX];
    const int64_t grain = CeilDiv(kSmallestDepthwiseTask, band_lines * pitch * tap_rows * tap_cols);
    ParallelFor(out.layout.shape[0] * options.groups * bands, grain, [&](int64_t begin, int64_t end) {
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

  int64_t RowsUnder(int64_t line_count) const { return (line_count - 1) * options.stride[kY] + span; }

  // `band` is a part of the outputs, and its batch counts the input's channels over all images.
  void CopyPadded(float* padded, const Submatrix& band) const {
    const GemmKernels& gemm = ActiveKernels().gemm;
    std::fill_n(padded, RowsUnder(band.rows) * pitch, 0.0F);
    const int64_t top = band.row * options.stride[kY] - options.padding[kY];
    const int64_t first = std::max<int64_t>(top, 0);
    const int64_t rows = std::min(top + RowsUnder(band.rows), input.layout.shape[kHeight]) - first;
    if (rows <= 0) return;
    gemm.pack({padded + (first - top) * pitch + options.padding[kX], pitch, gemm.panel_cols},
              PlaneOf(input, band.batch / options.groups, band.batch % options.groups).From(first, 0),
              options.rounding, rows, input.layout.shape[kWidth]);
  }

  void Filter(const float* padded, const Submatrix& band, const int64_t* offsets, float* sums) const {
    const GemmKernels& gemm = ActiveKernels().gemm;
    for (int64_t filter = 0; filter < filters; ++filter) {
      const int64_t channel = band.batch % options.groups * filters + filter;
      float weights[kMaxTaps + kMaxLanes];
      for (int64_t row = 0; row < tap_rows; ++row) {  // in order: each overwrites the padding of the last
        gemm.pack({weights + row * tap_cols, 0, gemm.panel_cols}, PlaneOf(weight, channel, 0).From(row, 0),
                  options.rounding, 1, tap_cols);
      }
      ActivePatchKernels().filter({padded, band.rows > 1 ? options.stride[kY] * pitch : 0, options.stride[kX],
                                   weights, offsets, tap_rows * tap_cols, sums, pitch, band.rows, cols});
      Epilogue epilogue = {1, 1, {}, PlaneOf(out, band.batch / options.groups, channel).From(band.row, 0)};
      if (bias != nullptr)
        epilogue.addend = {{bias->data + channel * bias->layout.strides[0] * SizeOf(bias->dtype), 0, 0},
                           bias->dtype};
      gemm.finish(sums, pitch, band.rows, cols, epilogue);
    }
  }
};

}  // namespace

bool TryConvolveDepthwise(const View& out, const View& input, const View& weight, const View* bias,
                          const ConvolutionOptions& options) {
  if (options.transposed || weight.layout.shape[1] != 1) return false;
  const Depthwise depthwise = {out, input, weight, bias, options};
  if (!depthwise.Suits()) return false;
  depthwise.Execute();
  return true;
}

}  // namespace foothill::compute
