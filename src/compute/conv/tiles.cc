#include "compute/conv/tiles.h"

#include <algorithm>

#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

// These bound the scratch, as kMaxTileTaps does.
constexpr int64_t kMaxTileSpan = 16;
constexpr int64_t kMaxTileStep = 2;
// Wider blocks would have too few lines, and so copy many twice.
constexpr int64_t kUsualBlockCols = 32;

// The size of each of as few nearly equal parts as can have at most `most`.
int64_t EvenPart(int64_t extent, int64_t most) {
  return CeilDiv(extent, CeilDiv(extent, std::max<int64_t>(most, 1)));
}

Pixels::Range InputsAlong(const TapAxis& axis, Pixels::Range outputs) {
  const int64_t lowest = Lowest(axis) + outputs.first * axis.step;
  const int64_t first = std::clamp<int64_t>(lowest, 0, axis.inputs);
  const int64_t end = lowest + (outputs.count - 1) * axis.step + Span(axis) + 1;
  return {first, std::clamp(end, first, axis.inputs) - first};
}

// Calls visit(pixels before, matrix, pixels) for each part that is a matrix with a row for each pixel.
void ForEachPixelMatrix(const Channels& channels, const Pixels& pixels,
                        FunctionRef<void(int64_t, const Matrix&, int64_t)> visit) {
  const View& view = channels.view;
  const auto& strides = view.layout.strides;
  const int64_t size = SizeOf(view.dtype);
  const bool joins_lines = strides[3] == pixels.cols.count * strides[4];
  const int64_t count = pixels.cols.count * (joins_lines ? pixels.lines.count : 1);
  for (int64_t done = 0; done < pixels.Count(); done += count) {
    const int64_t line = done / pixels.cols.count;
    const int64_t offset =
        (pixels.images.first + line / pixels.lines.count) * strides[0] + channels.first * strides[1] +
        (pixels.lines.first + line % pixels.lines.count) * strides[3] + pixels.cols.first * strides[4];
    visit(done, {{view.data + offset * size, strides[4] * size, strides[1] * size}, view.dtype}, count);
  }
}

}  // namespace

bool HasTiles(const Window& window) {
  const auto& [deep, high, wide] = window;
  return IsPointwise(deep) && deep.inputs == 1 && high.taps * wide.taps <= kMaxTileTaps &&
         std::max(Span(high), Span(wide)) <= kMaxTileSpan && std::max(high.step, wide.step) <= kMaxTileStep;
}

bool SuitsWinograd(const Window& window) {
  const auto suits = [](const TapAxis& axis) {
    return axis.taps == 3 && axis.step == 1 && Span(axis) == 2 && axis.outputs > 1;
  };
  return suits(window[1]) && suits(window[2]);
}

TileBlocks::TileBlocks(const Window& window, int64_t images, int64_t side, int64_t most_tiles, int64_t fewest)
    : axes_{window[1], window[2]}, side_(side), extents_{images, axes_[0].outputs, axes_[1].outputs} {
  const int64_t high = CeilDiv(extents_[1], side);
  const int64_t wide = CeilDiv(extents_[2], side);
  const int64_t cols = EvenPart(wide, std::max(kUsualBlockCols, most_tiles / high));
  most_tiles = std::min(most_tiles, CeilDiv(images * high, fewest) * wide);
  const int64_t lines = EvenPart(high, most_tiles / cols);
  sizes_ = {EvenPart(images, most_tiles / (high * wide)), lines * side, cols * side};
  for (size_t axis = 0; axis < counts_.size(); ++axis) counts_[axis] = CeilDiv(extents_[axis], sizes_[axis]);
}

Pixels TileBlocks::Outputs(int64_t block) const {
  const auto range = [&](size_t axis, int64_t index) {
    const int64_t first = index % counts_[axis] * sizes_[axis];
    return Pixels::Range{first, std::min(sizes_[axis], extents_[axis] - first)};
  };
  return {range(0, block / counts_[2] / counts_[1]), range(1, block / counts_[2]), range(2, block)};
}

Pixels TileBlocks::InputsOf(const Pixels& outputs) const {
  return {outputs.images, InputsAlong(axes_[0], outputs.lines), InputsAlong(axes_[1], outputs.cols)};
}

int64_t TileBlocks::TilesOf(const Pixels& outputs) const {
  return outputs.images.count * CeilDiv(outputs.lines.count, side_) * CeilDiv(outputs.cols.count, side_);
}

int64_t TileBlocks::MostInputs() const {
  const auto along = [](const TapAxis& axis, int64_t outputs) {
    return std::min(axis.inputs, (outputs - 1) * axis.step + Span(axis) + 1);
  };
  return sizes_[0] * along(axes_[0], sizes_[1]) * along(axes_[1], sizes_[2]);
}

