// A band of the input is copied with its padding, and its lines are then taken as one long line. Each row of
// the matrix of patches is a stretch of that copy, so the GEMM's tiles can gather it as they multiply. The
// price is some sums between the lines, which are thrown away.
//
// A "plane" is one input channel at one tap of the depth axis. With a stride, its copy is split into
// "phases", each of the inputs that are whole strides apart, so that neighbouring outputs still read
// neighbours.
#include "compute/conv/direct_convolution.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/core/kernels.h"

namespace foothill::compute {
namespace {

// Terms that are multiplied at a time.
constexpr int64_t kMaxBlockDepth = 320;
// A task's sums, filters and input stay in the second-level cache. A band has twice kBandFloats if its sums
// allow, since every band copies its halo and reads the filters again.
constexpr int64_t kBandFloats = 512;
constexpr int64_t kTaskSums = 128 * kKiB;
constexpr int64_t kMaxTaskFilters = RoundUp(kTaskSums / kBandFloats, kTileRows);
// These bound the scratch.
constexpr int64_t kMaxStep = 4;
constexpr int64_t kMaxPitch = 4 * kKiB;
constexpr int64_t kMaxPaddedFloats = 256 * kKiB;
// Multiply-adds; fewer are not worth handing to another thread.
constexpr int64_t kSmallestDirectTask = 128 * kKiB;

// How much further than its outputs a phase is read.
int64_t Halo(const TapAxis& axis) { return Span(axis) / axis.step; }

int64_t Phases(const TapAxis& axis) { return std::min(axis.step, Span(axis) + 1); }

// From one padded line to the next. With no stride, the zeros that end a line also start the one after it.
int64_t Pitch(const TapAxis& axis) {
  const int64_t reach = axis.outputs + Halo(axis);
  const int64_t shared = axis.step > 1 ? 0 : std::min(-Lowest(axis), Lowest(axis) + reach - axis.inputs);
  return reach - std::clamp<int64_t>(shared, 0, Halo(axis));
}

// The part of a phase that is not padding, for `outputs` outputs from `first_output` on.
struct Stretch {
  Stretch(const TapAxis& axis, int64_t phase, int64_t first_output, int64_t outputs) {
    const int64_t lowest = Lowest(axis) + phase + first_output * axis.step;
    skipped = CeilDiv(std::max<int64_t>(-lowest, 0), axis.step);
    first_input = lowest + skipped * axis.step;
    count = std::min(outputs + Halo(axis) - skipped,
                     CeilDiv(std::max<int64_t>(axis.inputs - first_input, 0), axis.step));
  }

  int64_t skipped;
  int64_t first_input;
  int64_t count;
};

class DirectConvolution {
 public:
  DirectConvolution(const View& out, const View& input, const View& filters, const View* bias,
                    const Window& window, Rounding rounding)
      : out_(out),
        input_(input),
        filters_(filters),
        bias_(bias),
        deep_(window[0]),
        high_(window[1]),
        wide_(window[2]),
        rounding_(rounding) {}

  bool Suits() const {
    if (taps_ > kMaxBlockDepth || std::max(high_.step, wide_.step) > kMaxStep) return false;
    if (taps_ < 2 * Phases(high_) * Phases(wide_)) return false;  // it would copy about as much as patches do
    if (pitch_ > kMaxPitch || Halo(high_) > kMaxPaddedFloats) return false;
    // Gathering a column of patches costs about as much as multiplying it by this many filters.
    const int64_t gathering = 3 * gemm_.lanes / 2;
    const int64_t affordable_waste = gathering * wide_.outputs / std::max(group_filters_, gathering);
    return pitch_ - wide_.outputs <= affordable_waste &&
           PlaneFloats(MostLines()) * block_planes_ <= kMaxPaddedFloats;
  }

  void Execute() {
    ChooseTaskShape();
    for (int64_t term = 0; term < block_planes_ * taps_; ++term) {
      const int64_t y = high_.origin + term % taps_ / wide_.taps * high_.tap_step - Lowest(high_);
      const int64_t x = wide_.origin + term % wide_.taps * wide_.tap_step - Lowest(wide_);
      const int64_t phase = y % high_.step * Phases(wide_) + x % wide_.step;
      offsets_[term] =
          static_cast<int32_t>(term / taps_ * PlaneFloats(task_lines_) + phase * PhaseFloats(task_lines_) +
                               y / high_.step * pitch_ + x / wide_.step);
    }
    const int64_t bands = CeilDiv(high_.outputs, task_lines_);
    const int64_t parts = CeilDiv(group_filters_, task_filters_);
    const int64_t grain =
        CeilDiv(kSmallestDirectTask / (task_filters_ * task_lines_ * pitch_) + 1, planes_ * taps_);
    ParallelFor(Slices() * bands * parts, grain, [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) {
        const int64_t slice = index / parts / bands;
        const int64_t line = index / parts % bands * task_lines_;
        const int64_t filter = index % parts * task_filters_;
        Run({.image = slice / deep_.outputs / groups_,
             .group = slice / deep_.outputs % groups_,
             .z = slice % deep_.outputs,
             .line = line,
             .lines = std::min(task_lines_, high_.outputs - line),
             .filter = filter,
             .filters = std::min(task_filters_, group_filters_ - filter)});
      }
    });
  }

