// A convolution is the product of the filters with the matrix of patches, of which the GEMM asks for a block
// at a time. In a transposed one, the outputs whose positions are equal modulo the stride use the same taps,
// so each such phase is an ordinary convolution, and nothing is spent on the gaps between the inputs.
#include "compute/conv/convolution.h"

#include <algorithm>
#include <numeric>

#include "base/system/buffer.h"
#include "compute/conv/depthwise.h"
#include "compute/conv/direct_convolution.h"
#include "compute/conv/patch_kernels.h"
#include "compute/conv/tiled_convolution.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

constexpr int kFirstSpatialAxis = 2;

// The last axes, as far as they can be walked as one.
struct JoinedAxes {
  int first;
  int64_t extent = 1;
  int64_t stride = 0;

  JoinedAxes(const Layout& layout, int lowest) : first(layout.shape.rank) {
    for (; first > lowest; --first) {
      if (layout.shape[first - 1] == 1) continue;
      if (extent == 1) stride = layout.strides[first - 1];
      if (layout.strides[first - 1] != extent * stride) break;
      extent *= layout.shape[first - 1];
    }
  }
};

// `filters` is [group, output channel, input channel, taps...].
void Correlate(const View& out, const View& input, View filters, const View* bias, const Window& window,
               const ConvolutionOptions& options) {
  const Rounding rounding = options.rounding;
  const bool has_terms = !filters.layout.shape.IsEmpty();
  if (has_terms && TryCorrelateDepthwise(out, input, filters, bias, window, rounding)) return;
  if (has_terms && TryCorrelateInTiles(out, input, filters, bias, window, options)) return;
  Buffer dense_filters;
  if (has_terms && JoinedAxes(filters.layout, 2).first > 2) {
    dense_filters = AllocateBuffer(filters.layout.shape.ElementCount() * SizeOf(filters.dtype));
    const View copy = {dense_filters.get(), filters.dtype, Layout::Dense(filters.layout.shape)};
    Copy(copy, filters);
    filters = copy;
  }
  const int64_t groups = filters.layout.shape[0];
  const int64_t rows = filters.layout.shape[1];
  const int64_t channels = filters.layout.shape[2];
  const JoinedAxes terms(has_terms ? filters.layout : Layout{Shape::Of({0, 0, 0})}, 2);
  const View filter_rows = {filters.data,
                            filters.dtype,
                            {Shape::Of({groups, rows, terms.extent}),
                             {filters.layout.strides[0], filters.layout.strides[1], terms.stride}}};
  if (has_terms && TryCorrelateDirectly(out, input, filter_rows, bias, window, rounding)) return;
  // Spatial axes of `out` that do not merge with the last become batch axes, after the image and the group.
  const JoinedAxes positions(out.layout, kFirstSpatialAxis);
  const Shape& shape = out.layout.shape;
  const auto& strides = out.layout.strides;
  const int64_t planes = positions.first > 2 ? shape[2] : 1;
  const int64_t lines = positions.first > 3 ? shape[3] : 1;
  const auto matrices = [&](const View& view, int64_t height, int64_t width,
                            std::array<int64_t, kMaxRank> steps) {
    Layout layout = {Shape::Of({shape[0], groups, planes, lines, height, width}), steps};
    for (int axis = 0; axis < layout.shape.rank; ++axis) {
      if (layout.shape[axis] == 1) layout.strides[axis] = 0;
    }
    return View{view.data, view.dtype, layout};
  };
  const View product =
      matrices(out, rows, positions.extent,
               {strides[0], rows * strides[1], strides[2], strides[3], strides[1], positions.stride});
  const View left = matrices(filters, rows, terms.extent,
                             {0, filters.layout.strides[0], 0, 0, filters.layout.strides[1], terms.stride});
  const int64_t bias_stride = bias != nullptr ? bias->layout.strides[0] : 0;
  const View biases = matrices(bias != nullptr ? *bias : View{}, rows, positions.extent,
                               {0, rows * bias_stride, 0, 0, bias_stride, 0});
  const View* addend = bias != nullptr ? &biases : nullptr;
  const GemmOptions with_bias = {.beta = 1, .rounding = rounding};

  const auto& input_strides = input.layout.strides;
  const JoinedAxes pixels(input.layout, kFirstSpatialAxis);
  if (std::ranges::all_of(window, IsPointwise) && planes * lines == 1 && pixels.first == kFirstSpatialAxis) {
    const View right =
        matrices(input, channels, pixels.extent,
                 {input_strides[0], channels * input_strides[1], 0, 0, input_strides[1], pixels.stride});
    return Gemm(product, left, right, addend, with_bias);
  }
  const int64_t size = SizeOf(input.dtype);
  const auto pack = [&](const Panels& to, Submatrix block) {
    const int64_t image = block.batch / (planes * lines);
    block.col += block.batch % (planes * lines) * positions.extent;
    const int64_t offset = image / groups * input_strides[0] + image % groups * channels * input_strides[1];
    ActivePatchKernels().pack(
        to, {input.data + offset * size, input.dtype, rounding, input_strides[1] * size, window}, block);
  };
  Gemm(product, left, pack, addend, with_bias);
}

