#include "kernel_operator.h"

#define LARGE_KEY 0x100000001

// Every build has its own meaning for this name, and none may get another's.
__attribute__((noinline)) inline int32_t Answer() {
  static volatile int32_t key_part =
#if TILING_KEY_VAR == 1
      1;
#elif TILING_KEY_VAR == LARGE_KEY
      2;
#endif
#if ORIG_DTYPE_X == DT_BF16
  static_assert(sizeof(DTYPE_X) == 2);
  return key_part + 10 + (FORMAT_X == FORMAT_NHWC ? 100 : 0);
#else
  return key_part;
#endif
}

extern "C" __global__ __aicore__ void key_at_build_time(GM_ADDR, GM_ADDR y, GM_ADDR, GM_ADDR) {
  *reinterpret_cast<__gm__ int32_t*>(y) = __CCE_AICORE__ == 220 ? Answer() : 0;
}
