// Gathers the patches of a convolution straight into the GEMM's panels, or filters one channel directly.
// Where a tap falls inside the image is worked out once for a line of outputs, and then holds for every
// channel.
#include <algorithm>

#include "compute/conv/patch_kernels.h"
#include "compute/gemm/gemm_parts_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// The rows of a block that belong to one tap.
struct TapRows {
  float* first;
  int64_t panel_stride;
  int64_t channels;
  int64_t stride;  // floats from one channel's row to the next

  // Calls visit(address in the first row, columns done, count) for each panel that the columns touch.
  template <class Visit>
  HWY_INLINE void ForEachPiece(uint64_t col, int64_t count, const Visit& visit) const {
    for (int64_t done = 0, piece = 0; done < count; done += piece, col += piece) {
      piece = std::min<int64_t>(count - done, kPanelCols - col % kPanelCols);
      visit(first + col / kPanelCols * panel_stride + col % kPanelCols, done, piece);
    }
  }
};

// Fills `count` columns of each row, which is at least a vector, with read(d, channel, column). The last
// vector overlaps the one before it.
template <class D, class Read>
HWY_INLINE void FillWith(D d, const TapRows& rows, float* to, int64_t count, const Read& read) {
  const int64_t last = count - static_cast<int64_t>(hn::MaxLanes(d));
  for (int64_t channel = 0; channel < rows.channels; ++channel, to += rows.stride) {
    for (int64_t col = 0; col < last; col += hn::MaxLanes(d)) hn::StoreU(read(d, channel, col), d, to + col);
    hn::StoreU(read(d, channel, last), d, to + last);
  }
}

template <class Read>
HWY_INLINE void Fill(const TapRows& rows, float* to, int64_t count, const Read& read) {
  if (count >= kFloatLanes) return FillWith(Floats(), rows, to, count, read);
  if constexpr (kFloatLanes > 8) {
    if (count >= 8) return FillWith(hn::CappedTag<float, 8>(), rows, to, count, read);
  }
  if (count >= 4) return FillWith(hn::CappedTag<float, 4>(), rows, to, count, read);
  FillWith(OneFloat(), rows, to, count, read);
}

void FillZeros(const TapRows rows, int64_t col, int64_t count) {
  rows.ForEachPiece(col, count, [&](float* to, int64_t /*done*/, int64_t piece) HWY_ATTR {
    Fill(rows, to, piece,
         [](auto d, int64_t /*channel*/, int64_t /*index*/) HWY_ATTR { return hn::Zero(d); });
  });
}

// Reads nothing past the last element that it returns.
template <class Reader, class D>
HWY_INLINE hn::Vec<D> ReadEverySecond(D d, const std::byte* from) {
  const auto lower = Reader::Read(d, from);
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > 1) {
    const auto upper = Reader::Read(d, from + (hn::MaxLanes(d) - 1) * Reader::kSize);
    return hn::ConcatEven(d, hn::Reverse2(d, upper), lower);
  }
#endif
  return lower;
}

// Source has a row for each channel.
template <class Reader>
struct CopyRun {
  static void Run(const TapRows rows, int64_t col, int64_t count, const Plane source) {
    rows.ForEachPiece(col, count, [&](float* to, int64_t done, int64_t piece) HWY_ATTR {
      const std::byte* from = source.At(0, done);
      if (source.col_stride == Reader::kSize) {
        Fill(rows, to, piece, [&](auto d, int64_t channel, int64_t index) HWY_ATTR {
          return Reader::Read(d, from + channel * source.row_stride + index * Reader::kSize);
        });
      } else if (source.col_stride == 2 * Reader::kSize) {
        Fill(rows, to, piece, [&](auto d, int64_t channel, int64_t index) HWY_ATTR {
          return ReadEverySecond<Reader>(d, from + channel * source.row_stride + index * 2 * Reader::kSize);
        });
      } else {
        FillWith(OneFloat(), rows, to, piece, [&](auto d, int64_t channel, int64_t index) HWY_ATTR {
          return Reader::Read(d, from + channel * source.row_stride + index * source.col_stride);
        });
      }
    });
  }
};

using Position = std::array<int64_t, kSpatialAxes>;

