// A task multiplies a block of tiles with some filters, a block of channels at a time. Its taps make one deep
// product; Winograd's points make 16 shallow ones.
#include "compute/conv/tiled_convolution.h"

#include <algorithm>
#include <atomic>

#include "base/system/host.h"
#include "base/system/thread_pool.h"
#include "compute/conv/tiles.h"
#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

// Of a block of channels. Unlike the sizes of a task, it decides the order of a sum.
constexpr int64_t kBlockTerms = 320;
constexpr int64_t kWinogradChannels = 64;
// Fewer would leave too much of a vector empty, or not pay for the transposing.
constexpr int64_t kFewestTiledChannels = 16;
constexpr int64_t kFewestTiledFilters = 32;

// A large image fills vectors in the layout that it has, unless a stride leaves gaps in its lines.
bool GainsWithoutWinograd(const View& out, const Window& window) {
  const auto& [deep, high, wide] = window;
  const int64_t positions = high.outputs * wide.outputs;
  if (std::abs(out.layout.strides[4]) > 1) return true;
  return high.taps * wide.taps > 1 ? positions <= 256 || wide.step > 1 : positions <= 128;
}

// Transposes the filters of a task and a block of channels, so that each channel and tap has a row. As far
// as the taps lie close together they are transposed together, with whatever is between them.
class FilterRows {
 public:
  FilterRows(const View& filters, const Window& window, bool in_order_of_inputs) : filters_(filters) {
    const Layout& layout = filters.layout;
    for (int64_t tap = 0; tap < taps_; ++tap) {
      const auto offset = [&](int axis, int64_t index) {
        const bool flips = in_order_of_inputs && window[axis].tap_step < 0;
        return (flips ? window[axis].taps - 1 - index : index) * layout.strides[3 + axis];
      };
      offsets_[tap] = offset(1, tap / window[2].taps) + offset(2, tap % window[2].taps);
    }
    // The zeros after the last are no harm, since one tap's offset is 0.
    lowest_ = std::ranges::min(offsets_);
    span_ = std::ranges::max(offsets_) - lowest_ + 1;
    by_tap_ = span_ > kMostSpread * taps_ || taps_ == 1;
    joins_channels_ = !by_tap_ && layout.strides[2] >= span_ && layout.strides[2] <= kMostSpread * taps_;
    channel_rows_ = by_tap_ ? taps_ : joins_channels_ ? layout.strides[2] : span_;
  }

  int64_t RowsOf(int64_t channels) const { return channels * channel_rows_; }

  // As Runs::starts.
  void List(int32_t* starts, int64_t channels, int64_t stride) const {
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (int64_t tap = 0; tap < taps_; ++tap)
        *starts++ =
            static_cast<int32_t>((RowsOf(channel) + (by_tap_ ? tap : offsets_[tap] - lowest_)) * stride);
    }
  }

  // The block's rows are channels, and its columns filters.
  void Gather(const Panels& to, const Submatrix& block, Rounding rounding) const {
    const auto& strides = filters_.layout.strides;
    const int64_t size = SizeOf(filters_.dtype);
    const auto pack = [&](int64_t row, int64_t row_step, int64_t offset, int64_t step, int64_t rows) {
      offset += block.batch * strides[0] + block.col * strides[1] + block.row * strides[2];
      ActiveKernels().gemm.pack(
          {to.data + row * to.row_stride, row_step * to.row_stride, to.panel_stride},
          {{filters_.data + offset * size, step * size, strides[1] * size}, filters_.dtype}, rounding, rows,
          block.cols);
    };
    if (joins_channels_) return pack(0, 1, lowest_, 1, RowsOf(block.rows - 1) + span_);
    for (int64_t tap = 0; by_tap_ && tap < taps_; ++tap)
      pack(tap, taps_, offsets_[tap], strides[2], block.rows);
    for (int64_t channel = 0; !by_tap_ && channel < block.rows; ++channel)
      pack(RowsOf(channel), 1, lowest_ + channel * strides[2], 1, span_);
  }

 private:
  static constexpr int64_t kMostSpread = 4;

  const View& filters_;
  const int64_t taps_ = filters_.layout.shape[4] * filters_.layout.shape[5];
  std::array<int64_t, kMaxTileTaps> offsets_{};  // in elements
  int64_t lowest_;
  int64_t span_;
  bool by_tap_;
  bool joins_channels_;
  int64_t channel_rows_;
};