 private:
  // Some lines of the output, for some filters of one group.
  struct Task {
    int64_t image;
    int64_t group;
    int64_t z;
    int64_t line;
    int64_t lines;
    int64_t filter;
    int64_t filters;
  };

  int64_t Slices() const { return out_.layout.shape[0] * groups_ * deep_.outputs; }
  int64_t MostLines() const {
    const int64_t floats = std::clamp(kTaskSums / group_filters_, kBandFloats, 2 * kBandFloats);
    return std::min(CeilDiv(floats, pitch_), high_.outputs);
  }

  // With room for whole vectors at the end.
  int64_t PhaseFloats(int64_t lines) const {
    return PaddedStride((lines + Halo(high_)) * pitch_ + Halo(wide_) + kMaxLanes);
  }
  int64_t PlaneFloats(int64_t lines) const { return Phases(high_) * Phases(wide_) * PhaseFloats(lines); }

  // The order of a sum does not depend on this.
  void ChooseTaskShape() {
    int64_t bands = CeilDiv(high_.outputs, MostLines());
    int64_t parts = CeilDiv(group_filters_, kMaxTaskFilters);
    const int64_t threads = ParallelWidth();
    const auto is_balanced = [&] {
      const int64_t tasks = Slices() * bands * parts;
      return 16 * (RoundUp(tasks, threads) - tasks) <= tasks;
    };
    while (!is_balanced()) {
      if (high_.outputs / (bands + 1) * pitch_ >= kBandFloats / 2) {
        ++bands;
      } else if (group_filters_ / (parts + 1) >= 2 * kTileRows) {
        ++parts;
      } else {
        break;
      }
    }
    task_lines_ = CeilDiv(high_.outputs, bands);
    task_filters_ = RoundUp(CeilDiv(group_filters_, parts), kTileRows);
  }

  void Run(const Task& task) const {
    const int64_t cols = RoundUp((task.lines - 1) * pitch_ + wide_.outputs, gemm_.lanes);
    const int64_t sums_stride = PaddedStride(cols);
    const int64_t weights_stride = PaddedStride(block_planes_ * taps_);
    const int64_t plane_floats = PlaneFloats(task_lines_);
    const int64_t panels_floats = block_planes_ * taps_ * kMaxPanelCols;
    auto* panels = reinterpret_cast<float*>(ThreadScratch(
        (panels_floats + block_planes_ * plane_floats + task.filters * (weights_stride + sums_stride)) *
        kFloatSize));
    float* padded = panels + panels_floats;
    float* weights = padded + block_planes_ * plane_floats;
    float* sums = weights + task.filters * weights_stride;
    const Matrix all_sums = FloatMatrix(sums, sums_stride);
    Matrix filters = Matrix::Of(filters_);
    filters.data += BatchOffset(filters_, 1, task.group);
    std::fill_n(padded, block_planes_ * plane_floats, 0.0F);
    for (int64_t first = 0; first < planes_; first += block_planes_) {
      const int64_t planes = std::min(block_planes_, planes_ - first);
      for (int64_t plane = 0; plane < planes; ++plane)
        CopyPlane(padded + plane * plane_floats, task, first + plane);
      const Matrix block = filters.From(task.filter, first * taps_);
      const int64_t depth = planes * taps_;
      BlockProduct product = {weights,
                              weights_stride,
                              {panels, gemm_.panel_cols, depth * gemm_.panel_cols},
                              task.filters,
                              cols,
                              depth,
                              {},
                              {padded, offsets_.data()}};
      if (rounding_ == Rounding::kNone && block.IsPlainFloat()) {
        product.a = reinterpret_cast<const float*>(block.data);
        product.a_row_stride = block.row_stride / kFloatSize;
      } else {
        gemm_.pack({weights, weights_stride, gemm_.panel_cols}, block, rounding_, task.filters, depth);
      }
      if (block.HasDenseRows())
        product.next_a = {block.At(0, depth), block.row_stride, depth * block.col_stride};
      const Lookahead output = first + planes == planes_ ? OutputOf(task) : Lookahead{};
      MultiplyByPanels(product, {1, 1, first > 0 ? all_sums : Matrix{}, all_sums}, output);
    }
    for (int64_t filter = 0; filter < task.filters; ++filter)
      Store(sums + filter * sums_stride, task, filter);
  }

  // A row for each filter; nothing if there are gaps in them.
  Lookahead OutputOf(const Task& task) const {
    const Matrix image = ImageOf(out_, task.image, task.group * group_filters_ + task.filter, task.z);
    const int64_t size = SizeOf(out_.dtype);
    if (!image.HasDenseRows() || image.row_stride != wide_.outputs * size) return {};
    return {image.At(task.line, 0), out_.layout.strides[1] * size, task.lines * image.row_stride};
  }

