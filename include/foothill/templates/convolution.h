// 2-D convolution as a matrix product. A vector core gathers the patches of some output pixels into its part
// of the workspace, and the cube multiplies them by the weights. Pure Ascend C, for Atlas A2.
#pragma once

#include "cube_shapes.h"
#include "lib/matmul_intf.h"

namespace foothill {

template <class T>
class Convolution {
 public:
  // `bias` has a float for each filter, or is null.
  __aicore__ inline void Run(GM_ADDR x, GM_ADDR weights, GM_ADDR bias, GM_ADDR out, GM_ADDR user_workspace,
                             const ConvolutionShape& shape, const TCubeTiling& tiling) {
    REGIST_MATMUL_OBJ(&pipe_, GetSysWorkSpacePtr(), product_, &tiling);
    shape_ = shape;
    depth_ = shape.height.kernel * shape.width.kernel * shape.channels;
    x_ = GlobalAt<T>(x);
    patches_ = GlobalAt<T>(user_workspace)[AscendC::GetBlockIdx() * kPixels * depth_];
    pipe_.InitBuffer(queue_, 2, kPixels * kRunBytes);
    pipe_.InitBuffer(zeros_, kPixels * kRunBytes);
    AscendC::Duplicate(zeros_.template Get<uint32_t>(), 0U, kPixels * kRunBytes / sizeof(uint32_t));
    AscendC::PipeBarrier<PIPE_ALL>();
    const uint64_t pixels = uint64_t{shape.batches} * shape.height.out_size * shape.width.out_size;
    const uint64_t step = AscendC::GetBlockNum() * AscendC::GetTaskRation() * kPixels;
    for (uint64_t first = AscendC::GetBlockIdx() * kPixels; first < pixels; first += step) {
      const auto count = static_cast<uint32_t>(Least(pixels - first, kPixels));
      for (uint32_t done = 0; done < count;) done += GatherPartOfRow(first + done, count - done, done);
      product_.SetTensorA(patches_);
      product_.SetTensorB(GlobalAt<T>(weights), true);
      if (bias != nullptr) product_.SetBias(GlobalAt<float>(bias));
      product_.SetTail(count);
      product_.IterateAll(GlobalAt<T>(out)[first * shape.filters]);
    }
    product_.End();
  }

 private:
  static constexpr uint64_t kPixels = ConvolutionShape::kTilePixels;
  // Of each pixel's channels, moved at a time.
  static constexpr uint32_t kRunBytes = 512;

  template <class Element>
  __aicore__ static inline AscendC::GlobalTensor<Element> GlobalAt(GM_ADDR address) {
    AscendC::GlobalTensor<Element> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ Element*>(address));
    return tensor;
  }

  __aicore__ static inline int64_t Least(int64_t a, int64_t b) { return a < b ? a : b; }

  // Of up to `limit` output pixels that lie in one row, from patch `slot` on. Returns how many.
  __aicore__ inline uint32_t GatherPartOfRow(uint64_t pixel, uint32_t limit, uint32_t slot) {
    const ConvolutionShape::Axis& height = shape_.height;
    const ConvolutionShape::Axis& width = shape_.width;
    const int64_t out_col = pixel % width.out_size;
    const int64_t out_row = pixel / width.out_size % height.out_size;
    const int64_t batch = pixel / width.out_size / height.out_size;
    const int64_t count = Least(limit, width.out_size - out_col);
    for (int64_t tap = 0; tap < height.kernel * width.kernel; ++tap) {
      const int64_t row = out_row * height.stride + tap / width.kernel * height.dilation - height.padding;
      const int64_t col = out_col * width.stride + tap % width.kernel * width.dilation - width.padding;
      const auto pixels_before = [&](int64_t edge) {
        return edge <= col ? 0 : Least(count, (edge - col + width.stride - 1) / width.stride);
      };
      // Those from `begin` to `end` are inside the image.
      const int64_t begin = pixels_before(0);
      const int64_t end = row >= 0 && row < height.size ? pixels_before(width.size) : begin;
      const uint64_t source =
          ((batch * height.size + row) * width.size + col + begin * width.stride) * shape_.channels;
      const uint64_t target = uint64_t{slot} * depth_ + tap * shape_.channels;
      for (uint32_t channel = 0; channel < shape_.channels; channel += kRunBytes / sizeof(T)) {
        const auto length = static_cast<uint32_t>(Least(shape_.channels - channel, kRunBytes / sizeof(T)));
        Put(zeros_.template Get<T>(), target + channel, begin, length);
        Move(source + channel, target + begin * depth_ + channel, end - begin, length);
        Put(zeros_.template Get<T>(), target + end * depth_ + channel, count - end, length);
      }
    }
    return static_cast<uint32_t>(count);
  }

  __aicore__ inline void Move(uint64_t source, uint64_t target, uint32_t pixels, uint32_t length) {
    if (pixels == 0) return;
    AscendC::LocalTensor<T> tile = queue_.template AllocTensor<T>();
    const uint32_t gap = shape_.width.stride * shape_.channels - length;
    AscendC::DataCopyPad(tile, x_[source],
                         AscendC::DataCopyExtParams(pixels, length * sizeof(T), gap * sizeof(T), 0, 0), {});
    queue_.EnQue(tile);
    tile = queue_.template DeQue<T>();
    Put(tile, target, pixels, length);
    queue_.FreeTensor(tile);
  }

  __aicore__ inline void Put(const AscendC::LocalTensor<T>& tile, uint64_t target, uint32_t pixels,
                             uint32_t length) {
    if (pixels > 0)
      AscendC::DataCopyPad(
          patches_[target], tile,
          AscendC::DataCopyExtParams(pixels, length * sizeof(T), 0, (depth_ - length) * sizeof(T), 0));
  }

  template <class Element, bool kMayTranspose = false>
  using Matrix = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, Element, kMayTranspose>;

  AscendC::TPipe pipe_;
  AscendC::Matmul<Matrix<T>, Matrix<T, true>, Matrix<T>, Matrix<float>> product_;
  AscendC::TQueBind<AscendC::TPosition::VECIN, AscendC::TPosition::VECOUT, 1> queue_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> zeros_;
  AscendC::GlobalTensor<T> x_;
  AscendC::GlobalTensor<T> patches_;
  ConvolutionShape shape_;
  uint32_t depth_;
};

// TileConvolution completes the shape, and gives the blocks, the size of the workspace and the tiling.
template <class T>
__global__ __aicore__ void ConvolutionKernel(GM_ADDR x, GM_ADDR weights, GM_ADDR bias, GM_ADDR out,
                                             GM_ADDR workspace, ConvolutionShape shape, TCubeTiling tiling) {
  AscendC::SetSysWorkspace(workspace);
  Convolution<T> kernel;
  kernel.Run(x, weights, bias, out, AscendC::GetUserWorkspace(workspace), shape, tiling);
}

}  // namespace foothill
