// Multiplies 64 floats for each block by FACTOR, which the build defines.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void triple(GM_ADDR x) {
  constexpr uint32_t kLength = 64;
  AscendC::GlobalTensor<float> share;
  share.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + AscendC::GetBlockIdx() * kLength, kLength);
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, kLength * sizeof(float));
  const AscendC::LocalTensor<float> tile = buffer.Get<float>();
  AscendC::DataCopy(tile, share, kLength);
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::Muls(tile, tile, static_cast<float>(FACTOR), kLength);
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::DataCopy(share, tile, kLength);
}
