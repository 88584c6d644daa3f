#include "ones_like.h"

extern "C" __global__ __aicore__ void ones_like(GM_ADDR /*x*/, GM_ADDR y, GM_ADDR /*workspace*/,
                                                GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(OnesLikeTilingData);
  GET_TILING_DATA(data, tiling);
  OnesLikeKernel<DTYPE_Y> kernel;
  kernel.Init(y, data);
  kernel.Process();
}
