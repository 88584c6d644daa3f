// The entry of StarterOp's kernel. It is compiled once for each dtype, which DTYPE_X names.
#include "starter_op.h"

extern "C" __global__ __aicore__ void starter_op(GM_ADDR x, GM_ADDR y, GM_ADDR out, GM_ADDR /*workspace*/,
                                                 GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(StarterOpTilingData);
  GET_TILING_DATA(data, tiling);
  StarterOpKernel<DTYPE_X> kernel;
  kernel.Run(x, y, out, data);
}
