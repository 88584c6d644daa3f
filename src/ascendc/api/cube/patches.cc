// libascendcl: the loads from image to columns.
#include <cstring>

#include "ascendc/api/cube/stored_matrix.h"
#include "compute/core/kernels.h"

namespace foothill::abi {

using namespace ascendc;

namespace {

struct PatchAxis {
  PatchAxis(Core& core, const char* name, int64_t image_size, const uint8_t* padding, int64_t tap_count,
            int64_t step, int64_t spacing)
      : size(image_size), before(padding[0]), taps(tap_count), stride(step), dilation(spacing) {
    if (size < 1 || taps < 1 || stride < 1 || stride > 63 || dilation < 1) {
      core.Fault(
          "on the axis {} the image has {} pixels, and the filter {} taps, stride {} and dilation {}; each "
          "must be at least 1, and the stride at most 63",
          name, size, taps, stride, dilation);
    }
    const int64_t room = size + padding[0] + padding[1] - (taps - 1) * dilation - 1;
    if (room < 0) core.Fault("on the axis {} the filter is larger than the padded image", name);
    windows = room / stride + 1;
  }

  // Negative in the padding.
  int64_t PixelOf(int64_t window, int64_t tap) const {
    const int64_t pixel = window * stride + tap * dilation - before;
    return pixel < size ? pixel : -1;
  }

  int64_t size;
  int64_t before;
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  int64_t windows;
};

// The matrix of an image's windows, which has a row for each and a block for each of its taps.
class PatchMatrix {
 public:
  template <class Params>
  PatchMatrix(Core& core, Local src, Type type, const Image& image, const Params& params, int64_t taps_down,
              int64_t taps_across)
      : down(core, "H", image.height, image.padding + 2, taps_down, params.strideH, params.dilationFilterH),
        across(core, "W", image.width, image.padding, taps_across, params.strideW, params.dilationFilterW),
        core_(core),
        src_(src) {
    core.MemoryOf("src", src, {Memory::kL1});
    const int64_t size = std::max<int64_t>(BitsOf(type) / 8, 1);
    for (int64_t at = 0; at < kBlockBytes; at += size)
      std::memcpy(&filler_[at], &core.state.cube.filler, size);
  }

  int64_t TapCount() const { return down.taps * across.taps; }

  // Faults unless the image has the channels of these blocks.
  void Check(int64_t end_block) const {
    core_.CheckIn(core_.memories()[Memory::kL1], "src", src_, CeilDiv(end_block, TapCount()) * PlaneSize(),
                  false);
  }

  // Rows past the last window are padding too.
  const uint8_t* BlockAt(int64_t row, int64_t block) const {
    const int64_t y = down.PixelOf(row / across.windows, block / across.taps % down.taps);
    const int64_t x = across.PixelOf(row % across.windows, block % across.taps);
    if (y < 0 || x < 0 || row >= down.windows * across.windows) return filler_.data();
    return src_.data + block / TapCount() * PlaneSize() + (y * across.size + x) * kBlockBytes;
  }

  void Describe(Use& use, int64_t row, int64_t rows, int64_t block, int64_t blocks) const {
    for (int64_t at = 0; at < rows * blocks; ++at) {
      const uint8_t* const source = BlockAt(row + at % rows, block + at / rows);
      if (source != filler_.data()) use.Add(source, kBlockBytes);
    }
  }

  void CopyTo(std::byte* to, const FractalLayout& layout, int64_t row, int64_t rows, int64_t block,
              int64_t blocks) const {
    // A filter of one tap only picks blocks, which is how kernels turn Nz into Zz.
    const bool only_picks = TapCount() == 1 && down.windows * across.windows == down.size * across.size &&
                            down.stride == 1 && across.stride == 1;
    for (int64_t line = 0; line < rows; ++line) {
      const uint8_t* const first = BlockAt(row + line, block);
      const int64_t step = first != filler_.data() ? PlaneSize() : 0;
      std::byte* const out = to + layout.OffsetOfRow(line);
      for (int64_t each = 0; each < blocks; ++each) {
        std::memcpy(out + each * (layout.IsRows() ? kBlockBytes : layout.strip_step),
                    only_picks ? first + each * step : BlockAt(row + line, block + each), kBlockBytes);
      }
    }
  }

  PatchAxis down;
  PatchAxis across;

 private:
  int64_t PlaneSize() const { return down.size * across.size * kBlockBytes; }