// Keeps `count` elements of an axis: first, first + step and so on.
void Subsample(View& view, int axis, int64_t first, int64_t step, int64_t count) {
  int64_t& stride = view.layout.strides[axis];
  if (count > 0) view.data += first * stride * SizeOf(view.dtype);
  stride = count > 1 ? stride * step : 0;
  view.layout.shape.dims[axis] = count;
}

// Splits the axes from `axis` on into phases.
void CorrelatePhases(const View& out, const View& input, const View& filters, const View* bias, Window window,
                     const ConvolutionOptions& options, int axis) {
  if (axis == kSpatialAxes) return Correlate(out, input, filters, bias, window, options);
  const TapAxis whole = window[axis];
  const int64_t stride = options.stride[axis];
  const int64_t dilation = options.dilation[axis];
  const int64_t period = stride / std::gcd(stride, dilation);  // of the taps
  for (int64_t phase = 0; phase < std::min(stride, whole.outputs); ++phase) {
    // Output o gets tap t of input i where o + padding = i * stride + t * dilation.
    const int64_t position = phase + options.padding[axis];
    const int64_t candidates = std::min(period, whole.taps);
    int64_t first_tap = 0;
    while (first_tap < candidates && (position - first_tap * dilation) % stride != 0) ++first_tap;
    TapAxis& part = window[axis];
    part.outputs = CeilDiv(whole.outputs - phase, stride);
    part.taps = first_tap < candidates ? CeilDiv(whole.taps - first_tap, period) : 0;
    part.origin = (position - first_tap * dilation) / stride;
    part.step = 1;
    part.tap_step = -(period * dilation / stride);
    View outputs = out;
    View taps = filters;
    Subsample(outputs, kFirstSpatialAxis + axis, phase, stride, part.outputs);
    Subsample(taps, kFirstSpatialAxis + 1 + axis, first_tap, period, part.taps);
    CorrelatePhases(outputs, input, taps, bias, window, options, axis + 1);
  }
}

}  // namespace

Window WindowOf(const View& out, const View& input, const Shape& weight, const ConvolutionOptions& options) {
  Window window;
  for (int axis = 0; axis < kSpatialAxes; ++axis) {
    const int at = kFirstSpatialAxis + axis;
    window[axis] = {input.layout.shape[at],
                    out.layout.shape[at],
                    weight[at],
                    -options.padding[axis],
                    options.stride[axis],
                    options.dilation[axis],
                    input.layout.strides[at] * SizeOf(input.dtype)};
  }
  return window;
}

void Convolve(const View& out, const View& input, const View& weight, const View* bias,
              const ConvolutionOptions& options) {
  const Shape& shape = weight.layout.shape;
  const auto& strides = weight.layout.strides;
  const Window window = WindowOf(out, input, shape, options);
  const int64_t per_group = shape[0] / options.groups;
  View filters = {weight.data,
                  weight.dtype,
                  {Shape::Of({options.groups, per_group, shape[1], shape[2], shape[3], shape[4]}),
                   {options.groups > 1 ? per_group * strides[0] : 0, per_group > 1 ? strides[0] : 0,
                    strides[1], strides[2], strides[3], strides[4]}}};
  if (!options.transposed) return Correlate(out, input, filters, bias, window, options);
  std::swap(filters.layout.shape.dims[1], filters.layout.shape.dims[2]);
  std::swap(filters.layout.strides[1], filters.layout.strides[2]);
  CorrelatePhases(out, input, filters, bias, window, options, 0);
}

}  // namespace foothill::compute
