// What the faulty kernels share.
#pragma once

#include "cases.h"
#include "foothill/ascendc/auto_sync.h"
#include "kernel_operator.h"

using namespace AscendC;
using foothill::abi::TurnAutoSyncOff;  // as `foothill cc --cce-auto-sync=off` does

inline constexpr uint32_t kTile = 64;
inline constexpr uint32_t kTileBytes = kTile * sizeof(float);

template <class T = float>
GlobalTensor<T> Global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

inline LocalTensor<float> Tile(TPipe& pipe, uint32_t bytes = kTileBytes) {
  TBuf<> buffer;
  pipe.InitBuffer(buffer, bytes);
  return buffer.Get<float>();
}

inline LocalTensor<float> TileOfOnes(TPipe& pipe, uint32_t bytes = kTileBytes) {
  const LocalTensor<float> tile = Tile(pipe, bytes);
  Duplicate(tile, 1.0F, bytes / sizeof(float));
  PipeBarrier<PIPE_ALL>();
  return tile;
}

template <HardEvent kEvent>
void Sync() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

// kernel<<<blocks, nullptr, nullptr>>>, without `foothill cc`.
#define LAUNCH(kernel, blocks) FOOTHILL_LAUNCHER(#kernel, static_cast<uint32_t>(blocks), kernel)
#define LAUNCH_ON(stream, kernel, blocks) \
  FOOTHILL_LAUNCHER(#kernel, foothill::abi::Grid(blocks, nullptr, stream), kernel)

// A case that is one kernel. `x` has 4096 bytes of zeros, and `y` as many fresh ones.
#define KERNEL_CASE(name, kind, blocks)                                                           \
  __global__ __aicore__ void name##Kernel(GM_ADDR, GM_ADDR, bool);                                \
  CASE(name, kind) { LAUNCH(name##Kernel, blocks)(Zeros(4096), Fresh(4096), fixed); }             \
  __global__ __aicore__ void name##Kernel([[maybe_unused]] GM_ADDR x, [[maybe_unused]] GM_ADDR y, \
                                          [[maybe_unused]] bool fixed)
