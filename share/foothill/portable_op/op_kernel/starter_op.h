// out = x + alpha * y. Each core takes its share in tiles, and copies one while it computes another.
#pragma once

#include "kernel_operator.h"
#include "starter_op_tiling.h"

template <class T>
class StarterOpKernel {
 public:
  __aicore__ inline void Run(GM_ADDR x, GM_ADDR y, GM_ADDR out, const StarterOpTilingData& tiling) {
    const uint64_t begin = AscendC::GetBlockIdx() * tiling.length_per_core;
    const uint64_t end = Smaller(begin + tiling.length_per_core, tiling.length);
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), tiling.length);
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), tiling.length);
    out_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(out), tiling.length);
    pipe_.InitBuffer(x_queue_, kBuffers, kTileLength * sizeof(T));
    pipe_.InitBuffer(y_queue_, kBuffers, kTileLength * sizeof(T));
    pipe_.InitBuffer(out_queue_, kBuffers, kTileLength * sizeof(T));
    for (uint64_t offset = begin; offset < end; offset += kTileLength) {
      const auto count = static_cast<uint32_t>(Smaller(kTileLength, end - offset));
      const AscendC::DataCopyExtParams tile = {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
      CopyIn(x_queue_, x_[offset], tile);
      CopyIn(y_queue_, y_[offset], tile);
      Compute(static_cast<T>(tiling.alpha), count);
      CopyOut(out_[offset], tile);
    }
  }

 private:
  using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 1>;

  static constexpr uint64_t kTileLength = 4096;
  static constexpr int kBuffers = 2;

  __aicore__ static inline uint64_t Smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

  __aicore__ inline void CopyIn(InputQueue& queue, const AscendC::GlobalTensor<T>& from,
                                const AscendC::DataCopyExtParams& tile) {
    const AscendC::LocalTensor<T> local = queue.template AllocTensor<T>();
    AscendC::DataCopyPad(local, from, tile, AscendC::DataCopyPadExtParams<T>{false, 0, 0, 0});
    queue.EnQue(local);
  }

  __aicore__ inline void Compute(T alpha, uint32_t count) {
    AscendC::LocalTensor<T> x = x_queue_.template DeQue<T>();
    AscendC::LocalTensor<T> y = y_queue_.template DeQue<T>();
    const AscendC::LocalTensor<T> out = out_queue_.template AllocTensor<T>();
    AscendC::Muls(y, y, alpha, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(out, x, y, count);
    out_queue_.EnQue(out);
    x_queue_.FreeTensor(x);
    y_queue_.FreeTensor(y);
  }

  __aicore__ inline void CopyOut(const AscendC::GlobalTensor<T>& to, const AscendC::DataCopyExtParams& tile) {
    AscendC::LocalTensor<T> out = out_queue_.template DeQue<T>();
    AscendC::DataCopyPad(to, out, tile);
    out_queue_.FreeTensor(out);
  }

  AscendC::TPipe pipe_;
  InputQueue x_queue_;
  InputQueue y_queue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_queue_;
  AscendC::GlobalTensor<T> x_;
  AscendC::GlobalTensor<T> y_;
  AscendC::GlobalTensor<T> out_;
};