void TileBlocks::ListInputs(int32_t* starts, const Pixels& outputs, int64_t stride) const {
  std::array<TapAxis, 2> axes = axes_;
  for (TapAxis& axis : axes) {
    if (side_ > 1) axis = {.taps = axis.taps + side_ - 1, .origin = Lowest(axis), .step = 1, .tap_step = 1};
  }
  List(starts, outputs, axes, InputsOf(outputs), stride);
}

void TileBlocks::ListOutputs(int32_t* starts, const Pixels& outputs, int64_t stride) const {
  const TapAxis own = {.taps = side_, .origin = 0, .step = 1, .tap_step = 1};
  List(starts, outputs, {own, own}, outputs, stride);
}

void TileBlocks::List(int32_t* starts, const Pixels& outputs, const std::array<TapAxis, 2>& axes,
                      const Pixels& pixels, int64_t stride) const {
  const auto [high, wide] = axes;
  const auto lines = static_cast<uint64_t>(pixels.lines.count);
  const auto cols = static_cast<uint64_t>(pixels.cols.count);
  const int64_t padding = pixels.Count();
  for (int64_t image = 0; image < outputs.images.count; ++image) {
    for (int64_t line = 0; line < outputs.lines.count; line += side_) {
      const int64_t top = high.origin + (outputs.lines.first + line) * high.step - pixels.lines.first;
      for (int64_t col = 0; col < outputs.cols.count; col += side_) {
        const int64_t left = wide.origin + (outputs.cols.first + col) * wide.step - pixels.cols.first;
        for (int64_t down = 0; down < high.taps; ++down) {
          const uint64_t y = top + down * high.tap_step;
          for (int64_t across = 0; across < wide.taps; ++across) {
            const uint64_t x = left + across * wide.tap_step;
            *starts++ = static_cast<int32_t>(
                (y < lines && x < cols ? (image * lines + y) * cols + x : padding) * stride);
          }
        }
      }
    }
  }
}

void GatherPixels(const Panels& to, const Channels& from, const Pixels& pixels, Rounding rounding) {
  const GemmKernels& gemm = ActiveKernels().gemm;
  ForEachPixelMatrix(from, pixels, [&](int64_t done, const Matrix& matrix, int64_t count) {
    gemm.pack({to.data + done * to.row_stride, to.row_stride, to.panel_stride}, matrix, rounding, count,
              from.count);
  });
  for (int64_t col = 0; col < from.count; col += gemm.panel_cols) {
    std::fill_n(to.data + pixels.Count() * to.row_stride + col / gemm.panel_cols * to.panel_stride,
                std::min(gemm.panel_cols, RoundUp(from.count - col, gemm.lanes)), 0.0F);
  }
}

void ScatterPixels(const Channels& to, const Pixels& pixels, const Panels& from) {
  const DType dtype = to.view.dtype;
  const Matrix values = {
      {reinterpret_cast<std::byte*>(from.data), from.row_stride * kFloatSize, SizeOf(dtype)}, dtype};
  if (dtype != DType::kFloat32)
    ActiveKernels().gemm.finish(from.data, from.row_stride, pixels.Count(), to.count, {1, 0, {}, values});
  ForEachPixelMatrix(to, pixels, [&](int64_t done, const Matrix& matrix, int64_t count) {
    ActiveKernels().plane_copies[dtype](matrix.Transposed(), values.From(done, 0).Transposed(), to.count,
                                        count);
  });
}

Panels ScratchPieces::TakeRows(int64_t rows, int64_t cols) {
  const int64_t stride = PaddedStride(cols);
  return {Take(rows * stride), stride, ActiveKernels().gemm.panel_cols};
}

// The spare line keeps the points in different sets of the cache.
Points ScratchPieces::TakePointsInRows(int64_t points, int64_t rows, int64_t cols) {
  const int64_t row_stride = RoundUp(cols, kFloatsPerLine);
  const int64_t stride = PaddedStride(rows * row_stride);
  return {{Take(points * stride), row_stride, ActiveKernels().gemm.panel_cols}, stride};
}

Points ScratchPieces::TakePointsInPanels(int64_t points, int64_t rows, int64_t cols) {
  const int64_t panel_cols = ActiveKernels().gemm.panel_cols;
  const int64_t stride = PaddedStride(rows * RoundUp(cols, panel_cols));
  return {{Take(points * stride), panel_cols, rows * panel_cols}, stride};
}

void MultiplyPanels(NearProduct product, int64_t panel_stride, const Panels& sums, const Panels& addend) {
  const GemmKernels& gemm = ActiveKernels().gemm;
  const int64_t cols = RoundUp(product.cols, gemm.lanes);
  for (int64_t col = 0; col < cols; col += gemm.panel_cols, product.b += panel_stride) {
    product.cols = std::min(gemm.panel_cols, cols - col);
    gemm.multiply_into_strips(product, col, {sums.data, sums.row_stride, kFloatsPerLine},
                              {addend.data, addend.row_stride, kFloatsPerLine});
  }
}

}  // namespace foothill::compute