  Core& core_;
  Local src_;
  std::array<uint8_t, kBlockBytes> filler_;
};

}  // namespace

void LoadPatches(const char* name, Local dst, Local src, Type type,
                 const AscendC::LoadData3DParamsV2<uint32_t>& params) {
  Core& core = Core::Executing(name);
  const LocalMemory& memory = core.MemoryOf("dst", dst, {Memory::kL0A, Memory::kL0B});
  if (params.mExtension == 0 || params.kExtension == 0 || core.SkipsCubeWork()) return;
  const bool is_right = memory.kind == Memory::kL0B;
  const bool transposes = is_right || params.enTranspose;
  if (transposes && BitsOf(type) < 16) core.Fault("B2 and enTranspose need elements of 16 or 32 bits");
  if (params.enSmallK) core.Fault("enSmallK is not modelled");
  const int64_t per_block = ElementsPerBlock(type);
  CheckMultiple(core, "channelSize", params.channelSize, per_block);
  CheckMultiple(core, "kStartPt", params.kStartPt, per_block);
  const PatchMatrix patches(core, src, type, core.state.cube.images[params.fMatrixCtrl ? 1 : 0], params,
                            params.filterH + (params.filterSizeH ? 256 : 0),
                            params.filterW + (params.filterSizeW ? 256 : 0));
  CheckField(core, "kStartPt + kExtension", params.kStartPt + params.kExtension, 0,
             params.channelSize * patches.TapCount());
  const int64_t block = params.kStartPt / per_block;
  const int64_t blocks = CeilDiv<int64_t>(params.kExtension, per_block);
  const int64_t rows = RoundUp<int64_t>(params.mExtension, is_right ? per_block : kFractalRows);
  const int64_t cols = RoundUp<int64_t>(params.kExtension, transposes ? kFractalRows : per_block);
  const int64_t size = rows * cols * BitsOf(type) / 8;
  core.CheckIn(memory, "dst", dst, size, true);
  patches.Check(block + blocks);
  core.PublishOperation(Pipe::kMte1, [&](Operation& operation) {
    operation.Writes(dst).Add(dst.data, size);
    Use& read = operation.Reads("src", src, true);
    read.mixed_size = size;
    patches.Describe(read, params.mStartPt, params.mExtension, block, blocks);
  });
  auto* const out = reinterpret_cast<std::byte*>(dst.data);
  if (!transposes)
    return patches.CopyTo(out, FractalLayout::Zz(kBlockBytes, blocks), params.mStartPt, rows, block, blocks);
  const int64_t element = BitsOf(type) / 8;
  WorkSpace::Frame frame(core.work_space);
  std::byte* const window = frame.Take(size);
  std::byte* const transposed = frame.Take(size);
  std::memset(window, 0, size);
  patches.CopyTo(window, FractalLayout::Rows(cols * element), params.mStartPt, rows, block, blocks);
  compute::ActiveKernels().plane_copies[DTypeOf(type)]({transposed, rows * element, element},
                                                       {window, element, cols * element}, cols, rows);
  compute::RowsToFractals(out,
                          is_right ? FractalLayout::Nz(kBlockBytes, cols * kBlockBytes)
                                   : FractalLayout::Zz(kBlockBytes, rows / per_block),
                          {0, cols, 0, rows * element}, transposed, rows * element);
}

void LoadPatchFractals(Local dst, Local src, Type type, const AscendC::LoadData3DParamsV1<uint32_t>& params) {
  Core& core = Core::Executing("LoadData");
  const LocalMemory& memory = core.MemoryOf("dst", dst, {Memory::kL0A, Memory::kL0B});
  const int64_t repeats = params.repeatTime;
  if (repeats == 0 || core.SkipsCubeWork()) return;
  const bool transposes = memory.kind == Memory::kL0B;
  if (transposes && BitsOf(type) != 16) core.Fault("B2 needs elements of 16 bits");
  if (params.cSize != 0) core.Fault("a cSize of 1 is not modelled");
  CheckField(core, "repeatMode", params.repeatMode, 0, 1);
  CheckField(core, "jumpStride", params.jumpStride, 1, 127);
  const PatchMatrix patches(core, src, type, core.state.cube.images[0], params, params.filterH,
                            params.filterW);
  CheckField(core, "fetchFilterH", params.fetchFilterH, 0, params.filterH - 1);
  CheckField(core, "fetchFilterW", params.fetchFilterW, 0, params.filterW - 1);
  const auto window_at = [&](const char* field, const PatchAxis& axis, int64_t pixel) {
    CheckField(core, field, pixel, -axis.before, (axis.windows - 1) * axis.stride - axis.before);
    if ((pixel + axis.before) % axis.stride != 0)
      core.Fault("{} is {}, where no window starts", field, pixel);
    return (pixel + axis.before) / axis.stride;
  };
  const int64_t row = window_at("leftTopH", patches.down, params.leftTopH) * patches.across.windows +
                      window_at("leftTopW", patches.across, params.leftTopW);
  const int64_t block =
      params.c1Index * patches.TapCount() + params.fetchFilterH * params.filterW + params.fetchFilterW;
  const bool goes_down = params.repeatMode == 1;
  const int64_t step = params.jumpStride * kFractalBytes;
  core.CheckIn(memory, "dst", dst, (repeats - 1) * step + kFractalBytes, true);
  patches.Check(block + (goes_down ? 1 : repeats));
  core.PublishOperation(Pipe::kMte1, [&](Operation& operation) {
    operation.Writes(dst).AddRows(dst.data, repeats, kFractalBytes, step);
    Use& read = operation.Reads("src", src, true);
    read.mixed_size = repeats * kFractalBytes;
    patches.Describe(read, row, kFractalRows * (goes_down ? repeats : 1), block, goes_down ? 1 : repeats);
  });
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    std::array<std::byte, kFractalBytes> fractal;
    auto* const out = reinterpret_cast<std::byte*>(dst.data) + repeat * step;
    patches.CopyTo(transposes ? fractal.data() : out, FractalLayout::Rows(kBlockBytes),
                   row + (goes_down ? repeat * kFractalRows : 0), kFractalRows,
                   block + (goes_down ? 0 : repeat), 1);
    if (transposes)
      compute::ActiveKernels().plane_copies[DType::kInt16](
          {out, kBlockBytes, 2}, {fractal.data(), 2, kBlockBytes}, kFractalRows, kFractalRows);
  }
}

}  // namespace foothill::abi
