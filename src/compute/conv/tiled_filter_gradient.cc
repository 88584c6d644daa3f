// A task has some channels and some filters, and sums over its share of the blocks of tiles. The inputs are
// the transposed left factor, which the register tile reads where it lies.
#include "compute/conv/tiled_filter_gradient.h"

#include <algorithm>
#include <atomic>

#include "base/system/thread_pool.h"
#include "compute/conv/tiles.h"
#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

// These decide the order of a sum.
constexpr int64_t kSummedWinogradTiles = 84;
constexpr int64_t kSummedPositions = 128;
// Of a task.
constexpr int64_t kGradientTerms = 576;
// Fewer would leave too much of a vector empty.
constexpr int64_t kFewestGradientChannels = 16;

class TiledFilterGradient {
 public:
  TiledFilterGradient(const View& shares, const View& of_out, const View& input, int64_t groups,
                      const Window& window, Rounding rounding, bool is_winograd)
      : shares_(shares),
        of_out_(of_out),
        input_(input),
        rounding_(rounding),
        is_winograd_(is_winograd),
        groups_(groups),
        taps_(window[1].taps * window[2].taps),
        blocks_(window, of_out.layout.shape[0], is_winograd ? 2 : 1,
                is_winograd ? kSummedWinogradTiles : kSummedPositions, shares.layout.shape[0]) {
    const int64_t others = shares.layout.shape[0] * groups * CeilDiv(filters_, task_filters_);
    const int64_t wanted = CeilDiv<int64_t>(ParallelWidth(), others);
    task_channels_ = std::min(task_channels_, RoundUp(CeilDiv(channels_, wanted), kMaxLanes));
  }

  // False if a result of Winograd's algorithm is not finite.
  bool Execute() const {
    const int64_t shares = shares_.layout.shape[0];
    const int64_t channel_parts = CeilDiv(channels_, task_channels_);
    const int64_t filter_parts = CeilDiv(filters_, task_filters_);
    std::atomic<bool> is_finite = true;
    ParallelFor(shares * groups_ * filter_parts * channel_parts, 1, [&](int64_t index, int64_t /*end*/) {
      const int64_t channel = index % channel_parts * task_channels_;
      const int64_t filter = index / channel_parts % filter_parts * task_filters_;
      const int64_t group = index / channel_parts / filter_parts % groups_;
      const Task task = {index / channel_parts / filter_parts / groups_,
                         channel,
                         {input_, group * channels_ + channel, std::min(task_channels_, channels_ - channel)},
                         {of_out_, group * filters_ + filter, std::min(task_filters_, filters_ - filter)}};
      if (!Run(task, ScratchPieces::Of([&](ScratchPieces& pieces) { return TakeScratch(pieces); })))
        is_finite = false;
    });
    return is_finite;
  }

 private:
  struct Task {
    int64_t share;
    int64_t channel;  // within its group
    Channels inputs;
    Channels gradients;
  };

  struct Scratch {
    Panels pixels;  // of the inputs, of the gradients, and at last the taps
    Points left;
    Points right;
    Points sums;
    int32_t* starts;
  };

  int64_t PointCount() const { return is_winograd_ ? kWinogradPoints : taps_; }

  Scratch TakeScratch(ScratchPieces& pieces) const {
    const Pixels largest = blocks_.Outputs(0);
    const int64_t tiles = blocks_.TilesOf(largest);
    const int64_t rows = std::max({blocks_.MostInputs(), largest.Count(), task_channels_ * taps_}) + 1;
    return {pieces.TakeRows(rows, is_winograd_ ? kMaxPanelCols : task_channels_),
            pieces.TakePointsInRows(PointCount(), tiles, task_channels_ + kFloatsPerLine),
            pieces.TakePointsInPanels(is_winograd_ ? kWinogradPoints : 1, tiles + 1, task_filters_),
            pieces.TakePointsInRows(is_winograd_ ? kWinogradPoints : 1,
                                    task_channels_ * (is_winograd_ ? 1 : taps_),
                                    task_filters_ + kFloatsPerLine * !is_winograd_),
            pieces.Take<int32_t>(std::max(tiles * PointCount(), task_channels_ * taps_))};
  }