// `image` is the first channel of these rows, and `output` the position of their first column.
void PackTap(const TapRows& rows, const Patches& patches, std::byte* image, const Position& tap,
             Position output, int64_t cols) {
  const auto& [deep, high, wide] = patches.axes;
  const int64_t first_x = wide.origin + tap[2] * wide.tap_step;
  // The outputs of a line for which this tap is inside the image.
  const int64_t inside_begin = CeilDiv(std::max<int64_t>(-first_x, 0), wide.step);
  const int64_t inside_end = CeilDiv(std::max<int64_t>(wide.inputs - first_x, 0), wide.step);
  const int64_t step_bytes = std::min(wide.step, wide.inputs) * wide.byte_stride;
  int64_t filled = 0;
  for (int64_t col = 0; col < cols;) {
    const int64_t line_end = std::min(wide.outputs, output[2] + cols - col);
    const int64_t z = deep.origin + output[0] * deep.step + tap[0] * deep.tap_step;
    const int64_t y = high.origin + output[1] * high.step + tap[1] * high.tap_step;
    const int64_t begin = std::max(output[2], inside_begin);
    const int64_t count = std::min(line_end, inside_end) - begin;
    if (count > 0 && z >= 0 && z < deep.inputs && y >= 0 && y < high.inputs) {
      const int64_t start = col + begin - output[2];
      if (start > filled) FillZeros(rows, filled, start - filled);
      std::byte* from = image + z * deep.byte_stride + y * high.byte_stride +
                        (first_x + begin * wide.step) * wide.byte_stride;
      WithFactorReader<CopyRun>(patches.dtype, patches.rounding, rows, start, count,
                                Plane{from, patches.channel_stride, step_bytes});
      filled = start + count;
    }
    col += line_end - output[2];
    output =
        output[1] + 1 < high.outputs ? Position{output[0], output[1] + 1, 0} : Position{output[0] + 1, 0, 0};
  }
  FillZeros(rows, filled, RoundUp(cols, kFloatLanes) - filled);
}

void PackPatches(const Panels& to, const Patches& patches, const Submatrix& block) {
  const auto& [deep, high, wide] = patches.axes;
  const int64_t taps = deep.taps * high.taps * wide.taps;
  const Position output = {block.col / wide.outputs / high.outputs, block.col / wide.outputs % high.outputs,
                           block.col % wide.outputs};
  for (int64_t row = 0; row < std::min(taps, block.rows); ++row) {
    const int64_t channel = (block.row + row) / taps;
    const int64_t tap = (block.row + row) % taps;
    PackTap({to.data + row * to.row_stride, to.panel_stride, CeilDiv(block.rows - row, taps),
             std::min(taps, block.rows) * to.row_stride},
            patches, patches.data + channel * patches.channel_stride,
            {tap / wide.taps / high.taps, tap / wide.taps % high.taps, tap % wide.taps}, output, block.cols);
  }
}

// Several lines at once share each weight, and hide the latency of adding.
template <int64_t kLines, int64_t kStep>
void FilterLines(const FilteredBand band, int64_t first_line) {
  const Floats d;
  for (int64_t col = 0; col < band.cols; col += kFloatLanes) {
    const float* corner = band.image + first_line * band.line_stride + col * kStep;
    FloatVec sums[kLines];
#pragma GCC unroll 4
    for (FloatVec& sum : sums) sum = hn::Zero(d);
    for (int64_t tap = 0; tap < band.taps; ++tap) {
      const FloatVec weight = hn::Set(d, band.weights[tap]);
#pragma GCC unroll 4
      for (int64_t line = 0; line < kLines; ++line) {
        const float* from = corner + band.offsets[tap] + line * band.line_stride;
        const FloatVec values =
            kStep == 1 ? hn::LoadU(d, from)
                       : ReadEverySecond<FactorReader<float>>(d, reinterpret_cast<const std::byte*>(from));
        sums[line] = hn::MulAdd(weight, values, sums[line]);
      }
    }
#pragma GCC unroll 4
    for (int64_t line = 0; line < kLines; ++line)
      hn::StoreU(sums[line], d, band.sums + (first_line + line) * band.sums_stride + col);
  }
}

void Filter(const FilteredBand& band) {
  int64_t line = 0;
  // The last four may overlap those before them, which is quicker than two on their own.
  for (; band.lines >= 4 && line + 2 <= band.lines; line += 4)
    (band.step == 1 ? FilterLines<4, 1> : FilterLines<4, 2>)(band, std::min(line, band.lines - 4));
  for (; line < band.lines; ++line) (band.step == 1 ? FilterLines<1, 1> : FilterLines<1, 2>)(band, line);
}

}  // namespace

constinit const PatchKernels kPatchKernels = {&PackPatches, &Filter};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();