class TiledConvolution {
 public:
  TiledConvolution(const View& out, const View& input, const View& filters, const View* bias,
                   const Window& window, Rounding rounding, bool is_winograd)
      : out_(out),
        input_(input),
        bias_(bias),
        rounding_(rounding),
        is_winograd_(is_winograd),
        groups_(filters.layout.shape[0]),
        filters_(filters.layout.shape[1]),
        channels_(filters.layout.shape[2]),
        taps_(window[1].taps * window[2].taps),
        filter_rows_(filters, window, is_winograd),
        blocks_(ChooseTaskShape(window)) {}

  // False if a result of Winograd's algorithm is not finite.
  bool Execute() const {
    const int64_t parts = CeilDiv(filters_, task_filters_);
    const int64_t count = groups_ * parts * blocks_.Count();
    std::atomic<bool> is_finite = true;
    ParallelFor(count, CeilDiv(count, int64_t{8} * ParallelWidth()), [&](int64_t begin, int64_t end) {
      const Scratch scratch = ScratchPieces::Of([&](ScratchPieces& pieces) { return TakeScratch(pieces); });
      filter_rows_.List(scratch.tap_starts, block_channels_, scratch.taps.row_stride);
      for (int64_t index = begin; index < end; ++index) {
        const int64_t part = index / blocks_.Count();
        const int64_t filter = part % parts * task_filters_;
        const bool has_filters = index > begin && index % blocks_.Count() > 0 && channels_ <= block_channels_;
        const Task task = {part / parts, filter, std::min(task_filters_, filters_ - filter),
                           blocks_.Outputs(index % blocks_.Count()), has_filters};
        if (!Run(task, scratch)) is_finite = false;
      }
    });
    return is_finite;
  }

 private:
  struct Task {
    int64_t group;
    int64_t filter;
    int64_t filters;
    Pixels outputs;
    bool has_filters;  // they are in the scratch from the task before
  };

  struct Scratch {
    Panels pixels;  // a block of channels of the inputs, and at last the outputs
    Panels taps;
    Points left{};
    Points right{};
    Points sums;
    Panels bias;
    int32_t* pixel_starts;
    int32_t* tap_starts;
  };

  int64_t PointCount() const { return is_winograd_ ? kWinogradPoints : taps_; }

  TileBlocks ChooseTaskShape(const Window& window) {
    const int64_t most_filters = is_winograd_ ? kMaxPanelCols : (taps_ > 1 ? 2 : 4) * kMaxPanelCols;
    const int64_t threads = ParallelWidth();
    const int64_t cache_share = std::clamp<int64_t>(HostCaches().level2 / (256 * kKiB), 2, 6);
    const auto blocks = [&](int64_t fewest) {
      return TileBlocks(window, out_.layout.shape[0], is_winograd_ ? 2 : 1,
                        cache_share * (is_winograd_ ? 21 : 64), fewest);
    };
    const int64_t whole_blocks = groups_ * blocks(1).Count();
    const auto tasks = [&] { return whole_blocks * CeilDiv(filters_, task_filters_); };
    const auto is_balanced = [&] { return 8 * (RoundUp(tasks(), threads) - tasks()) <= tasks(); };
    for (task_filters_ = most_filters; task_filters_ > kMaxPanelCols && !is_balanced();) task_filters_ /= 2;
    const int64_t parts = groups_ * CeilDiv(filters_, task_filters_);
    return blocks(is_balanced() ? 1 : CeilDiv(RoundUp(tasks(), threads), parts));
  }

  Scratch TakeScratch(ScratchPieces& pieces) const {
    const Pixels largest = blocks_.Outputs(0);
    const int64_t tiles = blocks_.TilesOf(largest);
    const int64_t filters = std::min(task_filters_, filters_);
    Scratch scratch = {.pixels = pieces.TakeRows(blocks_.MostInputs() + largest.Count() * is_winograd_ + 1,
                                                 is_winograd_ ? kMaxPanelCols : block_channels_),
                       .taps = pieces.TakeRows(taps_ > 1 ? filter_rows_.RowsOf(block_channels_) : 0, filters),
                       .sums = pieces.TakePointsInRows(is_winograd_ ? kWinogradPoints : 1, tiles,
                                                       filters + kFloatsPerLine * !is_winograd_),
                       .bias = {pieces.Take(RoundUp(filters, kMaxLanes)), 0, gemm_.panel_cols},
                       .pixel_starts = pieces.Take<int32_t>(tiles * PointCount()),
                       .tap_starts = pieces.Take<int32_t>(block_channels_ * taps_)};
    if (is_winograd_) {
      scratch.left = pieces.TakePointsInRows(kWinogradPoints, tiles, block_channels_);
      scratch.right = pieces.TakePointsInPanels(kWinogradPoints, block_channels_, filters);
    } else {
      scratch.left.first = pieces.TakeRows(tiles, taps_ * block_channels_);
      scratch.right = pieces.TakePointsInPanels(1, taps_ * block_channels_, filters);
    }
    return scratch;
  }