  bool Run(const Task& task, const Scratch& scratch) const {
    const int64_t shares = shares_.layout.shape[0];
    const int64_t begin = task.share * blocks_.Count() / shares;
    const int64_t end = (task.share + 1) * blocks_.Count() / shares;
    if (begin == end)
      std::fill_n(scratch.sums.first.data, (is_winograd_ ? kWinogradPoints : 1) * scratch.sums.stride, 0.0F);
    for (int64_t block = begin; block < end; ++block)
      AddBlock(task, blocks_.Outputs(block), block > begin, scratch);
    const int64_t terms = task.inputs.count * taps_;
    const Panels& rows = is_winograd_ ? scratch.pixels : scratch.sums.first;
    if (is_winograd_) {
      for (int64_t term = 0; term < terms; ++term)
        scratch.starts[term] = static_cast<int32_t>(term * rows.row_stride);
      if (!kernels_.restore_taps({rows.data, scratch.starts, task.inputs.count, task.gradients.count},
                                 scratch.sums))
        return false;
    }
    Matrix to = Matrix::Of(shares_);
    to.data += BatchOffset(shares_, 1, task.share);
    ActiveKernels().plane_copies[DType::kFloat32](to.From(task.gradients.first, task.channel * taps_),
                                                  FloatMatrix(rows.data, rows.row_stride).Transposed(),
                                                  task.gradients.count, terms);
    return true;
  }

  void AddBlock(const Task& task, const Pixels& outputs, bool adds, const Scratch& scratch) const {
    const int64_t tiles = blocks_.TilesOf(outputs);
    const auto& [left, left_stride] = scratch.left;
    const auto& [right, right_stride] = scratch.right;
    const auto& [sums, sums_stride] = scratch.sums;
    GatherPixels(scratch.pixels, task.inputs, blocks_.InputsOf(outputs), rounding_);
    blocks_.ListInputs(scratch.starts, outputs, scratch.pixels.row_stride);
    const Runs inputs = {scratch.pixels.data, scratch.starts, tiles, task.inputs.count};
    is_winograd_ ? kernels_.transform_inputs(scratch.left, inputs)
                 : kernels_.copy(scratch.left, inputs, taps_);
    GatherPixels(is_winograd_ ? scratch.pixels : right, task.gradients, outputs, rounding_);
    if (is_winograd_) {
      blocks_.ListOutputs(scratch.starts, outputs, scratch.pixels.row_stride);
      kernels_.transform_gradients(scratch.right,
                                   {scratch.pixels.data, scratch.starts, tiles, task.gradients.count});
    }
    for (int64_t point = 0; point < PointCount(); ++point) {
      // The taps of a channel get neighbouring rows, as they have in the result.
      const Panels own = is_winograd_
                             ? Panels{sums.data + point * sums_stride, sums.row_stride, 0}
                             : Panels{sums.data + point * sums.row_stride, taps_ * sums.row_stride, 0};
      MultiplyPanels({left.data + point * left_stride, 1, left.row_stride,
                      right.data + (is_winograd_ ? point * right_stride : 0), task.inputs.count,
                      task.gradients.count, tiles},
                     right.panel_stride, own, adds ? own : Panels{});
    }
  }

  const TileKernels& kernels_ = ActiveTileKernels();
  const View& shares_;
  const View& of_out_;
  const View& input_;
  const Rounding rounding_;
  const bool is_winograd_;
  const int64_t groups_;
  const int64_t taps_;
  const TileBlocks blocks_;
  const int64_t filters_ = of_out_.layout.shape[1] / groups_;  // of a group
  const int64_t channels_ = input_.layout.shape[1] / groups_;
  int64_t task_channels_ = std::clamp(RoundDown(kGradientTerms / taps_, kMaxLanes), kMaxLanes, int64_t{256});
  const int64_t task_filters_ = (is_winograd_ ? 1 : 2) * kMaxPanelCols;
};

}  // namespace

bool TryFilterGradientInTiles(const View& shares, const View& of_out, const View& input, const Window& window,
                              const ConvolutionOptions& options) {
  const int64_t channels = std::min(input.layout.shape[1], of_out.layout.shape[1]) / options.groups;
  if (!HasTiles(window) || channels < kFewestGradientChannels) return false;
  const bool is_winograd = options.allows_winograd && SuitsWinograd(window);
  return TiledFilterGradient(shares, of_out, input, options.groups, window, options.rounding, is_winograd)
      .Execute();
}

}  // namespace foothill::compute
