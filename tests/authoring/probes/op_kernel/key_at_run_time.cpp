#include "kernel_operator.h"

extern "C" __global__ __aicore__ void key_at_run_time(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
  if (TILING_KEY_IS(1)) {
    *reinterpret_cast<__gm__ int32_t*>(y) = 1;
  } else if (TILING_KEY_IS(0x100000001)) {
    *reinterpret_cast<__gm__ int32_t*>(y) = 2;
  }
}
