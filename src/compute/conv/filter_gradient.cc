// The gradient is the product of the matrix of patches with the transposed gradient of the result, summed
// over all images. A block of that sum takes positions from as many images as it needs, so small images cost
// no more than large ones.
#include "compute/conv/filter_gradient.h"

#include <algorithm>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/conv/patch_kernels.h"
#include "compute/conv/tiled_filter_gradient.h"
#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

// A task's sums, patches and gradients stay in the second-level cache. A term is a channel at one tap.
constexpr int64_t kTaskTerms = 48 * kTileRows;
constexpr int64_t kTaskFilters = 4 * kMaxPanelCols;
constexpr int64_t kBlockPositions = 256;
// A group with no more filters than this would leave most of a vector of them empty.
constexpr int64_t kMaxThinFilters = 4;
constexpr int64_t kWantedFilterTasks = 16;
constexpr int64_t kMinSharePositions = 4 * kBlockPositions;

// How the terms and filters are cut into tiles. Small groups share one, since gathering patches is quick only
// for many channels at once.
struct FilterTiles {
  FilterTiles(const Shape& shape, int64_t group_count)
      : groups(group_count), filters(shape[0] / groups), terms(shape.ElementCount() / shape[0]) {}

  int64_t Count() const { return CeilDiv(groups, tile_groups) * term_tiles * filter_tiles; }

  int64_t groups;
  int64_t filters;  // of a group
  int64_t terms;    // likewise
  int64_t tile_groups = std::clamp<int64_t>(std::min(kTaskTerms / terms, kTaskFilters / filters), 1, groups);
  int64_t tile_terms = CeilDiv(terms, CeilDiv(terms, kTaskTerms));
  int64_t tile_filters =
      std::min(RoundUp(CeilDiv(filters, CeilDiv(filters, kTaskFilters)), kMaxPanelCols), filters);
  int64_t term_tiles = CeilDiv(terms, tile_terms);
  int64_t filter_tiles = CeilDiv(filters, tile_filters);
};

int64_t PositionsOf(const Shape& images) { return images[2] * images[3] * images[4]; }

// As [image, channel, position], if strides can express that.
std::optional<View> AsPlanes(const View& images) {
  const Shape& shape = images.layout.shape;
  const std::optional<Layout> layout =
      images.layout.Reshaped(Shape::Of({shape[0], shape[1], PositionsOf(shape)}));
  return layout ? std::optional(View{images.data, images.dtype, *layout}) : std::nullopt;
}

class FilterGradientSum {
 public:
  FilterGradientSum(const View& shares, const View& of_out, const View& input, const Shape& filters,
                    const Window& window, const ConvolutionOptions& options)
      : shares_(shares),
        of_out_(of_out),
        input_(input),
        rounding_(options.rounding),
        tiles_(filters, options.groups),
        window_(window) {}

  void Execute() const {
    const int64_t shares = shares_.layout.shape[0];
    const int64_t all = of_out_.layout.shape[0] * positions_;
    const int64_t each = CeilDiv(all, shares);
    ParallelFor(tiles_.Count() * shares, 1, [&](int64_t index, int64_t /*end*/) {
      const int64_t share = index % shares;
      const int64_t tile = index / shares;
      const int64_t filter = tile % tiles_.filter_tiles * tiles_.tile_filters;
      const int64_t term = tile / tiles_.filter_tiles % tiles_.term_tiles * tiles_.tile_terms;
      const int64_t group = tile / tiles_.filter_tiles / tiles_.term_tiles * tiles_.tile_groups;
      Run({group, std::min(tiles_.tile_groups, tiles_.groups - group), term,
           std::min(tiles_.tile_terms, tiles_.terms - term), filter,
           std::min(tiles_.tile_filters, tiles_.filters - filter)},
          share, share * each, std::min(all, (share + 1) * each));
    });
  }

 private:
  // With several groups, it has all their terms and filters.
  struct Tile {
    int64_t group;
    int64_t groups;
    int64_t term;
    int64_t terms;
    int64_t filter;
    int64_t filters;
  };

