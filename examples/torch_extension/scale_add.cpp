// z = alpha * x + y on float32, and the C function that launches it. Nothing here is particular to Foothill,
// and no header of PyTorch or torch_npu is needed: Python passes the stream and the addresses.
#include "kernel_operator.h"

namespace {

constexpr uint32_t kTile = 2048;  // elements
constexpr uint32_t kBlocks = 8;

class ScaleAdd {
 public:
  __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, GM_ADDR z, float alpha, uint64_t length) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x), length);
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y), length);
    z_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z), length);
    pipe_.InitBuffer(x_queue_, 2, kTile * sizeof(float));
    pipe_.InitBuffer(y_queue_, 2, kTile * sizeof(float));
    pipe_.InitBuffer(z_queue_, 2, kTile * sizeof(float));
    // The blocks take the tiles in turn.
    const uint64_t step = AscendC::GetBlockNum() * kTile;
    for (uint64_t start = AscendC::GetBlockIdx() * kTile; start < length; start += step) {
      const auto count = static_cast<uint32_t>(length - start < kTile ? length - start : kTile);
      CopyIn(x_queue_, x_[start], count);
      CopyIn(y_queue_, y_[start], count);
      Compute(alpha, count);
      CopyOut(start, count);
    }
  }

 private:
  using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 2>;

  __aicore__ static inline AscendC::DataCopyExtParams Exactly(uint32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0};
  }

  __aicore__ static inline void CopyIn(InputQueue& queue, const AscendC::GlobalTensor<float>& from,
                                       uint32_t count) {
    AscendC::LocalTensor<float> tile = queue.AllocTensor<float>();
    AscendC::DataCopyPad(tile, from, Exactly(count), AscendC::DataCopyPadExtParams<float>{false, 0, 0, 0});
    queue.EnQue(tile);
  }

  __aicore__ inline void Compute(float alpha, uint32_t count) {
    AscendC::LocalTensor<float> x = x_queue_.DeQue<float>();
    AscendC::LocalTensor<float> y = y_queue_.DeQue<float>();
    AscendC::LocalTensor<float> z = z_queue_.AllocTensor<float>();
    AscendC::Muls(z, x, alpha, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(z, z, y, count);
    z_queue_.EnQue(z);
    x_queue_.FreeTensor(x);
    y_queue_.FreeTensor(y);
  }

  __aicore__ inline void CopyOut(uint64_t start, uint32_t count) {
    AscendC::LocalTensor<float> z = z_queue_.DeQue<float>();
    AscendC::DataCopyPad(z_[start], z, Exactly(count));
    z_queue_.FreeTensor(z);
  }

  AscendC::TPipe pipe_;
  InputQueue x_queue_;
  InputQueue y_queue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 2> z_queue_;
  AscendC::GlobalTensor<float> x_;
  AscendC::GlobalTensor<float> y_;
  AscendC::GlobalTensor<float> z_;
};

}  // namespace

extern "C" __global__ __aicore__ void scale_add(GM_ADDR x, GM_ADDR y, GM_ADDR z, float alpha,
                                                uint64_t length) {
  ScaleAdd kernel;
  kernel.Run(x, y, z, alpha, length);
}

extern "C" void launch_scale_add(void* stream, uint8_t* x, uint8_t* y, uint8_t* z, float alpha,
                                 uint64_t length) {
  scale_add<<<kBlocks, nullptr, stream>>>(x, y, z, alpha, length);
}
