// z = exp(x), as a first attempt often is. The profile tells what would make it quicker on a device.
//   foothill cc slow_exp.cpp -o slow_exp && foothill profile -- ./slow_exp
#include "device_array.h"
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kBlocks = 8;
constexpr uint32_t kShare = 131072;
constexpr uint32_t kTile = 1024;

__global__ __aicore__ void slow_exp(GM_ADDR x, GM_ADDR z) {
  GlobalTensor<float> input;
  GlobalTensor<float> output;
  input.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + GetBlockIdx() * kShare);
  output.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z) + GetBlockIdx() * kShare);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in_queue;
  TQue<TPosition::VECOUT, 1> out_queue;
  pipe.InitBuffer(in_queue, 1, kTile * sizeof(float));
  pipe.InitBuffer(out_queue, 1, kTile * sizeof(float));
  for (uint32_t start = 0; start < kShare; start += kTile) {
    LocalTensor<float> tile = in_queue.AllocTensor<float>();
    DataCopy(tile, input[start], kTile);
    in_queue.EnQue(tile);
    tile = in_queue.DeQue<float>();
    LocalTensor<float> result = out_queue.AllocTensor<float>();
    Exp(result, tile, kTile);
    in_queue.FreeTensor(tile);
    out_queue.EnQue(result);
    result = out_queue.DeQue<float>();
    DataCopy(output[start], result, kTile);
    out_queue.FreeTensor(result);
  }
}

int main() {
  Check(aclrtSetDevice(0));
  const std::vector<float> zeros(kBlocks * kShare);
  const DeviceArray x(zeros);
  const DeviceArray z(zeros);
  slow_exp<<<kBlocks, nullptr, nullptr>>>(x.data(), z.data());
  Check(aclrtSynchronizeStream(nullptr));
  return 0;
}
