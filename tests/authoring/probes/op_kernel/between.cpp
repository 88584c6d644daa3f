#include "kernel_operator.h"

// The upper bound is the second of `highs`. With a rank of 0 in the tiling, it writes no shape.
extern "C" __global__ __aicore__ void between(GM_ADDR x, GM_ADDR low, GM_ADDR highs, GM_ADDR kept,
                                              GM_ADDR count, GM_ADDR, GM_ADDR shapes, GM_ADDR,
                                              GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  const auto values = [](GM_ADDR address) { return reinterpret_cast<__gm__ DTYPE_X*>(address); };
  uint64_t length = 0;
  for (uint32_t at = 0; at < data.length; ++at) {
    if (values(x)[at] > *values(low) && values(x)[at] < values(highs)[1])
      values(kept)[length++] = values(x)[at];
  }
  *values(count) += length;
  if (data.rank == 0) return;
  auto* const shape = reinterpret_cast<__gm__ uint64_t*>(shapes);
  shape[0] = data.rank;
  shape[1] = shape[2] = length;
}