  bool Run(const Task& task, const Scratch& scratch) const {
    const Channels results = {out_, task.group * filters_ + task.filter, task.filters};
    if (bias_ != nullptr) {
      const int64_t size = SizeOf(bias_->dtype);
      const Plane row = {bias_->data + BatchOffset(*bias_, 1, results.first), 0,
                         bias_->layout.strides[0] * size};
      gemm_.pack(scratch.bias, {row, bias_->dtype}, Rounding::kNone, 1, task.filters);
    }
    blocks_.ListInputs(scratch.pixel_starts, task.outputs, scratch.pixels.row_stride);
    for (int64_t channel = 0; channel < channels_; channel += block_channels_)
      AddChannels(task, channel, std::min(block_channels_, channels_ - channel), scratch);
    if (!is_winograd_) return ScatterPixels(results, task.outputs, scratch.sums.first), true;
    blocks_.ListOutputs(scratch.pixel_starts, task.outputs, scratch.pixels.row_stride);
    const Runs outputs = {scratch.pixels.data, scratch.pixel_starts, blocks_.TilesOf(task.outputs),
                          task.filters};
    if (!kernels_.restore_outputs(outputs, scratch.sums)) return false;
    ScatterPixels(results, task.outputs, scratch.pixels);
    return true;
  }

  void AddChannels(const Task& task, int64_t first, int64_t channels, const Scratch& scratch) const {
    const int64_t tiles = blocks_.TilesOf(task.outputs);
    const Runs pixels = {scratch.pixels.data, scratch.pixel_starts, tiles, channels};
    const Runs taps = {scratch.taps.data, scratch.tap_starts, channels, task.filters};
    const auto& [left, left_stride] = scratch.left;
    const auto& [right, right_stride] = scratch.right;
    const auto& [sums, sums_stride] = scratch.sums;
    const Panels bias = bias_ != nullptr ? scratch.bias : Panels{};
    if (!task.has_filters) {
      filter_rows_.Gather(taps_ > 1 ? scratch.taps : right,
                          {task.group, first, channels, task.filter, task.filters}, rounding_);
      if (is_winograd_) {
        kernels_.transform_taps(scratch.right, taps);
      } else if (taps_ > 1) {
        kernels_.copy({right, channels * right.row_stride}, taps, taps_);
      }
    }
    GatherPixels(scratch.pixels, {input_, task.group * channels_ + first, channels},
                 blocks_.InputsOf(task.outputs), rounding_);
    if (!is_winograd_) {
      kernels_.copy({left, channels}, pixels, taps_);
      return MultiplyPanels(
          {left.data, left.row_stride, 1, right.data, tiles, task.filters, taps_ * channels},
          right.panel_stride, sums, first > 0 ? sums : bias);
    }
    kernels_.transform_inputs(scratch.left, pixels);
    for (int64_t point = 0; point < kWinogradPoints; ++point) {
      const Panels own = {sums.data + point * sums_stride, sums.row_stride, sums.panel_stride};
      MultiplyPanels({left.data + point * left_stride, left.row_stride, 1, right.data + point * right_stride,
                      tiles, task.filters, channels},
                     right.panel_stride, own,
                     first > 0                      ? own
                     : point == kPointOfEveryOutput ? bias
                                                    : Panels{});
    }
  }

  const GemmKernels& gemm_ = ActiveKernels().gemm;
  const TileKernels& kernels_ = ActiveTileKernels();
  const View& out_;
  const View& input_;
  const View* bias_;
  const Rounding rounding_;
  const bool is_winograd_;
  const int64_t groups_;
  const int64_t filters_;  // of a group
  const int64_t channels_;
  const int64_t taps_;
  const int64_t block_channels_ =
      is_winograd_ ? kWinogradChannels
                   : std::clamp(RoundDown(kBlockTerms / taps_, kMaxLanes), kMaxLanes, int64_t{256});
  const FilterRows filter_rows_;
  int64_t task_filters_ = 0;
  const TileBlocks blocks_;
};

}  // namespace

bool TryCorrelateInTiles(const View& out, const View& input, const View& filters, const View* bias,
                         const Window& window, const ConvolutionOptions& options) {
  const Shape& shape = filters.layout.shape;
  if (!HasTiles(window) || shape[1] < kFewestTiledFilters || shape[2] < kFewestTiledChannels) return false;
  const bool is_winograd = options.allows_winograd && SuitsWinograd(window);
  if (!is_winograd && !GainsWithoutWinograd(out, window)) return false;
  return TiledConvolution(out, input, filters, bias, window, options.rounding, is_winograd).Execute();
}

}  // namespace foothill::compute
