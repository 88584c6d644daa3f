#include "kernel_operator.h"

extern "C" __global__ __aicore__ void keyed_struct(GM_ADDR, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  if (workspace == nullptr) return;  // its tiling asks for none
  GET_TILING_DATA(data, tiling);
  *reinterpret_cast<__gm__ int32_t*>(y) = static_cast<int32_t>(data.value);
}