  // All filters pass over a few columns before the next are read. Meanwhile `output`, if given, is fetched
  // at the same pace.
  void MultiplyByPanels(BlockProduct product, const Epilogue& epilogue, const Lookahead& output) const {
    for (int64_t col = 0, cols = product.cols; col < cols; col += product.cols) {
      // A narrow tile has too few sums to hide the latency, so the last two share what is left.
      const int64_t left = cols - col;
      product.cols = left <= kMaxPanelCols                   ? left
                     : left <= kMaxPanelCols + 2 * kMaxLanes ? 3 * kMaxLanes
                                                             : kMaxPanelCols;
      if (output.data != nullptr) {
        product.next_a = {output.data + output.row_bytes * col / cols, output.row_stride,
                          output.row_bytes * product.cols / cols};
      }
      gemm_.multiply_block(product, epilogue.From(0, col));
      product.unpacked_b.data += product.cols;
      product.next_a = {};
    }
  }

  static Matrix ImageOf(const View& view, int64_t image, int64_t channel, int64_t z) {
    const auto& strides = view.layout.strides;
    Matrix matrix = Matrix::Of(view);
    matrix.data += (image * strides[0] + channel * strides[1] + z * strides[2]) * SizeOf(view.dtype);
    return matrix;
  }

  // The padding is the same for every plane of a task, and is zero already.
  void CopyPlane(float* padded, const Task& task, int64_t plane) const {
    const int64_t z = deep_.origin + task.z * deep_.step + plane % deep_.taps * deep_.tap_step;
    if (z < 0 || z >= deep_.inputs) {
      std::fill_n(padded, PlaneFloats(task_lines_), 0.0F);
      return;
    }
    const Matrix image = ImageOf(input_, task.image, (task.group * planes_ + plane) / deep_.taps, z);
    for (int64_t y = 0; y < Phases(high_); ++y) {
      for (int64_t x = 0; x < Phases(wide_); ++x, padded += PhaseFloats(task_lines_))
        CopyPhase(padded, image, {high_, y, task.line, task.lines}, {wide_, x, 0, wide_.outputs});
    }
  }

  void CopyPhase(float* padded, const Matrix& image, const Stretch& lines, const Stretch& line) const {
    const int64_t rows = lines.count;
    const int64_t cols = line.count;
    if (rows <= 0 || cols <= 0) return;
    Matrix from = image.From(lines.first_input, line.first_input);
    from.row_stride *= high_.step;
    from.col_stride *= wide_.step;
    float* to = padded + lines.skipped * pitch_ + line.skipped;
    if (!from.HasDenseRows() && from.dtype == DType::kFloat32 && rounding_ == Rounding::kNone)
      return ActiveKernels().plane_copies[from.dtype](FloatMatrix(to, pitch_), from, rows, cols);
    // Packing ends a row with zeros that may reach into the next, and only dense rows are packed in order.
    const int64_t at_once = from.HasDenseRows() ? rows : 1;
    for (int64_t row = 0; row < rows; row += at_once)
      gemm_.pack({to + row * pitch_, pitch_, gemm_.panel_cols}, from.From(row, 0), rounding_, at_once, cols);
  }

  void Store(const float* sums, const Task& task, int64_t filter) const {
    const int64_t channel = task.group * group_filters_ + task.filter + filter;
    Epilogue epilogue = {1, 1, {}, ImageOf(out_, task.image, channel, task.z).From(task.line, 0)};
    if (bias_ != nullptr)
      epilogue.addend = {{bias_->data + BatchOffset(*bias_, 1, channel), 0, 0}, bias_->dtype};
    gemm_.finish(sums, pitch_, task.lines, wide_.outputs, epilogue);
  }

  const View& out_;
  const View& input_;
  const View& filters_;
  const View* bias_;
  const TapAxis& deep_;
  const TapAxis& high_;
  const TapAxis& wide_;
  const Rounding rounding_;
  const GemmKernels& gemm_ = ActiveKernels().gemm;
  const int64_t groups_ = filters_.layout.shape[0];
  const int64_t group_filters_ = filters_.layout.shape[1];
  const int64_t taps_ = high_.taps * wide_.taps;  // of a plane
  const int64_t planes_ = filters_.layout.shape[2] / taps_;
  const int64_t block_planes_ =
      CeilDiv(planes_, CeilDiv(planes_, std::max<int64_t>(kMaxBlockDepth / taps_, 1)));
  const int64_t pitch_ = Pitch(wide_);
  int64_t task_lines_ = 0;
  int64_t task_filters_ = 0;
  std::array<int32_t, kMaxBlockDepth> offsets_{};  // in the padded copy, of each term of a block
};

}  // namespace

bool TryCorrelateDirectly(const View& out, const View& input, const View& filters, const View* bias,
                          const Window& window, Rounding rounding) {
  DirectConvolution convolution(out, input, filters, bias, window, rounding);
  if (!convolution.Suits()) return false;
  convolution.Execute();
  return true;
}

}  // namespace foothill::compute