  // The positions are numbered through all images.
  void Run(const Tile& tile, int64_t share, int64_t begin, int64_t end) const {
    const int64_t stride = PaddedStride(kBlockPositions);
    const int64_t terms = tile.groups * tile.terms;
    const int64_t filters = tile.groups * tile.filters;
    // Thin sums are [filter, term], and the others [term, filter].
    const bool is_thin = tiles_.filters <= kMaxThinFilters;
    const int64_t sums_stride = PaddedStride(is_thin ? tile.terms : tile.filters);
    const int64_t group_sums = (is_thin ? tile.filters : tile.terms) * sums_stride;
    const int64_t panel_floats = RoundUp(tile.filters, kMaxPanelCols) * kBlockPositions;
    auto* patches = reinterpret_cast<float*>(
        ThreadScratch(((terms + filters) * stride + panel_floats + tile.groups * group_sums) * kFloatSize));
    float* gradients = patches + terms * stride;
    float* panel_data = gradients + filters * stride;
    float* sums = panel_data + panel_floats;
    std::fill_n(sums, tile.groups * group_sums, 0.0F);
    for (int64_t depth = 0; begin < end; begin += depth) {
      depth = CeilDiv(end - begin, CeilDiv(end - begin, kBlockPositions));
      Gather(tile, {patches, stride, gemm_.panel_cols}, {gradients, stride, gemm_.panel_cols}, begin, depth);
      for (int64_t group = 0; group < tile.groups; ++group) {
        float* own_patches = patches + group * tile.terms * stride;
        float* own_gradients = gradients + group * tile.filters * stride;
        float* own_sums = sums + group * group_sums;
        if (is_thin) {
          gemm_.multiply_thin({own_gradients, stride, FloatMatrix(own_patches, stride).Transposed(),
                               Rounding::kNone, own_sums, sums_stride, tile.filters, tile.terms, depth});
          continue;
        }
        const Panels panels = {panel_data, gemm_.panel_cols, depth * gemm_.panel_cols};
        gemm_.pack(panels, FloatMatrix(own_gradients, stride).Transposed(), Rounding::kNone, depth,
                   tile.filters);
        const Matrix to = FloatMatrix(own_sums, sums_stride);
        gemm_.multiply_block(
            {own_patches, stride, panels, tile.terms, RoundUp(tile.filters, gemm_.lanes), depth, {}},
            {1, 1, to, to});
      }
    }
    Matrix to = Matrix::Of(shares_);
    to.data += BatchOffset(shares_, 1, share);
    for (int64_t group = 0; group < tile.groups; ++group) {
      const Matrix from = FloatMatrix(sums + group * group_sums, sums_stride);
      ActiveKernels().plane_copies[DType::kFloat32](
          to.From((tile.group + group) * tiles_.filters + tile.filter, tile.term),
          is_thin ? from : from.Transposed(), tile.filters, tile.terms);
    }
  }

  // Both get a column for each position. Packing pads a row with zeros, so the pieces go from left to right.
  void Gather(const Tile& tile, Panels patches, Panels gradients, int64_t begin, int64_t count) const {
    const int64_t size = SizeOf(input_.dtype);
    for (int64_t piece = 0; count > 0; begin += piece, count -= piece) {
      const int64_t image = begin / positions_;
      const int64_t position = begin % positions_;
      piece = std::min(count, positions_ - position);
      const auto pack_channels = [&](const Panels& to, const View& planes, int64_t first, int64_t channels) {
        Matrix from = Matrix::Of(planes);
        from.data += BatchOffset(planes, 1, image);
        gemm_.pack(to, from.From(first, position), rounding_, channels, piece);
      };
      const int64_t term = tile.group * tiles_.terms + tile.term;
      if (pointwise_input_) {
        pack_channels(patches, *pointwise_input_, term, tile.groups * tile.terms);
      } else {
        ActivePatchKernels().pack(patches,
                                  {input_.data + BatchOffset(input_, 1, image), input_.dtype, rounding_,
                                   input_.layout.strides[1] * size, window_},
                                  {0, term, tile.groups * tile.terms, position, piece});
      }
      pack_channels(gradients, planes_, tile.group * tiles_.filters + tile.filter,
                    tile.groups * tile.filters);
      patches.data += piece;
      gradients.data += piece;
    }
    // The last piece was padded from its own start, which may not reach the end of a vector.
    for (int64_t row = 0; row < tile.groups * tile.filters; ++row)
      std::fill_n(gradients.data + row * gradients.row_stride, kMaxLanes, 0.0F);
  }

  const GemmKernels& gemm_ = ActiveKernels().gemm;
  const View& shares_;
  const View& of_out_;
  const View& input_;
  Rounding rounding_;
  FilterTiles tiles_;
  Window window_;
  int64_t positions_ = PositionsOf(of_out_.layout.shape);
  View planes_ = AsPlanes(of_out_).value();
  // Where it is the matrix of patches itself.
  std::optional<View> pointwise_input_ =
      std::ranges::all_of(window_, IsPointwise) ? AsPlanes(input_) : std::nullopt;
};

}  // namespace

int64_t FilterGradientShares(const Shape& filters, const Shape& out, int64_t groups) {
  const int64_t wanted = kWantedFilterTasks / FilterTiles(filters, groups).Count();
  const int64_t most = std::min(wanted, out[0] * PositionsOf(out) / kMinSharePositions);
  return std::max<int64_t>(RoundDown(most, 2), 1);
}

void FilterGradient(const View& shares, const View& of_out, const View& input, const Shape& filters,
                    const ConvolutionOptions& options) {
  const Window window = WindowOf(of_out, input, filters, options);
  if (TryFilterGradientInTiles(shares, of_out, input, window, options)) return;
  FilterGradientSum(shares, of_out, input, filters, window, options).Execute();
}

}  // namespace foothill::compute
